//! Which commit a build is made from. This is part of the build script.

use std::path::{Path, PathBuf};
use std::process::Command;

/// What the program is made of. An edit to any other file leaves it the commit's program.
const SOURCES: &str = "src build.rs Cargo.toml Cargo.lock perft-suites";

/// The commit of the checkout at `root`, and the files whose change may change the answer.
pub fn checked_out(root: &Path) -> Option<(String, Vec<PathBuf>)> {
    // Only a packaged crate has this file, and any repository that holds one is someone else's.
    if root.join("Cargo.toml.orig").exists() {
        return None;
    }
    let git = |arguments: &str| {
        // Naming the repository keeps git from looking for one further up.
        let mut command = Command::new("git");
        command.args(["--git-dir=.git", "--work-tree=.", "--no-optional-locks"]);
        let output = command
            .args(arguments.split(' '))
            .current_dir(root)
            .output();
        let output = output.ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    let mut commit = git("rev-parse HEAD")?;
    if !git(&format!(
        "status --porcelain --untracked-files=no {SOURCES}"
    ))?
    .is_empty()
    {
        commit += "-dirty";
    }
    let branch = git("rev-parse --symbolic-full-name HEAD")?;
    let places = ["HEAD", "logs/HEAD", "reftable", &branch].map(|it| format!("--git-path {it}"));
    let places = git(&format!("rev-parse {}", places.join(" ")))?;
    let sources = git(&format!("ls-files {SOURCES}"))?;
    let files = places.lines().chain(sources.lines());
    // Cargo would build again every time for a file that is missing.
    let files = files.map(|it| root.join(it)).filter(|it| it.exists());
    Some((commit, files.collect()))
}
