#!/usr/bin/env python3
"""Makes this system's archive in target/dist, with its checksum: a profile-guided program that needs
no library of its own, the manual, the openings and the licences. It then unpacks the archive
elsewhere, and has the program play a game."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from engines import ROOT, TARGET
from pgo import profile_guided_build

FILES = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "LICENSE-CITYHASH"]
FOLDERS = ["docs", "books", "networks", "perft-suites"]
LICENCE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
# The Linux program holds the C library, so that it runs whatever version a distribution has.
C_LIBRARY_LICENCES = ["/usr/share/doc/libc6/copyright", "/usr/share/common-licenses/LGPL-2.1"]


def output(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8").strip()


def third_party_licences(target: str) -> str:
    """The licence files of every crate that goes into the program."""
    tree = output("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", f"--target={target}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    metadata = output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}")
    sections = ["Rust's standard library: MIT OR Apache-2.0"]
    for crate in json.loads(metadata)["packages"]:
        if (crate["name"], f"v{crate['version']}") in linked:
            files = sorted(Path(crate["manifest_path"]).parent.iterdir())
            texts = [file.read_text("utf-8") for file in files if LICENCE_NAME.match(file.name) and file.is_file()]
            sections.append("\n\n".join([f"{crate['name']} {crate['version']}: {crate['license']}", *texts]))
    if "linux-gnu" in target:
        sections.append("\n\n".join(["The GNU C Library", *(Path(file).read_text() for file in C_LIBRARY_LICENCES)]))
    return f"\n\n{'=' * 100}\n\n".join(sections)


def pack(program: Path, name: str, target: str) -> Path:
    with tempfile.TemporaryDirectory() as staging:
        folder = Path(staging) / name
        for part in FOLDERS:
            shutil.copytree(ROOT / part, folder / part)
        for file in [program, *(ROOT / part for part in FILES)]:
            shutil.copy(file, folder)
        (folder / "THIRD-PARTY-LICENSES.txt").write_text(third_party_licences(target), "utf-8")
        kind = "zip" if os.name == "nt" else "gztar"
        archive = Path(shutil.make_archive(str((TARGET / "dist" / name).absolute()), kind, staging, name))
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    Path(f"{archive}.sha256").write_bytes(f"{checksum}  {archive.name}\n".encode())
    return archive


def play_a_game(archive: Path, program: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.unpack_archive(archive, folder)
        command = [str(Path(folder) / program), "play", "--white", "engine", "--black", "engine", "--time", "0.02"]
        printed = subprocess.check_output(command, cwd=folder, stdin=subprocess.DEVNULL, encoding="utf-8")
    endings = re.findall(r"Checkmate: \w+ wins|Draw by [\w -]+", printed)
    print(endings[-1] if endings else sys.exit(f"error: the game did not end:\n{printed[-2000:]}"))


def main() -> None:
    target, version = output("rustc", "--print", "host-tuple"), re.split("[#@]", output("cargo", "pkgid"))[-1]
    # macOS allows no static programs, and needs none.
    flags = [] if "apple" in target else ["-Ctarget-feature=+crt-static"]
    program, name = profile_guided_build([*flags, "-Cstrip=symbols"], target), f"cavalcade-{version}-{target}"
    archive = pack(program, name, target)
    play_a_game(archive, Path(name) / program.name)
    print(archive)


if __name__ == "__main__":
    main()
