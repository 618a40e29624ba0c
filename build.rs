//! The build script: checks the network that `EVALFILE` names, or the shipped one, and tells the
//! crate where it is and what shape it has.

#[path = "src/eval/network/checksum.rs"]
mod checksum;
#[allow(dead_code, reason = "only reading is needed here")]
#[path = "src/eval/network/format.rs"]
mod format;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use format::NetworkFile;

const SHIPPED: &str = "src/eval/network/shipped.nnue";

fn embed(source: &Path) -> Result<(), Box<dyn Error>> {
    let network = NetworkFile::from_bytes(&fs::read(source)?)?;
    let NetworkFile {
        width,
        buckets,
        win_model,
        ..
    } = network;
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    fs::write(out.join("embedded.nnue"), network.to_bytes())?;
    let shape = format!(
        "pub const WIDTH: usize = {width};\nconst BUCKETS: usize = {buckets};\npub const WIN_MODEL: [i32; 4] = {win_model:?};\n"
    );
    Ok(fs::write(out.join("shape.rs"), shape)?)
}

/// What the `compiler` command reports.
fn describe_build() {
    let setting = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
    let compiler = setting("RUSTC").and_then(|rustc| Command::new(rustc).arg("-V").output().ok());
    let facts = [
        (
            "COMPILER",
            compiler.and_then(|it| String::from_utf8(it.stdout).ok()),
        ),
        ("TARGET", setting("TARGET")),
        ("TARGET_FEATURES", setting("CARGO_CFG_TARGET_FEATURE")),
        ("FEATURES", setting("CARGO_CFG_FEATURE")),
    ];
    for (name, value) in facts {
        let value = value.as_deref().map_or("none", str::trim);
        println!("cargo::rustc-env=BUILD_{name}={value}");
    }
}

fn main() {
    describe_build();
    let source = PathBuf::from(
        env::var_os("EVALFILE")
            .filter(|path| !path.is_empty())
            .unwrap_or(SHIPPED.into()),
    );
    println!("cargo::rerun-if-env-changed=EVALFILE");
    println!("cargo::rerun-if-changed={}", source.display());
    if let Err(cause) = embed(&source) {
        println!(
            "cargo::error=cannot embed the network {}: {cause}",
            source.display()
        );
    }
}
