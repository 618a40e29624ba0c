#!/usr/bin/env python3
"""Scores any UCI engine on EPD suites of best moves or mates, at fixed nodes. Needs python-chess.

"bm" and "am" name moves to find and to avoid. "bm #3", "bm #-3" and "dm 3" name the shortest mate:
any mate for the right side solves those, or with --go-mate only the shortest. A mate claim that is
too short, for the wrong side, or without its whole line is a fault, and fails the run.
"""

import argparse
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import chess.engine
from engines import resolve

import chess


@dataclass
class Problem:
    board: chess.Board
    best: list[chess.Move]
    avoid: list[chess.Move]
    mate: int | None


def read_problem(line: str) -> Problem:
    fields = line.split(maxsplit=4)
    board = chess.Board(" ".join(fields[:4]))
    operations = re.sub(r'"(\\.|[^"])*"', "", "".join(fields[4:]))

    def operand(opcode: str) -> str:
        found = re.search(rf"(?i:\b{opcode})\s+(.*?)(?=;|$|\s(?i:am|bm|dm|id)\b)", operations)
        return re.sub(r"\s+(?=[+=])|(?<==)\s+", "", found[1]).strip() if found else ""

    def moves(text: str) -> list[chess.Move]:
        return [board.parse_san(word.rstrip("!?")) for word in text.replace(",", " ").split()]

    best = operand("bm")
    if mate := best[1:] if best.startswith("#") else operand("dm"):
        return Problem(board, [], [], int(mate))
    if not best and not operand("am"):
        raise ValueError("it has no bm, am or dm")
    return Problem(board, moves(best), moves(operand("am")), None)


def read_suite(path: Path) -> list[Problem]:
    problems = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1):
        try:
            if line.strip(" \t\0") and not line.lstrip().startswith("#"):
                problems.append(read_problem(line))
        except ValueError as cause:
            sys.exit(f"error: {path}, line {number}: {cause}")
    return problems


def claimed_mate(info: chess.engine.InfoDict) -> int | None:
    is_exact = "score" in info and not {"lowerbound", "upperbound"} & set(info)
    return info["score"].relative.mate() if is_exact else None


def fault(problem: Problem, info: chess.engine.InfoDict) -> str | None:
    if not (mate := claimed_mate(info)):
        return None
    if problem.mate and mate / problem.mate < 1:
        return f"claims mate {mate}, but the shortest is {problem.mate}"
    line, end = info.get("pv", []), problem.board.copy()
    for move in line:
        end.push(move)
    is_whole = len(line) == (2 * mate - 1 if mate > 0 else -2 * mate) and end.is_checkmate()
    return None if is_whole else f"claims mate {mate} without its whole line"


def attempt(engine: chess.engine.SimpleEngine, problem: Problem, nodes: int, go_mate: bool) -> tuple[bool, set[str]]:
    """Whether the problem is solved, and the faults in what the engine claimed."""
    wanted = problem.mate if go_mate and problem.mate and problem.mate > 0 else None
    limit = chess.engine.Limit(nodes=nodes or None, mate=wanted)
    with engine.analysis(problem.board, limit, game=problem) as analysis:
        infos, move = list(analysis), analysis.wait().move
    faults = set(filter(None, (fault(problem, info) for info in infos)))
    if problem.mate is None:
        return move not in problem.avoid and (not problem.best or move in problem.best), faults
    mate = next((claimed_mate(info) for info in reversed(infos) if "score" in info), None) or 0
    return mate == wanted if wanted else mate * problem.mate > 0, faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path, metavar="SUITE")
    parser.add_argument("--engine", default=".", help="a program or a git revision; default: the working tree")
    parser.add_argument("--nodes", type=int, default=100_000, help="0 for no limit; default: %(default)s")
    parser.add_argument("--go-mate", action="store_true", help="ask for each mate by its length")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--list", action="store_true", help="name each position that is not solved")
    arguments = parser.parse_args()
    if missing := [path for path in arguments.suites if not path.is_file()]:
        parser.error(f"there is no suite {missing[0]}")
    suites = {path: read_suite(path) for path in arguments.suites}
    if empty := [path for path, problems in suites.items() if not problems]:
        parser.error(f"{empty[0]} holds no positions")
    all_mates = all((problem.mate or 0) > 0 for problems in suites.values() for problem in problems)
    if arguments.nodes < 0 or arguments.nodes == 0 and not (arguments.go_mate and all_mates):
        parser.error("--nodes must be positive, unless --go-mate ends every search")

    total_faults = 0
    with chess.engine.SimpleEngine.popen_uci(str(resolve(arguments.engine))) as engine:
        engine.configure({name: value for name, _, value in (text.partition("=") for text in arguments.option)})
        for path, problems in suites.items():
            solved = faulty = 0
            for problem in problems:
                is_solved, faults = attempt(engine, problem, arguments.nodes, arguments.go_mate)
                solved, faulty = solved + (is_solved and not faults), faulty + bool(faults)
                for cause in sorted(faults) or (["not solved"] if arguments.list and not is_solved else []):
                    print(f"{problem.board.epd()}: {cause}", flush=True)
            print(f"{path.name}: {solved} of {len(problems)} solved, {faulty} false or incomplete", flush=True)
            total_faults += faulty
    return int(total_faults > 0)


if __name__ == "__main__":
    sys.exit(main())
