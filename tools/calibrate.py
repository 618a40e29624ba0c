#!/usr/bin/env python3
"""Plays each UCI_Elo against Stockfish 15.1 at the same setting, through fastchess or cutechess-cli.

If a result is off, its level in RATED_LEVELS, in src/engine/skill.rs, belongs at the rating that
is printed as "plays at". Move the levels to suit, and run this again.
"""

import argparse
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from engines import ROOT, WORKING_TREE, require_program, resolve
from match import find_runner, pgn_arguments

BOOK = ROOT / "books/openings.epd"
# Far more than any rating uses.
OUR_NODES = 10_000_000


def deciding_depth(elo: int) -> int:
    """Stockfish 15.1 turns a rating into a level, and picks its move at the depth after that."""
    return 1 + int(math.pow((elo - 1346.6) / 143.4, 1 / 0.806))


def play(engine: Path, elo: int, arguments: argparse.Namespace) -> tuple[int, int, int]:
    """Our wins, losses and draws. No game is adjudicated: failing to win is part of being weak."""
    command = [str(find_runner())]
    command += ["-engine", "name=ours", f"cmd={engine}", f"nodes={OUR_NODES}"]
    command += ["-engine", f"cmd={require_program(arguments.stockfish)}", f"depth={deciding_depth(elo)}"]
    command += [f"nodes={arguments.nodes}"] if arguments.nodes else []
    command += f"-each proto=uci tc=inf option.UCI_LimitStrength=true option.UCI_Elo={elo}".split()
    command += ["-openings", f"file={BOOK}", "format=epd", "order=random"]
    command += f"-games 2 -rounds {(arguments.games + 1) // 2} -repeat -concurrency {arguments.concurrency}".split()
    command += pgn_arguments(find_runner(), arguments.pgn)
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    tally = r"^(?:Score of ours .*:|Games: \d+, Wins:) (\d+)(?: -|, Losses:) (\d+)(?: -|, Draws:) (\d+)"
    scores = re.findall(tally, result.stdout, re.MULTILINE)
    if not scores or re.search("Warning:|have option|illegal|disconnects|stalls", result.stdout + result.stderr):
        sys.exit(f"error: the match at {elo} went wrong:\n{result.stdout}{result.stderr}")
    wins, losses, draws = map(int, scores[-1])
    return wins, losses, draws


def lead(wins: int, losses: int, draws: int) -> tuple[float, float]:
    """In Elo, with the half-width of its 95% interval. Infinite if one side won every game."""
    games = wins + losses + draws
    score = (wins + draws / 2) / games
    if score in (0, 1):
        return math.copysign(math.inf, wins - losses), math.inf
    deviation = math.sqrt(((wins + draws / 4) / games - score**2) / games)
    slope = 400 / (math.log(10) * score * (1 - score))
    return 400 * math.log10(score / (1 - score)), 1.96 * deviation * slope


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratings", nargs="*", type=int, default=[1350, 1500, 2000, 2500], metavar="ELO")
    parser.add_argument("--engine", default=WORKING_TREE, help="a program or a git revision; default: the working tree")
    parser.add_argument("--stockfish", default="stockfish", help="the program of Stockfish 15.1")
    parser.add_argument("--games", type=int, default=200, help="for each rating; default: %(default)s")
    parser.add_argument("--nodes", type=int, help="cut Stockfish's searches short at this many nodes")
    parser.add_argument("--concurrency", type=int, default=1)
    parser.add_argument("--pgn", type=Path, help="save the games here")
    arguments = parser.parse_args()
    if not all(1350 <= elo <= 2850 for elo in arguments.ratings):
        parser.error("a rating must be from 1350 to 2850")
    engine = resolve(arguments.engine)
    for elo in arguments.ratings:
        wins, losses, draws = play(engine, elo, arguments)
        ahead, margin = lead(wins, losses, draws)
        score = f"won {wins}, lost {losses}, drawn {draws}"
        print(f"{elo}: {score}: {ahead:+.0f} +- {margin:.0f} Elo, plays at {elo + ahead:.0f}", flush=True)


if __name__ == "__main__":
    main()
