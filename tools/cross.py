#!/usr/bin/env python3
"""Checks the builds for other systems, from Debian or Ubuntu on x86-64, and installs what that needs.

Windows runs under Wine, and ARM and the older x86 processors under QEMU. macOS and Microsoft's
toolchain are only linted.
"""

import argparse
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from cross_setup import ARM, MAIN_STACK, WINDOWS, arm_command, build, cargo_for, install, windows_command
from engines import ROOT, code_paths

NATIVE = "x86_64-unknown-linux-gnu"
LINTED = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
OLDER = "older-x86"
# Nehalem has no AVX2, and Zen 2 runs PEXT too slowly to use.
OLDER_PATHS = {"qemu64": "baseline", "Nehalem": "baseline", "Haswell": "avx2-pext", "EPYC-Rome": "avx2"}
BENCH_DEPTH = "8"
# Each side has one move for ever, so a perft goes as deep as it is allowed to.
FORCED = "5b1k/4p1p1/4P1P1/8/8/1p1p4/1P1P4/K1B5 w"
HANG_SECONDS = 600
# The exit code when nothing failed, but there was no time to run every target.
INCOMPLETE = 3


def require(is_true: object, complaint: str) -> None:
    if not is_true:
        sys.exit(f"error: {complaint}")


def run(engine: list[str], *arguments: str, text: str = "", path: str = "") -> str:
    variables = os.environ | {"CAVALCADE_CPU": path, "QEMU_STACK_SIZE": str(MAIN_STACK)}
    result = subprocess.run(
        [*engine, *arguments],
        input=text,
        cwd=ROOT,
        env=variables,
        capture_output=True,
        encoding="utf-8",
        timeout=HANG_SECONDS,
        check=False,
    )
    require(result.returncode == 0, f"{arguments} gave exit code {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def bench(engine: list[str], path: str = "") -> tuple[str, int]:
    """The code path that ran, and the signature."""
    printed = run(engine, "bench", "--depth", BENCH_DEPTH, path=path)
    return re.findall(r"Code path ([\w-]+)", printed)[0], int(re.findall(r"(\d+) nodes \d+ nps", printed)[-1])


def check_counts(engine: list[str], path: str, signature: int, is_forced: bool) -> None:
    forced = path if is_forced else ""
    found = bench(engine, forced)
    require(found == (path, signature), f"bench gave {found}, not {path, signature}")
    for suite in sorted((ROOT / "perft-suites").glob("*.epd")):
        for method, depth in (("bulk", "4"), ("reuse", "4"), ("make", "3")):
            options = ["--max-depth", depth, "--method", method, "--threads", "2", "--hash", "1"]
            printed = run(engine, "perft", "--suite", str(suite), *options, path=forced)
            require(re.search(r"\b[1-9]\d* passed, 0 failed", printed), f"{suite.name}: {printed}")
    print(f"  {path}: bench signature {signature} at depth {BENCH_DEPTH}, and the perft suites", flush=True)


def check_conversation(engine: list[str]) -> None:
    script = ["uci", "setoption name Threads value 3", "setoption name Hash value 64", "isready"]
    script += ["position startpos moves e2e4", "go infinite", "stop", "go depth 9"]
    script += ["position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "go wtime 2000 btime 2000"]
    printed = run(engine, text="\r\n".join(script))
    moves = re.findall(r"^bestmove ([a-h][1-8][a-h][1-8])", printed, re.MULTILINE)
    is_whole = all(part in printed for part in ("uciok", "readyok", "info depth 9 ", "score mate 1 "))
    require(is_whole and len(moves) == 3 and moves[-1] == "a1a8" and "unchanged" not in printed, printed)


def check_tablebases(engine: list[str]) -> None:
    with tempfile.TemporaryDirectory() as parent:
        folder = shutil.copytree(ROOT / "syzygy", Path(parent) / "tables é 表")
        script = f"setoption name SyzygyPath value {folder}\nposition fen 8/8/8/4k3/8/8/8/R3K3 w\ngo depth 2\n"
        printed = run(engine, text=script)
    require(
        re.search(r"found 35 Syzygy(?s:.*)score mate [1-9].* tbhits [1-9]", printed), f"no tablebase win in:\n{printed}"
    )


def check_small_stack(engine: list[str]) -> None:
    for method in ("bulk", "reuse", "commute", "make"):
        printed = run(engine, "perft", "64", "--fen", FORCED, "--method", method)
        require("Nodes searched: 1\n" in printed, printed)


def check_closed_pipe(engine: list[str]) -> None:
    for arguments in (["show"], ["uci"]):
        reader, writer = os.pipe()
        os.close(reader)
        with tempfile.TemporaryFile() as errors:
            status = subprocess.call([*engine, *arguments], stdout=writer, stderr=errors, timeout=HANG_SECONDS)
            os.close(writer)
            errors.seek(0)
            said = errors.read()
        require((status, said) == (0, b""), f"a closed pipe gave exit code {status} and {said!r}")


def check_system(engine: list[str], signature: int) -> None:
    print(f"  run as: {shlex.join(engine)}", flush=True)
    for path in code_paths(engine):
        check_counts(engine, path, signature, is_forced=True)
    check_conversation(engine)
    check_tablebases(engine)
    check_small_stack(engine)
    check_closed_pipe(engine)
    print("  UCI on three threads, a tablebase probe, a 1 MB stack and a closed pipe")


def check_older_processors(native: str, signature: int) -> None:
    install({"qemu-x86_64": "qemu-user"})
    for processor, path in OLDER_PATHS.items():
        print(f" {processor}")
        check_counts(["qemu-x86_64", "-cpu", processor, native], path, signature, is_forced=False)


def main() -> int:
    names = [*LINTED, NATIVE, OLDER, WINDOWS, ARM]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"default: all of {', '.join(names)}")
    parser.add_argument("--native", metavar="PROGRAM", help="a build of this tree for this machine, to save making one")
    parser.add_argument(
        "--seconds",
        type=float,
        default=math.inf,
        help=f"after this long, only lint Windows and ARM, and exit with {INCOMPLETE}",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(names):
        parser.error(f"there is no target {', '.join(sorted(unknown))}")

    native = cache(lambda: os.path.abspath(arguments.native) if arguments.native else build(NATIVE))
    signature = cache(lambda: bench([native()])[1])
    checks: dict[str, Callable[[], None]] = {
        NATIVE: lambda: check_system(["prlimit", f"--stack={MAIN_STACK}", native()], signature()),
        WINDOWS: lambda: check_system(windows_command(), signature()),
        ARM: lambda: check_system(arm_command(), signature()),
        OLDER: lambda: check_older_processors(native(), signature()),
    }
    failed, late, started = [], [], time.monotonic()
    for name in arguments.targets or names:
        elapsed = time.monotonic() - started
        if name in (WINDOWS, ARM) and elapsed > arguments.seconds:
            late.append(name)
        is_linted = name in LINTED or name in late
        print(f"{name} (at {elapsed:.0f} s){', linted only' if is_linted else ''}", flush=True)
        try:
            if is_linted:
                cargo_for(name, "clippy", "--all-features", "--", "-D", "warnings")
            else:
                checks[name]()
        except (SystemExit, subprocess.SubprocessError) as cause:
            print(cause, flush=True)
            failed.append(name)
    findings = [f"Failed: {', '.join(failed)}."] if failed else []
    if late:
        findings.append(f"Only linted, for lack of time: {', '.join(late)}.")
    print(" ".join(findings) or "Every target passed.")
    return 1 if failed else INCOMPLETE if late else 0


if __name__ == "__main__":
    sys.exit(main())
