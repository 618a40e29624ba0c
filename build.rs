//! The build script: checks the network that `EVALFILE` names, or the shipped one, and puts it
//! where the crate embeds it from. It also notes what the program is built from.

#[path = "src/eval/network/checksum.rs"]
mod checksum;
#[path = "tools/commit.rs"]
mod commit;
#[allow(dead_code, reason = "only reading is needed here")]
#[path = "src/eval/network/format.rs"]
mod format;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use format::NetworkFile;

const SHIPPED: &str = "src/eval/network/shipped.nnue";

/// Writes the file, and its contents unpacked: the hidden weights as they lie in memory, and the
/// rest as Rust.
fn embed(source: &Path) -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let file = NetworkFile::read(source)?;
    fs::write(out.join("embedded.nnue"), file.to_bytes())?;
    let bytes = match env::var("CARGO_CFG_TARGET_ENDIAN")?.as_str() {
        "big" => i16::to_be_bytes,
        _ => i16::to_le_bytes,
    };
    fs::write(out.join("embedded.hidden"), file.hidden_in_memory(bytes))?;
    let NetworkFile {
        width,
        precision,
        king_buckets,
        buckets,
        win_model,
        output,
        output_biases,
        ..
    } = file;
    let rest = format!(
        "const EMBEDDED_LAYOUT: Layout = layout(Precision::{precision:?}, {width});
        fn embedded_rest() -> NetworkFile {{
            NetworkFile {{ width: {width}, precision: EMBEDDED_LAYOUT.0, buckets: {buckets},
                king_buckets: {king_buckets:?}, win_model: {win_model:?}, hidden: vec![],
                output: vec!{output:?}, output_biases: vec!{output_biases:?} }}
        }}"
    );
    Ok(fs::write(out.join("embedded.rs"), rest)?)
}

/// What benchmarks and the `compiler` command report.
fn describe_build() {
    let setting = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
    let compiler = setting("RUSTC").and_then(|rustc| Command::new(rustc).arg("-V").output().ok());
    let checkout = commit::checked_out(Path::new("."));
    let (commit, witnesses) = checkout.unwrap_or(("unknown".into(), Vec::new()));
    for file in witnesses {
        println!("cargo::rerun-if-changed={}", file.display());
    }
    let facts = [
        ("COMMIT", Some(commit)),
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
