#!/usr/bin/env python3
"""Checks the engine's endings. Needs python-chess, and Syzygy tables to pick and judge them.

The engine meets the longest defence in random won endings, where each mate that it announces must
be shorter than the last. With --defender, it meets that engine on a clock instead. With --scores,
it only scores random positions. It uses its built-in tables, unless an --option says otherwise.
"""

import argparse
import itertools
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
LEVEL, CLEAR = 30, 150
Player = Callable[[chess.Board], chess.Move | None]
"""Returns None on running out of time, or on losing sight of a mate."""


def random_position(material: str, chooser: random.Random) -> chess.Board:
    """A position with material such as KQvKR, with either side as White, in which the game goes on."""
    white, black = material.split("v")
    symbols = white + black.lower()
    while True:
        board = chess.Board(None)
        squares = chooser.sample(chess.SQUARES, len(symbols))
        board.set_piece_map(dict(zip(squares, map(chess.Piece.from_symbol, symbols), strict=True)))
        board.turn = chooser.choice(chess.COLORS)
        if board.is_valid() and any(board.legal_moves):
            return board if chooser.random() < 0.5 else board.mirror()


def is_scored_right(board: chess.Board, wdl: int, engine: chess.engine.SimpleEngine, nodes: int) -> bool:
    """A draw must be level, and a win clear, with a line to the mate."""
    info = engine.analyse(board, chess.engine.Limit(nodes=nodes))
    score, end = info["score"].relative.score(mate_score=100_000), board.copy()
    if abs(wdl) < 2:
        return abs(score) <= LEVEL
    for move in info["pv"]:
        end.push(move)
    return score * wdl / 2 >= CLEAR and end.is_checkmate()


def ever_sooner(engine: chess.engine.SimpleEngine, nodes: int) -> Player:
    announced = None

    def play(board: chess.Board) -> chess.Move | None:
        nonlocal announced
        played = engine.play(board, chess.engine.Limit(nodes=nodes), info=chess.engine.INFO_SCORE)
        score = played.info["score"].relative
        if announced is not None and score <= announced:
            print(f"{score} after {announced}: {board.fen()}")
            return None
        announced = score if score.is_mate() else None
        return played.move

    return play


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
    parser.add_argument("--material", nargs="+", metavar="KQvK", help="default: every ending of up to four men")
    parser.add_argument("--scores", action="store_true", help="scores --games positions, and plays none")
    parser.add_argument("--nodes", type=int, default=20_000, help="for each search that is not on a clock")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    materials = arguments.material or sorted(
        path.stem for path in arguments.tables.glob("*.rtbw") if len(path.stem) <= 5
    )
    if not materials:
        parser.error(f"{arguments.tables} has no tables of up to four men")

    chooser, passes = random.Random(arguments.seed), 0
    aim = "scored right" if arguments.scores else "won"
    with ExitStack() as stack:
        tables = stack.enter_context(chess.syzygy.open_tablebase(str(arguments.tables)))
        names = [arguments.engine] + ([arguments.defender] if arguments.defender else [])
        ours, *theirs = (stack.enter_context(chess.engine.SimpleEngine.popen_uci(str(resolve(name)))) for name in names)
        ours.configure({name: value for name, _, value in (text.partition("=") for text in arguments.option)})
        boards = (random_position(chooser.choice(materials), chooser) for _ in itertools.count())
        for _ in range(arguments.games):
            wanted = (it for it in itertools.islice(boards, 20_000) if arguments.scores or tables.probe_wdl(it) == 2)
            board = next(wanted, None) or sys.exit("error: that material does not win")
            start = board.fen()
            if arguments.scores:
                passed = is_scored_right(board, tables.probe_wdl(board), ours, arguments.nodes)
            elif theirs:
                passed = is_won(
                    board, *(on_the_clock(engine, BASE_SECONDS, INCREMENT_SECONDS) for engine in (ours, *theirs))
                )
            else:
                passed = is_won(board, ever_sooner(ours, arguments.nodes), partial(defend_perfectly, tables))
            passes += passed
            if not passed:
                print(f"not {aim}: {start}", flush=True)
    print(f"{passes} of {arguments.games} {aim}")
    return int(passes < arguments.games)


if __name__ == "__main__":
    sys.exit(main())
