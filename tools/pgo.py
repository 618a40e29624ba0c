#!/usr/bin/env python3
"""Makes a profile-guided build, in target/pgo/release. It stays portable."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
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
    """Rust's own copy is sure to match its LLVM. Failing that, the system's newest may do."""
    query = ["rustc", "--print", "target-libdir"]
    libraries = subprocess.run(query, cwd=ROOT, capture_output=True, text=True, check=True).stdout.strip()
    numbered = sorted(Path("/usr/bin").glob("llvm-profdata-[0-9][0-9]"), reverse=True)
    names = [Path(libraries).parent / "bin" / "llvm-profdata", *numbered, "llvm-profdata"]
    found = next(filter(None, (find_program(str(name)) for name in names)), None)
    return found or sys.exit("error: cannot find llvm-profdata. Get it with: rustup component add llvm-tools")


def profile_guided(build: Callable[[list[str]], Path], train: Callable[[Path], None]) -> Path:
    """Builds a program with the given compiler flags, trains it, and builds it again."""
    profdata = find_profdata()
    with tempfile.TemporaryDirectory() as folder:
        train(build([f"-Cprofile-generate={folder}"]))
        profile = Path(folder) / "merged.profdata"
        # A function with counts of zero is compiled for size, as the code paths that this processor cannot
        # run would be. `--sparse` drops such functions from the profile, and `-pgso=false` keeps LLVM
        # from shrinking all that is not known to be hot.
        merge: list[str | Path] = [profdata, "merge", "--sparse", "--output", profile, *Path(folder).glob("*.profraw")]
        if subprocess.run(merge, check=False).returncode:
            sys.exit(
                f"error: {profdata} cannot read rustc's profiles. Get its own with: rustup component add llvm-tools"
            )
        return build([f"-Cprofile-use={profile}", "-Cllvm-args=-pgso=false"])


def build(flags: list[str], target: str | None) -> Path:
    options = ["--release", "--locked", "--bin", "cavalcade", *(["--target", target] if target else [])]
    cargo("build", *options, "--target-dir", TARGET / "pgo", CARGO_ENCODED_RUSTFLAGS="\x1f".join(flags))
    return TARGET / "pgo" / (target or "") / "release" / f"cavalcade{SUFFIX}"


def train(engine: Path) -> None:
    paths = code_paths([str(engine)])
    print(f"Training the code paths {', '.join(paths)}. Any other is optimised without a profile.", file=sys.stderr)
    for code_path in paths:
        variables = os.environ | {"CAVALCADE_CPU": code_path}
        for arguments in TRAINING:
            subprocess.run([engine, *arguments], env=variables, stdout=subprocess.DEVNULL, check=True)


def profile_guided_build(flags: list[str], target: str | None = None) -> Path:
    """Naming this machine's own `target` keeps `flags` away from macros and build scripts."""
    return profile_guided(lambda more: build([*flags, *more], target), train)


if __name__ == "__main__":
    print(profile_guided_build([]))
