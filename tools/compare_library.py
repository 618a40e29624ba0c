#!/usr/bin/env python3
"""Measures the public API on one thread: its Perft beside the perft command, and a plain loop that
generates and makes every move beside the same loop on cozy-chess, built natively with PEXT."""

import argparse
from functools import partial
from statistics import median

from compare import perft_cases, perft_peer, program_perft, take_turn
from engines import SUFFIX, TARGET, build_working_tree, cargo


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9, choices=range(1, 100), metavar="N")
    rounds = parser.parse_args().rounds

    command = [str(build_working_tree()), "perft"]
    cargo("build", "--release", "--quiet", "--example", "library-perft")
    perft_peer("cozy-chess")
    library = str(TARGET / "release/examples" / f"library-perft{SUFFIX}")
    cozy = str(TARGET / "native/release/examples" / f"cozy-perft{SUFFIX}")
    report(command, library, cozy, rounds)


def report(command: list[str], library: str, cozy: str, rounds: int) -> None:
    # Making every move is slower by about a ply.
    contests = [
        ({"Perft": [library], "the command": command}, perft_cases(is_shallow=False)),
        (
            {"The plain loop": [library, "--loop"], "cozy-chess's": [cozy, "--loop"]},
            perft_cases(is_shallow=True),
        ),
    ]
    for programs, sizes in contests:
        print("Mnps:", ", ".join(programs))
        players = {name: partial(program_perft, program) for name, program in programs.items()}
        turns = [take_turn({**players}, sizes, exact=True) for _ in range(rounds)]
        ours, theirs = programs
        print(f"{ours} is {median(turn[ours] / turn[theirs] for turn in turns):.2f} times {theirs}")


if __name__ == "__main__":
    main()
