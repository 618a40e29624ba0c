#!/usr/bin/env python3
"""Measures Cavalcade beside other engines, in turns within one run, and prints ratios.

  search   nodes a second over quiet middlegames
  perft    one thread and no hash, over the six standard positions and three sparse middlegames
  hashed   depth 8 from the start, by reuse with 256 MB, on one thread and on two

A peer is a program or a git revision that speaks UCI. For perft it needs "go perft", or is one of:
mindchess; cozy-chess, which is built natively with PEXT; or a Cavalcade and a method, as in
main:make. For hashed it is a Cavalcade. Each ratio is the median over the turns.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from engines import ROOT, SUFFIX, TARGET, cargo, resolve

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
Measure = Callable[[str, int], tuple[int, float]]
"""From a FEN and a depth or a time, to the nodes counted and the seconds taken."""


def on(path: str) -> dict[str, str]:
    return os.environ | ({"CAVALCADE_CPU": path} if path else {})


def converse(engine: Path, setup: list[str], go: str, last: str, path: str = "") -> tuple[str, float]:
    """What a fresh engine prints for `go` up to the line starting with `last`, and how long it took."""
    with subprocess.Popen([engine], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=on(path)) as process:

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


def search(engine: Path, megabytes: int, path: str, fen: str, milliseconds: int) -> tuple[int, float]:
    setup = [f"setoption name Hash value {megabytes}", "ucinewgame", f"position fen {fen}"]
    text, _ = converse(engine, setup, f"go movetime {milliseconds}", "bestmove", path)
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


def timed(command: list[str], path: str = "") -> tuple[str, float]:
    started = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, check=False, env=on(path))
    if result.returncode:
        sys.exit(f"error: {command[0]} failed: {result.stderr}")
    return result.stdout, time.perf_counter() - started


def program_perft(command: list[str], fen: str, depth: int, path: str = "") -> tuple[int, float]:
    text, seconds = timed([*command, str(depth), "--fen", fen], path)
    return last_count(text), seconds


def cavalcade_perft(engine: Path, flags: str, path: str = "") -> Measure:
    return partial(program_perft, [str(engine), "perft", *flags.split()], path=path)


def mindchess_perft(program: Path, fen: str, depth: int) -> tuple[int, float]:
    text, seconds = timed([str(program), "perft", fen, str(depth)])
    return int(re.findall(r"perft\(\d+\): (\d+)", text)[-1]), seconds


def perft_peer(name: str) -> Measure:
    program, _, method = name.rpartition(":")
    if method in ("bulk", "make", "reuse", "commute"):
        return cavalcade_perft(resolve(program), f"--method {method}")
    if Path(name).name.startswith("mindchess"):
        return partial(mindchess_perft, resolve(name))
    if name != "cozy-chess":
        return partial(uci_perft, resolve(name))
    build = "build --release --quiet --example cozy-perft --features cozy-chess/pext --config profile.release.lto=true"
    cargo(*build.split(), "--target-dir", TARGET / "native", RUSTFLAGS="-C target-cpu=native")
    return partial(program_perft, [str(TARGET / "native/release/examples" / f"cozy-perft{SUFFIX}")])


def take_turn(players: dict[str, Measure], cases: list[tuple[str, int]], exact: bool) -> dict[str, float]:
    """Each player's geometric mean speed over the cases, in Mnps."""
    speeds: dict[str, list[float]] = {name: [] for name in players}
    for fen, size in cases:
        run = {name: measure(fen, size) for name, measure in players.items()}
        if exact and len({nodes for nodes, _ in run.values()}) > 1:
            sys.exit(f"error: the counts differ in {fen}: {run}")
        for name, (nodes, seconds) in run.items():
            speeds[name].append(nodes / seconds / 1e6)
    means = {name: geometric_mean(row) for name, row in speeds.items()}
    print(*(f"{mean:9.2f}" for mean in means.values()), flush=True)
    return means


def read_cases(name: str) -> list[str]:
    return [line for line in (ROOT / "benches" / name).read_text().splitlines() if not line.startswith("#")]


def perft_cases(is_shallow: bool, name: str = "perft.epd") -> list[tuple[str, int]]:
    pairs = (line.split(" ;depth ") for line in read_cases(name))
    return [(fen, int(depth) - is_shallow) for fen, depth in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("search", "perft", "hashed"))
    parser.add_argument("peers", nargs="+", metavar="PEER", help="a program or a git revision")
    parser.add_argument("--engine", default=".", help="our side; default: the working tree")
    parser.add_argument("--rounds", type=int, default=9, choices=range(1, 100), metavar="N", help="turns")
    parser.add_argument("--movetime", type=int, default=500, metavar="MS")
    parser.add_argument("--hash", type=int, default=64, metavar="MB")
    parser.add_argument("--methods", nargs="+", default=["bulk", "reuse", "commute"], metavar="METHOD")
    parser.add_argument("--shallow", action="store_true", help="count a ply less, which suits make")
    parser.add_argument("--positions", default="perft.epd", metavar="FILE", help="perft's positions, in benches/")
    parser.add_argument("--paths", nargs="+", default=[""], metavar="PATH", help="our code paths; default: the fastest")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the median speeds, for tools/chart.py")
    arguments = parser.parse_args()

    engine = resolve(arguments.engine)
    ours: dict[str, Measure] = {}
    peers: dict[str, Measure]
    if arguments.what == "search":
        ours = {f"cavalcade {path}".strip(): partial(search, engine, arguments.hash, path) for path in arguments.paths}
        peers = {name: partial(search, resolve(name), arguments.hash, "") for name in arguments.peers}
        cases = [(fen, arguments.movetime) for fen in read_cases("middlegames.epd")]
    elif arguments.what == "perft":
        for way in arguments.methods:
            ours |= {
                f"{way} {path}".strip(): cavalcade_perft(engine, f"--method {way}", path) for path in arguments.paths
            }
        peers = {name: perft_peer(name) for name in arguments.peers}
        cases = perft_cases(arguments.shallow, arguments.positions)
    else:
        flags, cases = "--method reuse --hash 256", [(START, 8)]
        ours = {
            "one thread": cavalcade_perft(engine, flags),
            "two threads": cavalcade_perft(engine, f"{flags} --threads 2"),
        }
        peers = {name: cavalcade_perft(resolve(name), flags) for name in arguments.peers}

    print("Mnps:", ", ".join(ours | peers))
    turns = [take_turn(ours | peers, cases, exact=arguments.what != "search") for _ in range(arguments.rounds)]
    medians = {name: round(median(turn[name] for turn in turns), 2) for name in ours | peers}
    print(*(f"{speed:9.2f}" for speed in medians.values()), "", "median")
    pairs = [(name, peer) for name in ours for peer in peers]
    for name, other in pairs + [("two threads", "one thread")] * (arguments.what == "hashed"):
        print(f"{name} is {median(turn[name] / turn[other] for turn in turns):.2f} times {other}")
    if arguments.save:
        machine = json.loads(timed([str(engine), "perft", "0", "--json"])[0])["cpu"]
        sides = {side: {name: medians[name] for name in names} for side, names in (("ours", ours), ("peers", peers))}
        figures = {"what": arguments.what, "cpu": machine, "turns": arguments.rounds} | sides
        arguments.save.write_text(json.dumps(figures, indent=2) + "\n")


if __name__ == "__main__":
    main()
