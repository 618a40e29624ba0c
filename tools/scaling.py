#!/usr/bin/env python3
"""Measures what threads are worth, on a machine with any number of cores.

T threads at N nodes each play one thread at k times N, for each k. Repeatable makes the threads
advance evenly, as if each had a core. The effective speed-up is the k at which they would be level.
"""

import argparse
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import linear_regression

from engines import ROOT, resolve

POINTS = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}


def play(engine: Path, arguments: argparse.Namespace, factor: float) -> list[float]:
    """The threads' points in each game."""
    with tempfile.TemporaryDirectory() as folder:
        games = Path(folder) / "games.pgn"
        command = [sys.executable, str(ROOT / "tools/match.py"), str(engine), str(engine), "--pgn", str(games)]
        command += ["--nodes", str(arguments.threads * arguments.nodes)]
        command += ["--base-nodes", str(round(factor * arguments.nodes)), "--book", str(arguments.book)]
        command += ["--games", str(arguments.games), "--concurrency", str(arguments.concurrency)]
        for option in [f"Threads={arguments.threads}", "Repeatable=true", *arguments.option]:
            command += ["--new-option", option]
        if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode or not games.exists():
            sys.exit("error: the match failed")
        results = re.findall(r'\[White "(\w+)"].*?\[Result "(.*?)"]', games.read_text(errors="replace"), re.DOTALL)
    if len(results) < arguments.games or any(result not in POINTS for _, result in results):
        sys.exit("error: the match was not finished")
    return [POINTS[result] if white == "new" else 1 - POINTS[result] for white, result in results]


def elo(score: float) -> float:
    score = min(max(score, 0.001), 0.999)
    return 400 * math.log10(score / (1 - score))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("threads", type=int, metavar="T")
    parser.add_argument("factors", type=float, nargs="+", metavar="K", help="give two that lie either side")
    parser.add_argument("--nodes", type=int, default=25_000, metavar="N", help="default: %(default)s")
    parser.add_argument("--games", type=int, default=400, help="for each k; default: %(default)s")
    parser.add_argument("--engine", default=".", help="a program or a git revision; default: the working tree")
    parser.add_argument("--book", type=Path, default=ROOT / "books/openings.epd")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE", help="for the threads")
    parser.add_argument("--concurrency", type=int, default=2)
    arguments = parser.parse_args()
    if min(arguments.threads, arguments.nodes, *(k * arguments.nodes for k in arguments.factors)) < 1:
        parser.error("each side needs at least one thread and one node")

    engine, elos = resolve(arguments.engine), {}
    for factor in arguments.factors:
        points = play(engine, arguments, factor)
        score = sum(points) / len(points)
        error = 1.96 * math.sqrt(sum((point - score) ** 2 for point in points)) / len(points)
        elos[math.log2(factor)], margin = elo(score), (elo(score + error) - elo(score - error)) / 2
        print(f"k = {factor:g}: {score:.1%} of {len(points)} games, {elo(score):+.0f} +- {margin:.0f} Elo", flush=True)
    if len(elos) > 1:
        slope, intercept = linear_regression(list(elos), list(elos.values()))
        if slope >= 0:
            sys.exit("error: more nodes did not help one thread, so there were too few games")
        print(f"effective speed-up {2 ** (-intercept / slope):.1f}, at {-slope:.0f} Elo for each doubling")


if __name__ == "__main__":
    main()
