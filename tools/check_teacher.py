#!/usr/bin/env python3
"""Checks the teacher's scores against those that Stockfish 15.1 prints for `eval`.

The positions come from random games of chess and Chess960. It needs python-chess.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from engines import SUFFIX, TARGET, cargo

import chess

# Stockfish 15.1 prints its scores in pawns of this many units, to two places.
PAWN = 361


def positions() -> Iterator[chess.Board]:
    dice = random.Random(1)
    while True:
        board = chess.Board.from_chess960_pos(dice.choice([518, dice.randrange(960)]))
        while not board.is_game_over() and board.ply() < 250:
            board.push(dice.choice(list(board.legal_moves)))
            if not board.is_check() and dice.random() < 0.2:
                yield board.copy(stack=False)


def output(command: list[str | Path], lines: list[str]) -> str:
    return subprocess.run(command, input="\n".join(lines) + "\n", stdout=subprocess.PIPE, text=True, check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stockfish", type=Path, help="the program, of version 15.1")
    parser.add_argument("--positions", type=int, default=5000, help="default: %(default)s")
    arguments = parser.parse_args()

    cargo("build", "--release", "--features", "internal", "--bin", "train")
    boards = list(islice(positions(), arguments.positions))
    fens = [board.fen() for board in boards]
    with tempfile.TemporaryDirectory() as folder:
        teacher = Path(folder) / "teacher.nnue"
        commands = [f"export_net {teacher}", "setoption name UCI_Chess960 value true"]
        printed = output([arguments.stockfish], commands + [f"position fen {fen}\neval" for fen in fens])
        ours = output([TARGET / "release" / f"train{SUFFIX}", "teach", "--teacher", teacher, "--score"], fens).split()
    theirs = re.findall(r"NNUE evaluation +([-+][\d.]+)", printed)

    wrong = 0
    for board, our, their in zip(boards, ours, theirs, strict=True):
        pawns = int(our) / PAWN * (1 if board.turn == chess.WHITE else -1)
        if abs(pawns - float(their)) > 0.00501:
            wrong += 1
            print(f"{board.fen()}: {pawns:+.3f}, but Stockfish has {their}")
    print(f"{len(boards) - wrong} of {len(boards)} positions agree")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
