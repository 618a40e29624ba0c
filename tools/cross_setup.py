"""What `cross.py` needs to build for other systems, from Debian or Ubuntu on x86-64."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from engines import ROOT, TARGET, cargo

FOLDER = (TARGET / "cross").absolute()
WINDOWS, ARM = "x86_64-pc-windows-gnu", "aarch64-unknown-linux-gnu"
LINKERS = {WINDOWS: "x86_64-w64-mingw32-gcc", ARM: "aarch64-linux-gnu-gcc"}
# What Microsoft's linker gives a program, and the least of any system.
MAIN_STACK = 1 << 20

# Rust's standard library gets its random numbers from a DLL that Wine 8 lacks.
RANDOM_DLL = """
#include <stddef.h>
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, size_t count) { return SystemFunction036(bytes, count); }
"""


def install(packages: dict[str, str]) -> None:
    """Installs the packages of whichever programs or files are missing."""
    missing = [names for need, names in packages.items() if not shutil.which(need) and not Path(need).exists()]
    if missing:
        apt = ["sudo", "apt-get", "-qq"] if os.geteuid() else ["apt-get", "-qq"]
        subprocess.run([*apt, "update"], check=True)
        command = [*apt, "install", "--yes", "--no-install-recommends", *" ".join(missing).split()]
        subprocess.run(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, check=True)


def rustc(*arguments: str | Path) -> str:
    variables = os.environ | {"RUSTC_BOOTSTRAP": "1"}
    return subprocess.check_output(["rustc", *arguments], cwd=ROOT, env=variables, text=True).strip()


def has_standard_library(target: str) -> bool:
    folder = Path(rustc("--print", "target-libdir", "--target", target))
    if not folder.is_dir() and shutil.which("rustup"):
        subprocess.run(["rustup", "target", "add", target], cwd=ROOT, capture_output=True, check=False)
    return folder.is_dir()


@cache
def standard_source() -> Path:
    """For where rustup cannot download: the source, if it is installed, or else conda-forge's."""
    version, inside = rustc("--version").split()[1], "lib/rustlib/src/rust/library"
    fetched = FOLDER / f"rust-src-{version}"
    for root in (Path(rustc("--print", "sysroot")), fetched):
        if (root / inside).is_dir():
            return root / inside
    if not shutil.which("micromamba"):
        sys.exit("error: `rustup target add` failed, and there is neither rust-src nor micromamba to get it with")
    command = ["micromamba", "create", "--quiet", "--yes", "--no-deps", "--channel", "conda-forge"]
    subprocess.run([*command, "--prefix", str(fetched), f"rust-src={version}"], check=True)
    return fetched / inside


def startup_objects() -> Path:
    """The two objects that come ready-made with the standard library for MinGW."""
    folder = FOLDER / "rtstartup"
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("rsbegin", "rsend"):
        source = standard_source() / "rtstartup" / f"{name}.rs"
        rustc("--target", WINDOWS, "--emit=obj", "--cap-lints=allow", source, "-o", folder / f"{name}.o")
    return folder


def cargo_for(target: str, command: str, *arguments: str) -> None:
    options = ["--quiet", "--locked", "--profile", "cross", "--target-dir", str(FOLDER), "--target", target]
    flags, variables = [], {}
    if target in LINKERS:
        flags.append(f"-Clinker={LINKERS[target]}")
    if target == WINDOWS:
        flags.append(f"-Clink-arg=-Wl,--stack,{MAIN_STACK}")
    if not has_standard_library(target):
        options.append("-Zbuild-std=std,panic_abort")
        # The second spares a copy of the whole toolchain, only to put the source inside it.
        variables = {"RUSTC_BOOTSTRAP": "1", "__CARGO_TESTS_ONLY_SRC_ROOT": str(standard_source())}
        if target == WINDOWS:
            flags.append(f"-L{startup_objects()}")
    cargo(command, *options, *arguments, folder=ROOT, CARGO_ENCODED_RUSTFLAGS="\x1f".join(flags), **variables)


def build(target: str) -> str:
    cargo_for(target, "build", "--bin", "cavalcade")
    return str(FOLDER / target / "cross" / ("cavalcade.exe" if target == WINDOWS else "cavalcade"))


def windows_command() -> list[str]:
    install({LINKERS[WINDOWS]: "gcc-mingw-w64-x86-64-win32", "wine": "wine wine64"})
    program = build(WINDOWS)
    dll = [LINKERS[WINDOWS], "-shared", "-x", "c", "-", "-ladvapi32", "-o", str(FOLDER / "bcryptprimitives.dll")]
    subprocess.run(dll, input=RANDOM_DLL, text=True, check=True)
    settings = [f"WINEPREFIX={FOLDER / 'wine'}", f"WINEPATH={FOLDER}", "WINEDLLOVERRIDES=mscoree,mshtml="]
    wine = ["env", *settings, "WINEDEBUG=-all", "LC_ALL=C.UTF-8", "wine"]
    # The first start sets up the prefix, and talks about it.
    subprocess.run([*wine, "cmd", "/c", "exit"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return [*wine, program]


def arm_command() -> list[str]:
    libraries = "/usr/aarch64-linux-gnu"
    compiler = {LINKERS[ARM]: "gcc-aarch64-linux-gnu", f"{libraries}/lib/libc.so": "libc6-dev-arm64-cross"}
    install(compiler | {"qemu-aarch64": "qemu-user"})
    return ["qemu-aarch64", "-L", libraries, build(ARM)]
