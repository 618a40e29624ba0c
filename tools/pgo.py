#!/usr/bin/env python3
"""Makes a profile-guided build, in target/pgo/release. It stays portable."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from engines import ROOT, SUFFIX, TARGET, cargo, find_program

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


def build(flag: str) -> Path:
    cargo("build", "--release", "--bin", "cavalcade", "--target-dir", TARGET / "pgo", CARGO_ENCODED_RUSTFLAGS=flag)
    return TARGET / "pgo" / "release" / f"cavalcade{SUFFIX}"


def main() -> None:
    profdata = find_profdata()
    with tempfile.TemporaryDirectory() as folder:
        engine = build(f"-Cprofile-generate={folder}")
        # Code that the profile never saw is compiled for size, so every path that runs here is run.
        for code_path in ("baseline", "avx2", "avx2-pext"):
            variables = os.environ | {"CAVALCADE_CPU": code_path}
            if subprocess.run([engine, "perft", "0"], env=variables, capture_output=True, check=False).returncode == 0:
                for arguments in TRAINING:
                    subprocess.run([engine, *arguments], env=variables, stdout=subprocess.DEVNULL, check=True)
        profile = Path(folder) / "merged.profdata"
        subprocess.run([profdata, "merge", "--output", profile, *Path(folder).glob("*.profraw")], check=True)
        print(build(f"-Cprofile-use={profile}"))


if __name__ == "__main__":
    main()
