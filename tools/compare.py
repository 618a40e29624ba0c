#!/usr/bin/env python3
"""Measures Cavalcade beside other engines, in turns within one run, and prints ratios.

"search" gives nodes a second over quiet middlegames. "perft" gives one thread's speed over the
six standard positions and three sparse middlegames, for each of Cavalcade's methods; a peer must
understand "go perft", and the name "cozy-chess" builds that library natively, with PEXT.
"""

import argparse
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from engines import ROOT, SUFFIX, TARGET, cargo, resolve

Measure = Callable[[str, int], tuple[int, float]]
"""From a FEN and a depth or a time, to the nodes counted and the seconds taken."""


def converse(engine: Path, setup: list[str], go: str, last: str) -> tuple[str, float]:
    """What a fresh engine prints for `go` up to the line starting with `last`, and how long it took."""
    with subprocess.Popen([engine], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(commands: list[str], last: str) -> str:
            assert process.stdin and process.stdout
            print(*commands, sep="\n", file=process.stdin, flush=True)
            lines = []
            for line in process.stdout:
                lines.append(line)
                if line.startswith(last):
                    return "".join(lines)
            sys.exit(f"error: {engine} exited before it printed {last}")

        try:
            ask(["uci"], "uciok")
            ask([*setup, "isready"], "readyok")
            started = time.perf_counter()
            return ask([go], last), time.perf_counter() - started
        finally:
            process.kill()


def search(engine: Path, megabytes: int, fen: str, milliseconds: int) -> tuple[int, float]:
    setup = [f"setoption name Hash value {megabytes}", "ucinewgame", f"position fen {fen}"]
    text, _ = converse(engine, setup, f"go movetime {milliseconds}", "bestmove")
    for line in reversed(text.splitlines()):
        nodes, spent = (re.search(rf" {field} ([1-9]\d*)", line) for field in ("nodes", "time"))
        if nodes and spent:
            return int(nodes[1]), int(spent[1]) / 1000
    sys.exit(f"error: {engine} reported no nodes and time")


def last_count(text: str) -> int:
    return int(re.findall(r"Nodes searched: (\d+)", text)[-1])


def uci_perft(engine: Path, fen: str, depth: int) -> tuple[int, float]:
    text, seconds = converse(engine, [f"position fen {fen}"], f"go perft {depth}", "Nodes searched")
    return last_count(text), seconds


def program_perft(command: list[str], fen: str, depth: int) -> tuple[int, float]:
    started = time.perf_counter()
    result = subprocess.run([*command, str(depth), "--fen", fen], capture_output=True, text=True, check=True)
    return last_count(result.stdout), time.perf_counter() - started


def perft_peer(name: str) -> Measure:
    if name != "cozy-chess":
        return partial(uci_perft, resolve(name))
    build = "build --release --quiet --example cozy-perft --features cozy-chess/pext --config profile.release.lto=true"
    cargo(*build.split(), "--target-dir", TARGET / "native", RUSTFLAGS="-C target-cpu=native")
    return partial(program_perft, [str(TARGET / "native/release/examples" / f"cozy-perft{SUFFIX}")])


def race(players: dict[str, Measure], cases: list[tuple[str, int]], rounds: int, exact: bool) -> dict[str, float]:
    """Each player's geometric mean speed, from its best round on each case."""
    speeds: dict[str, list[float]] = {name: [] for name in players}
    for fen, size in cases:
        runs = [{name: measure(fen, size) for name, measure in players.items()} for _ in range(rounds)]
        if exact and len({nodes for run in runs for nodes, _ in run.values()}) > 1:
            sys.exit(f"error: the counts differ in {fen}: {runs[0]}")
        for name, row in speeds.items():
            row.append(max(run[name][0] / run[name][1] for run in runs))
        print(*(f"{row[-1] / 1e6:9.2f}" for row in speeds.values()), "", fen, flush=True)
    return {name: geometric_mean(row) for name, row in speeds.items()}


def read_cases(name: str) -> list[str]:
    return [line for line in (ROOT / "benches" / name).read_text().splitlines() if not line.startswith("#")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("search", "perft"))
    parser.add_argument("peers", nargs="+", metavar="PEER", help="a program or a git revision")
    parser.add_argument("--engine", default=".", help="our side; default: the working tree")
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--movetime", type=int, default=500, metavar="MS")
    parser.add_argument("--hash", type=int, default=64, metavar="MB")
    parser.add_argument("--methods", nargs="+", default=["bulk", "reuse"], metavar="METHOD")
    arguments = parser.parse_args()

    engine = resolve(arguments.engine)
    ours: dict[str, Measure]
    peers: dict[str, Measure]
    if arguments.what == "search":
        ours = {"cavalcade": partial(search, engine, arguments.hash)}
        peers = {name: partial(search, resolve(name), arguments.hash) for name in arguments.peers}
        cases = [(fen, arguments.movetime) for fen in read_cases("middlegames.epd")]
    else:
        ours = {way: partial(program_perft, [str(engine), "perft", "--method", way]) for way in arguments.methods}
        peers = {name: perft_peer(name) for name in arguments.peers}
        cases = [(fen, int(depth)) for fen, depth in (line.split(" ;depth ") for line in read_cases("perft.epd"))]

    print("Mnps:", ", ".join(ours | peers))
    means = race(ours | peers, cases, arguments.rounds, exact=arguments.what == "perft")
    print(*(f"{mean / 1e6:9.2f}" for mean in means.values()), "", "geometric mean")
    for name in ours:
        for peer in peers:
            print(f"{name} is {means[name] / means[peer]:.2f} times {peer}")


if __name__ == "__main__":
    main()
