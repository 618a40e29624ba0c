#!/usr/bin/env python3
"""Measures the verdicts of `cavalcade analyse`. Needs python-chess.

`games` compares them with those of Stockfish, which has ten times the nodes and the same scale.
`endings` reviews random moves in endings of up to four men, and asks Syzygy tables which of them
kept the result. The exit code is 1 if a figure misses its bar.
"""

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import chess.engine
import chess.pgn
import chess.syzygy
from check_endings import random_position
from engines import ROOT, TARGET, require_program, resolve

import chess

REFEREE_FACTOR = 10
# The scale of docs/commands.md.
THRESHOLDS = {"blunder": 15, "mistake": 10, "inaccuracy": 5}
SHORT_MATE, OBVIOUS_MATE, LOSING, HOPELESS = 5, 2, -700, -1400
SERIOUS = ("blunder", "mistake")
# Stockfish's skill level and nodes a move, for each game in turn.
PLAYERS = [(0, 500), (3, 1000), (20, 5000), (0, 500), (6, 2000)]
LONGEST_GAME = 100


def chances(score: chess.engine.Score) -> float:
    centipawns = score.score(mate_score=20_000)
    return float(100 / (1 + 3 ** (-centipawns / 300)))


def verdict(best: chess.engine.Score, played: chess.engine.Score) -> str | None:
    """Both scores are for the mover, and count a mate from before the move."""
    loss = chances(best) - chances(played)
    if loss >= THRESHOLDS["inaccuracy"] and chances(played) < chances(best) / 3:
        loss += 5
    by_loss = next((name for name, least in THRESHOLDS.items() if loss >= least), None)
    best_mate, played_mate = best.mate() or 0, played.mate() or 0
    if best_mate < 0:
        return None
    if played_mate < 0 and best <= chess.engine.Cp(HOPELESS):
        return "inaccuracy" if -played_mate <= OBVIOUS_MATE else None
    if -SHORT_MATE <= played_mate < 0:
        return "mistake" if best <= chess.engine.Cp(LOSING) else "blunder"
    if 0 < best_mate <= SHORT_MATE and (played_mate <= 0 or best_mate == 1 < played_mate):
        return by_loss or "inaccuracy"
    return by_loss


def play_games(stockfish: chess.engine.SimpleEngine, moves: int) -> Iterator[chess.pgn.Game]:
    with (ROOT / "books/openings.pgn").open() as book:
        for skill, nodes in cycle(PLAYERS):
            opening = chess.pgn.read_game(book)
            if moves <= 0 or opening is None:
                return
            board = opening.end().board()
            while not board.is_game_over(claim_draw=True) and board.ply() < LONGEST_GAME:
                choice = stockfish.play(board, chess.engine.Limit(nodes=nodes), options={"Skill Level": skill})
                board.push(choice.move or chess.Move.null())
            moves -= board.ply()
            yield chess.pgn.Game.from_board(board)


def referee(stockfish: chess.engine.SimpleEngine, game: chess.pgn.Game, nodes: int) -> list[str | None]:
    """Each move's verdict, from a search of the position before it and one of the position after it."""
    board, verdicts = game.end().board(), []

    def search() -> tuple[chess.engine.Score, list[chess.Move]]:
        found = stockfish.analyse(board, chess.engine.Limit(nodes=nodes), game=game)
        return found["score"].relative, found.get("pv", [])

    reply = chess.engine.Cp(0) if board.is_repetition() else search()[0]
    while board.move_stack:
        move, mate = board.pop(), reply.mate()
        played = chess.engine.Mate(1 - mate) if mate is not None and mate <= 0 else -reply
        reply, line = search()
        verdicts.append(None if move == line[0] else verdict(reply, played))
    return verdicts[::-1]


def review(engine: str, games: str, *flags: str) -> list[dict[str, Any]]:
    command = [str(resolve(engine)), "analyse", "-", "--json", *flags]
    printed = subprocess.run(command, input=games, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in printed.splitlines()]


def share(description: str, cases: list[dict[str, Any]], among: list[dict[str, Any]]) -> float:
    """Prints the cases, and how large a share they are."""
    for row in cases:
        print(f"  {row['fen']}  {row['san']}: {row['verdict']}, loss {row['loss']}")
    fraction = len(cases) / len(among) if among else sys.exit(f"error: no {description} to count")
    print(f"{description}: {len(cases)} of {len(among)}, {fraction:.1%}")
    return fraction


def check_games(arguments: argparse.Namespace) -> bool:
    folder, nodes = arguments.cache, REFEREE_FACTOR * arguments.nodes
    folder.mkdir(parents=True, exist_ok=True)
    games = arguments.pgn or folder / f"games-{arguments.moves}.pgn"
    cache = folder / f"verdicts-{nodes}.json"
    known = json.loads(cache.read_text()) if cache.exists() else {}
    verdicts = []
    with chess.engine.SimpleEngine.popen_uci(str(require_program("stockfish")), timeout=None) as stockfish:
        if not arguments.pgn and not games.exists():
            games.write_text("".join(f"{game}\n\n" for game in play_games(stockfish, arguments.moves)))
        with games.open() as file:
            while game := chess.pgn.read_game(file):
                key = " ".join([game.board().fen(), *map(str, game.mainline_moves())])
                if key not in known:
                    known[key] = referee(stockfish, game, nodes)
                    cache.write_text(json.dumps(known))
                verdicts += known[key]
    rows = review(arguments.engine, games.read_text(), "--nodes", str(arguments.nodes))
    rows = [row | {"referee": theirs} for row, theirs in zip(rows, verdicts, strict=True)]
    theirs, ours = ([row for row in rows if row[judge] == "blunder"] for judge in ("referee", "verdict"))
    missed = share("Stockfish's blunders missed", [row for row in theirs if row["verdict"] not in SERIOUS], theirs)
    false = share("our blunders that it does not mark", [row for row in ours if not row["referee"]], ours)
    return missed <= 0.10 and false < 0.05


def harmless_move(material: str, tables: chess.syzygy.Tablebase, chooser: random.Random) -> chess.pgn.Game | None:
    """A random move in a random position with material such as KQvKR, if that move keeps the result."""
    board = random_position(material, chooser)
    if board.is_game_over():
        return None
    result = tables.probe_wdl(board)
    board.push(chooser.choice(list(board.legal_moves)))
    return chess.pgn.Game.from_board(board) if -tables.probe_wdl(board) == result else None


def check_endings(arguments: argparse.Namespace) -> bool:
    materials = sorted(path.stem for path in arguments.tables.glob("*.rtbw") if len(path.stem) <= len("KQvKR"))
    if not materials:
        sys.exit(f"error: {arguments.tables} has no tables of up to four men")
    chooser, games = random.Random(arguments.seed), list[str]()
    with chess.syzygy.open_tablebase(str(arguments.tables)) as tables:
        while len(games) < arguments.moves:
            if game := harmless_move(chooser.choice(materials), tables, chooser):
                games.append(str(game))
    rows = review(arguments.engine, "\n\n".join(games))
    marked = [row for row in rows if row["verdict"] in SERIOUS]
    return share("harmless moves called a mistake or a blunder", marked, rows) < 0.01


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default=".", help="default: the working tree")
    checks = parser.add_subparsers(required=True)
    games = checks.add_parser("games")
    games.add_argument("pgn", type=Path, nargs="?", help="default: Stockfish plays weak and strong games")
    games.add_argument("--moves", type=int, default=1500, help="how many it plays")
    games.add_argument("--nodes", type=int, default=10_000, help="ours, for each search")
    games.add_argument("--cache", type=Path, default=TARGET / "review", help="keeps its games and verdicts")
    games.set_defaults(check=check_games)
    endings = checks.add_parser("endings")
    endings.add_argument("tables", type=Path, help="a folder of Syzygy tables")
    endings.add_argument("--moves", type=int, default=1000)
    endings.add_argument("--seed", type=int, default=1)
    endings.set_defaults(check=check_endings)
    arguments = parser.parse_args()
    return int(not arguments.check(arguments))


if __name__ == "__main__":
    sys.exit(main())
