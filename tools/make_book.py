#!/usr/bin/env python3
"""Makes the opening book in books/, as PGN and as EPD. Needs python-chess.

Each opening is a seeded walk from the start among the moves that the engine rates close to its
best. It is kept if it reaches a new position that the engine finds about level.
"""

import argparse
import random
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import chess.engine
from engines import ROOT, WORKING_TREE, resolve

import chess

PLIES = 8
CANDIDATES = 6
SEARCH = chess.engine.Limit(nodes=60_000)
# In centipawns: how far a move may fall short of the best, and the last position from level.
WORST_LOSS = 30
WORST_SCORE = 60
# The walks end after this many in a row have found nothing new.
PATIENCE = 1000


def openings(engine: chess.engine.SimpleEngine, chooser: random.Random) -> Iterator[chess.Board]:
    @cache
    def rated_moves(epd: str, count: int) -> list[tuple[chess.Move, int]]:
        lines = engine.analyse(chess.Board(epd), SEARCH, multipv=count, game=object())
        return [(line["pv"][0], line["score"].relative.score(mate_score=100_000)) for line in lines]

    seen: set[str] = set()
    failures = 0
    while failures < PATIENCE:
        board = chess.Board()
        for _ in range(PLIES):
            rated = rated_moves(board.epd(), CANDIDATES)
            board.push(chooser.choice([move for move, score in rated if score >= rated[0][1] - WORST_LOSS]))
        failures += 1
        if board.epd() not in seen and abs(rated_moves(board.epd(), 1)[0][1]) <= WORST_SCORE:
            seen.add(board.epd())
            failures = 0
            yield board


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default=WORKING_TREE, help="a program or a git revision; default: this tree")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=ROOT / "books", help="the folder to write to")
    arguments = parser.parse_args()

    with chess.engine.SimpleEngine.popen_uci(str(resolve(arguments.engine))) as engine:
        engine.configure({"Hash": 1})
        boards = list(islice(openings(engine, random.Random(arguments.seed)), arguments.count))
    games = (f'[Result "*"]\n\n{chess.Board().variation_san(board.move_stack)} *\n' for board in boards)
    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / "openings.pgn").write_text("\n".join(games), newline="\n")
    (arguments.out / "openings.epd").write_text("".join(f"{board.fen()}\n" for board in boards), newline="\n")
    print(f"{len(boards)} openings in {arguments.out}")


if __name__ == "__main__":
    main()
