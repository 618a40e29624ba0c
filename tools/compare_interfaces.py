#!/usr/bin/env python3
"""Times each feature through the command line, UCI and the library, on a small and a large input.

It prints the table of docs/performance.md. A time is of a whole process on one thread, and is the median
over the turns. The UCI client sends "uci" and "isready" first, as a GUI does.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from compare import START, read_cases
from engines import ROOT, SUFFIX, TARGET, cargo, resolve

HANDSHAKE = "uci\nisready\n"
MATE_IN_SEVEN = "rn3rk1/pbppq1pp/1p2pb2/4N2Q/3PN3/3B4/PPP2PPP/R3K2R w KQ - 7 11"


@dataclass
class Case:
    feature: str
    size: str
    lines: list[str]
    """The input: FENs, or the moves of one game."""
    answer: str
    """What UCI and the library print once for each line."""
    arguments: str | None
    """For the command line, in which FILE holds the input."""
    uci: str | None
    """The commands for each line, which takes the place of the braces."""
    task: str
    """For benches/library_tasks.rs."""


def cases() -> list[Case]:
    openings = (ROOT / "books/openings.epd").read_text().splitlines()
    middlegame, position = read_cases("middlegames.epd")[:1], "position fen {}\n"

    def perft(depth: int) -> Case:
        uci = f"{position}go perft {depth}"
        return Case("Perft", f"Depth {depth}", [START], "Nodes searched", f"perft {depth}", uci, f"perft {depth}")

    def stats(depth: int) -> Case:
        command = f"perft {depth} --stats"
        return Case("Perft's statistics", f"Depth {depth}", [START], "Nodes searched", command, None, f"stats {depth}")

    def search(feature: str, size: str, fens: list[str], nodes: int) -> Case:
        command, uci = f"analyse FILE --jobs 1 --nodes {nodes}", f"ucinewgame\n{position}go nodes {nodes}"
        return Case(feature, size, fens, "bestmove", command, uci, f"nodes {nodes}")

    def mate(moves: int) -> Case:
        uci = f"{position}go mate {moves}"
        return Case("Ruling out a mate", f"In {moves}", [MATE_IN_SEVEN], "bestmove", None, uci, f"mate {moves}")

    def evaluation(fens: list[str]) -> Case:
        return Case("Evaluations", f"{len(fens):,}", fens, "Final evaluation", None, f"{position}eval", "eval 0")

    def replay(plies: int) -> Case:
        moves, uci = "g1f3 g8f6 f3g1 f6g8 " * (plies // 4), "position startpos moves {}\nd"
        return Case(
            "Replaying a game", f"{plies:,} plies", [moves], " w KQkq ", f"show --moves {moves}", uci, "replay 0"
        )

    return [
        *map(perft, (3, 6)),
        *map(stats, (3, 6)),
        *(search("One search", f"{nodes:,} nodes", middlegame, nodes) for nodes in (1000, 1_000_000)),
        *(search("Searches of 1,000 nodes", str(count), openings[:count], 1000) for count in (10, 500)),
        *map(mate, (1, 4)),
        *map(evaluation, (openings[:1], openings * 40)),
        *map(replay, (40, 4000)),
    ]


def milliseconds(command: list[str], text: str, answer: str, answers: int) -> float:
    started = time.perf_counter()
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    spent = time.perf_counter() - started
    if result.returncode or answer and result.stdout.count(answer) != answers:
        sys.exit(f"error: {' '.join(command[:4])} failed: {result.stderr or result.stdout[-500:]}")
    return 1000 * spent


def measure(case: Case, engine: str, library: str, file: Path, rounds: int) -> dict[str, float]:
    file.write_text("".join(f"{line}\n" for line in case.lines))
    runs = {"library": ([library, *case.task.split(), str(file)], "", case.answer)}
    if case.arguments:
        words = [str(file) if word == "FILE" else word for word in case.arguments.split()]
        runs["command"] = ([engine, *words], "", "")
    if case.uci:
        commands = "".join(case.uci.format(line) + "\n" for line in case.lines)
        runs["uci"] = ([engine], HANDSHAKE + commands, case.answer)
        if case.feature == "Perft":
            runs["bare uci"] = ([engine], commands, case.answer)
    turns = [{way: milliseconds(*run, len(case.lines)) for way, run in runs.items()} for _ in range(rounds)]
    return {way: median(turn[way] for turn in turns) for way in runs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--engine", default=".", help="default: the working tree")
    parser.add_argument("--library", metavar="PROGRAM", help="a build of benches/library_tasks.rs; default: a new one")
    parser.add_argument("--rounds", type=int, default=9, choices=range(1, 100), metavar="N", help="turns")
    arguments = parser.parse_args()

    engine = str(resolve(arguments.engine))
    if not arguments.library:
        cargo("build", "--release", "--quiet", "--example", "library-tasks")
    library = arguments.library or str(TARGET / "release/examples" / f"library-tasks{SUFFIX}")
    print("| Feature | Input | Command line | UCI | Library | Slowest to fastest |\n|---|---|---|---|---|---|")
    notes = []
    with tempfile.TemporaryDirectory() as folder:
        for case in cases():
            times = measure(case, engine, library, Path(folder) / "input.epd", arguments.rounds)
            if bare := times.pop("bare uci", None):
                ratios = (f"{spent / times['command']:.2f}" for spent in (times["uci"], bare))
                notes.append(
                    "{}: go perft takes {} times the command, or {} with no isready".format(case.size, *ratios)
                )
            cells = [f"{times[way]:.1f}" if way in times else "" for way in ("command", "uci", "library")]
            gap = f"{max(times.values()) / min(times.values()):.1f}"
            print("|", " | ".join([case.feature, case.size, *cells, gap]), "|", flush=True)
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
