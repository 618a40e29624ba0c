#!/usr/bin/env python3
"""Makes a profile-guided build, in target/pgo/release. It stays portable."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from engines import ROOT, SUFFIX, TARGET, cargo, code_paths, find_program

TRAINING = [
    ["bench"],
    ["bench", "--classical", "--depth", "11"],
    *(
        ["perft", "--suite", str(ROOT / "perft-suites/standard.epd"), "--max-depth", "4", "--method", method]
        for method in ("bulk", "reuse", "make")
    ),
]


def find_profdata() -> Path:
    """Rust's own copy is sure to match its LLVM."""
    query = ["rustc", "--print", "target-libdir"]
    libraries = subprocess.run(query, cwd=ROOT, capture_output=True, text=True, check=True).stdout.strip()
    found = find_program(str(Path(libraries).parent / "bin" / "llvm-profdata")) or find_program("llvm-profdata")
    return found or sys.exit("error: cannot find llvm-profdata. Get it with: rustup component add llvm-tools")


def build(flags: list[str], target: str | None) -> Path:
    options = ["--release", "--locked", "--bin", "cavalcade", *(["--target", target] if target else [])]
    cargo("build", *options, "--target-dir", TARGET / "pgo", CARGO_ENCODED_RUSTFLAGS="\x1f".join(flags))
    return TARGET / "pgo" / (target or "") / "release" / f"cavalcade{SUFFIX}"


def profile_guided_build(flags: list[str], target: str | None = None) -> Path:
    """Naming this machine's own `target` keeps `flags` away from macros and build scripts."""
    profdata = find_profdata()
    with tempfile.TemporaryDirectory() as folder:
        engine = build([*flags, f"-Cprofile-generate={folder}"], target)
        # Code that the profile never saw is compiled for size, so every path that runs here is run.
        for code_path in code_paths([str(engine)]):
            variables = os.environ | {"CAVALCADE_CPU": code_path}
            for arguments in TRAINING:
                subprocess.run([engine, *arguments], env=variables, stdout=subprocess.DEVNULL, check=True)
        profile = Path(folder) / "merged.profdata"
        merge: list[str | Path] = [profdata, "merge", "--output", profile, *Path(folder).glob("*.profraw")]
        if subprocess.run(merge, check=False).returncode:
            sys.exit(
                f"error: {profdata} cannot read rustc's profiles. Get its own with: rustup component add llvm-tools"
            )
        return build([*flags, f"-Cprofile-use={profile}"], target)


if __name__ == "__main__":
    print(profile_guided_build([]))
