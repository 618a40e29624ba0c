#!/usr/bin/env python3
"""Checks that the engine wins won endings. Needs python-chess, and Syzygy tables to pick them.

Without --defender, the engine has the tables and meets perfect defence in random four-man
endings; --without-tables keeps them from it. With --defender, neither side has tables, and both
play on a clock.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import chess.engine
import chess.syzygy
from engines import resolve

import chess

BASE_SECONDS, INCREMENT_SECONDS = 4.0, 0.04
Player = Callable[[chess.Board], chess.Move | None]
"""Returns None on running out of time."""


def won_position(material: str, tables: chess.syzygy.Tablebase, chooser: random.Random) -> chess.Board | None:
    """A position that the side to move wins, with material such as KQvKR, if one turns up."""
    white, black = material.split("v")
    symbols = white + black.lower()
    for _ in range(200):
        board = chess.Board(None)
        squares = chooser.sample(chess.SQUARES, len(symbols))
        board.set_piece_map(dict(zip(squares, map(chess.Piece.from_symbol, symbols), strict=True)))
        board.turn = chooser.choice(chess.COLORS)
        if board.is_valid() and tables.probe_wdl(board) == 2:
            return board if chooser.random() < 0.5 else board.mirror()
    return None


def defend_perfectly(tables: chess.syzygy.Tablebase, board: chess.Board) -> chess.Move:
    def merit(move: chess.Move) -> tuple[int, int]:
        after = board.copy(stack=False)
        after.push(move)
        return -tables.probe_wdl(after), after.halfmove_clock + abs(tables.probe_dtz(after))

    return max(board.legal_moves, key=merit)


def on_the_clock(engine: chess.engine.SimpleEngine, seconds: float, increment: float) -> Player:
    game = object()

    def play(board: chess.Board) -> chess.Move | None:
        nonlocal seconds
        limit = chess.engine.Limit(white_clock=seconds, black_clock=seconds, white_inc=increment, black_inc=increment)
        started = time.monotonic()
        move = engine.play(board, limit, game=game).move
        seconds += increment - (time.monotonic() - started)
        return move if seconds >= increment else None

    return play


def is_won(board: chess.Board, attacker: Player, defender: Player) -> bool:
    """Only mate counts: a defender whose flag falls plays on."""
    winner = board.turn
    while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition()):
        move = attacker(board) if board.turn == winner else defender(board) or next(iter(board.legal_moves))
        if move is None:
            return False
        board.push(move)
    return board.is_checkmate() and board.turn != winner


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="a folder of Syzygy tables")
    parser.add_argument("--engine", default=".", help="default: the working tree")
    parser.add_argument("--defender", help="a UCI engine")
    parser.add_argument("--material", nargs="+", metavar="KQvK", help="default: every four-man ending")
    parser.add_argument("--without-tables", action="store_true")
    parser.add_argument("--nodes", type=int, default=20_000, help="for each move against perfect defence")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    materials = arguments.material or sorted(path.stem for path in arguments.tables.glob("?????.rtbw"))
    if not materials:
        parser.error(f"{arguments.tables} has no four-man tables")

    chooser, wins = random.Random(arguments.seed), 0
    with ExitStack() as stack:
        tables = stack.enter_context(chess.syzygy.open_tablebase(str(arguments.tables)))
        names = [arguments.engine] + ([arguments.defender] if arguments.defender else [])
        ours, *theirs = (stack.enter_context(chess.engine.SimpleEngine.popen_uci(str(resolve(name)))) for name in names)
        ours.configure({name: value for name, _, value in (text.partition("=") for text in arguments.option)})
        limit = chess.engine.Limit(nodes=arguments.nodes)
        if not theirs and not arguments.without_tables:
            ours.configure({"SyzygyPath": str(arguments.tables)})
        for _ in range(arguments.games):
            found = (won_position(chooser.choice(materials), tables, chooser) for _ in range(100))
            board = next(filter(None, found), None) or sys.exit("error: that material does not win")
            start = board.fen()
            if theirs:
                won = is_won(
                    board, *(on_the_clock(engine, BASE_SECONDS, INCREMENT_SECONDS) for engine in (ours, *theirs))
                )
            else:
                won = is_won(board, lambda board: ours.play(board, limit).move, partial(defend_perfectly, tables))
            wins += won
            if not won:
                print(f"not won: {start}", flush=True)
    print(f"{wins} of {arguments.games} won")
    return int(wins < arguments.games)


if __name__ == "__main__":
    sys.exit(main())
