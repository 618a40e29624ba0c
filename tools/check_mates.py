#!/usr/bin/env python3
"""Checks the engine's mate claims against exact distances. Needs python-chess.

The problems are the last plies of seeded games, where the referee, or else the engine, sees a
mate. Half are wins and half are losses. Short claims are proved here by exhaustive search.
"""

import argparse
import random
import sys
from collections.abc import Iterator
from itertools import islice

import chess.engine
from engines import resolve

import chess

PROVABLE_PLIES = 5
SEARCH = chess.engine.Limit(nodes=200_000)


def ends_in_mate(board: chess.Board, plies: int) -> bool:
    """Whether mate is forced within `plies`: by the side to move if that is odd, else against it."""
    moves = list(board.legal_moves)
    if not moves or plies == 0:
        return plies % 2 == 0 and board.is_checkmate()

    def holds(move: chess.Move) -> bool:
        board.push(move)
        result = ends_in_mate(board, plies - 1)
        board.pop()
        return result

    if plies % 2 == 0:
        return all(map(holds, moves))
    checks = [move for move in moves if board.gives_check(move)]
    return any(map(holds, checks if plies == 1 else checks + [move for move in moves if move not in checks]))


def problems(engine: chess.engine.SimpleEngine, judge: chess.engine.SimpleEngine, seed: int) -> Iterator[chess.Board]:
    """Pairs of positions shortly before the end of games between the engine and a careless opponent."""
    chooser = random.Random(seed)
    while True:
        board = chess.Board()
        while not board.is_game_over(claim_draw=board.ply() > 150):
            is_careless = board.ply() < 6 or board.turn == chess.BLACK and chooser.random() < 0.2
            best = None if is_careless else engine.play(board, chess.engine.Limit(nodes=3000)).move
            board.push(best or chooser.choice(list(board.legal_moves)))
        if board.is_checkmate() and board.ply() > 12:
            for _ in range(chooser.randrange(2, 12)):
                board.pop()
            later = board.copy()
            board.pop()
            if judge.analyse(board, SEARCH)["score"].is_mate():
                yield from (board, later)


def fault(board: chess.Board, info: chess.engine.InfoDict, referee: chess.engine.SimpleEngine | None) -> str | None:
    moves = info["score"].relative.mate() or 0
    plies, end = 2 * moves - 1 if moves > 0 else -2 * moves, board.copy()
    for move in info["pv"]:
        end.push(move)
    if len(info["pv"]) != plies or not end.is_checkmate():
        return "its line is incomplete"
    if plies <= PROVABLE_PLIES:
        return None if ends_in_mate(board.copy(), plies) else "there is no such mate"
    if referee:
        found = referee.analyse(board, chess.engine.Limit(mate=abs(moves), time=3))["score"].relative.mate()
        if not found or not 0 < found / moves <= 1:
            return f"the referee finds {found}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default=".", help="default: the working tree")
    parser.add_argument("--referee", help="a UCI engine, to confirm mates too long to prove here")
    parser.add_argument("--problems", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    faults, referee = 0, None
    with chess.engine.SimpleEngine.popen_uci(str(resolve(arguments.engine))) as engine:
        if arguments.referee:
            referee = chess.engine.SimpleEngine.popen_uci(str(resolve(arguments.referee)))
        boards = list(islice(problems(engine, referee or engine, arguments.seed), arguments.problems))
        for threads in (1, 4):
            engine.configure({"Threads": threads})
            claimed = 0
            for board in boards:
                with engine.analysis(board, SEARCH, game=board) as analysis:
                    exact = [info for info in analysis if "pv" in info and not {"lowerbound", "upperbound"} & set(info)]
                claims = {
                    (info["score"].relative.mate(), *info["pv"]): info for info in exact if info["score"].is_mate()
                }
                claimed += bool(claims)
                for info in claims.values():
                    if cause := fault(board, info, referee):
                        faults += 1
                        print(f"{board.fen()}: claims {info['score'].relative}, but {cause}", flush=True)
            print(f"{threads} threads: mate claimed in {claimed} of {len(boards)} problems", flush=True)
    if referee:
        referee.quit()
    print(f"{faults} false or incomplete claims")
    return faults > 0


if __name__ == "__main__":
    sys.exit(main())
