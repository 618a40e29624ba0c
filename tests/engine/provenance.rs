//! What a result says that it ran on, and how the build script finds its commit.

#[path = "../../tools/commit.rs"]
mod commit;

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::long_counts::report;
use crate::support::*;
use commit::checked_out;

#[test]
fn a_result_names_its_system_and_its_build() {
    let commit = checked_out(Path::new(env!("CARGO_MANIFEST_DIR")));
    let commit = commit.map_or("unknown".into(), |(commit, _)| commit);
    let checksum =
        |file: &[u8]| format!("{:016x}", u64::from_le_bytes(*file.last_chunk().unwrap()));
    for command in [
        "bench 1",
        "speedtest --depth 1 --threads 1",
        "perft 1",
        "perft 1 --table",
    ] {
        let found = report(command);
        assert_eq!(found["cores"], cavalcade::platform::core_count());
        assert_eq!(found["os"], std::env::consts::OS);
        assert!(found["compiler"].as_str().unwrap().starts_with("rustc 1."));
        assert_eq!(found["commit"], commit);
        assert_eq!(found["network"], checksum(cavalcade::eval::network::FILE));
    }
    let other = "tests/fixtures/network-1.nnue";
    let found = report(&format!("bench 1 --eval-file {other}"));
    assert_eq!(found["network"], checksum(&fs::read(other).unwrap()));
    assert!(report("bench 1 --classical")["network"].is_null());
    assert!(output(&["compiler"], "").contains(&commit));
}

#[test]
fn only_a_checkout_s_own_commit_is_known() {
    let root = scratch_folder("checkout");
    let git = |arguments: &str| {
        let settings = "-c user.name=A -c user.email=a@example.org -c commit.gpgsign=false";
        let words = settings.split(' ').chain(arguments.split(' '));
        let result = Command::new("git")
            .args(words)
            .current_dir(&root)
            .output()
            .unwrap();
        assert!(result.status.success(), "{result:?}");
        String::from_utf8(result.stdout).unwrap().trim().to_owned()
    };
    let commit = || checked_out(&root).map(|(commit, _)| commit);
    fs::create_dir(root.join("src")).unwrap();
    for name in ["src/lib.rs", "README.md"] {
        fs::write(root.join(name), "").unwrap();
    }
    assert_eq!(commit(), None);
    git("init");
    assert_eq!(commit(), None);
    for step in ["add .", "commit -m first", "pack-refs --all"] {
        git(step);
    }
    assert_eq!(checked_out(&root.join("src")), None);

    // Editing and staging another file causes no build, but a commit does.
    let (first, watched) = checked_out(&root).unwrap();
    let contents = || Vec::from_iter(watched.iter().map(|file| fs::read(file).ok()));
    let before = contents();
    fs::write(root.join("README.md"), "more").unwrap();
    git("add .");
    assert_eq!((commit(), contents()), (Some(first), before.clone()));
    git("commit -m second");
    assert_ne!(contents(), before);
    assert_eq!(commit(), Some(git("rev-parse HEAD")));

    fs::write(root.join("src/lib.rs"), "more").unwrap();
    assert!(watched.contains(&root.join("src/lib.rs")));
    assert_eq!(commit(), Some(git("rev-parse HEAD") + "-dirty"));
    fs::write(root.join("Cargo.toml.orig"), "").unwrap();
    assert_eq!(commit(), None);
}
