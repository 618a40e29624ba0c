#!/usr/bin/env python3
"""Plays an SPRT or a fixed match between two engines, through fastchess or cutechess-cli.

An engine is "." for the working tree, a program, or a git revision. Arguments after "--" go to
the match runner.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from engines import SUFFIX, build_working_tree, find_program, resolve

RUNNERS = ("fastchess", "cutechess-cli")
NO_RUNNER = """error: no match runner is on PATH. Get one of these:
  fastchess      https://github.com/Disservin/fastchess/releases
  cutechess-cli  https://github.com/cutechess/cutechess/releases"""
ADJUDICATION = "-resign movecount=4 score=600 twosided=true -draw movenumber=40 movecount=10 score=10"
SPRT_GAME_LIMIT = 100_000
GENERATED_OPENINGS = 2000


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("new", help="the engine under test")
    parser.add_argument("base", help="the engine to compare it with")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--games", type=int, help="play a fixed match instead of an SPRT")
    length.add_argument("--sprt", nargs=2, type=float, default=[0, 5], metavar=("ELO0", "ELO1"))
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--tc", default="4+0.04", help="default: %(default)s")
    limit.add_argument("--nodes", type=int, help="a node limit instead of a clock")
    parser.add_argument("--base-nodes", type=int, help="another node limit for the base engine")
    parser.add_argument("--book", type=Path, help="EPD openings; default: random level ones")
    for side in ("new", "base"):
        parser.add_argument(f"--{side}-option", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--hash", type=int, default=16, metavar="MB")
    parser.add_argument("--concurrency", type=int, help="default: as many games as fit the cores")
    parser.add_argument("--runner", choices=RUNNERS, help="default: the first that is found")
    parser.add_argument("--play-out", action="store_true", help="adjudicate no game")
    parser.add_argument("--pgn", type=Path, help="save the games here")
    arguments = parser.parse_args(words)
    if arguments.book and not arguments.book.is_file():
        parser.error(f"there is no book {arguments.book}")
    if arguments.base_nodes and not arguments.nodes:
        parser.error("--base-nodes needs --nodes")
    if arguments.games is not None and arguments.games < 1:
        parser.error("--games must be at least 1")
    for option in arguments.new_option + arguments.base_option:
        if "=" not in option:
            parser.error(f"an option is NAME=VALUE, not {option}")
    return arguments


def find_runner(name: str | None = None) -> Path:
    return next(filter(None, map(find_program, [name] if name else RUNNERS)), None) or sys.exit(NO_RUNNER)


def pgn_arguments(runner: Path, path: Path | None) -> list[str]:
    return ["-pgnout", ("file=" if runner.stem == "fastchess" else "") + str(path.absolute())] if path else []


def generate_book(path: Path, count: int) -> Path:
    command = [str(build_working_tree()), f"genfens {count} seed 1 book None"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    path.write_text(lines.replace("info string genfens ", ""))
    return path


def engine_arguments(role: str, name: str, options: list[str], folder: Path) -> list[str]:
    engine = resolve(name)
    if name == ".":  # A rebuild during the match must not change the player.
        engine = Path(shutil.copy(engine, folder / f"{role}{SUFFIX}"))
    return ["-engine", f"name={role}", f"cmd={engine}", *(f"option.{option}" for option in options)]


def most_threads(options: list[str]) -> int:
    pairs = (option.split("=", 1) for option in options)
    return max((int(value) for name, value in pairs if name == "Threads" and value.isdigit()), default=1)


def match_command(arguments: argparse.Namespace, runner: Path, folder: Path) -> list[str]:
    rounds = ((arguments.games or SPRT_GAME_LIMIT) + 1) // 2
    book = arguments.book or generate_book(folder / "book.epd", min(rounds, GENERATED_OPENINGS))
    threads = most_threads(arguments.new_option + arguments.base_option)
    concurrency = arguments.concurrency or max(1, (os.cpu_count() or 1) // threads)

    command = [str(runner)]
    for role, name, options, nodes in (
        ("new", arguments.new, arguments.new_option, arguments.nodes),
        ("base", arguments.base, arguments.base_option, arguments.base_nodes or arguments.nodes),
    ):
        command += engine_arguments(role, name, options, folder)
        command += ["tc=inf", f"nodes={nodes}"] if nodes else [f"tc={arguments.tc}"]
    command += ["-each", "proto=uci", f"option.Hash={arguments.hash}"]
    command += ["-openings", f"file={book}", "format=epd", "order=random"]
    command += f"-games 2 -rounds {rounds} -repeat -concurrency {concurrency} -ratinginterval 50".split()
    if not arguments.games:
        elo0, elo1 = arguments.sprt
        command += f"-sprt elo0={elo0} elo1={elo1} alpha=0.05 beta=0.05".split()
    if not arguments.play_out:
        command += ADJUDICATION.split()
    command += pgn_arguments(runner, arguments.pgn)
    if runner.stem == "fastchess":
        command += ["-config", f"outname={folder / 'state.json'}"]
    return command


def main() -> int:
    words = sys.argv[1:]
    cut = words.index("--") if "--" in words else len(words)
    arguments = parse_arguments(words[:cut])
    runner = find_runner(arguments.runner)
    with tempfile.TemporaryDirectory() as folder:
        command = match_command(arguments, runner, Path(folder)) + words[cut + 1 :]
        try:
            return subprocess.run(command, check=False).returncode
        except KeyboardInterrupt:
            return 130


if __name__ == "__main__":
    sys.exit(main())
