#!/usr/bin/env python3
"""Measures many small changes to the search at once.

A switch is two values of a parameter of the `tune` build. For each pair of games, a coin gives one
player either value, and its opponent the other. A regression then gives every switch's Elo.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from pathlib import Path
from threading import Event, Semaphore

from engines import SUFFIX, build_working_tree, require_program
from match import ADJUDICATION, RUNNERS, find_runner, most_threads
from switches import Pair, ScreenError, Setup, fit, header_line, pair_line, read_results, read_switches, read_text

# A game that is all but decided says little more about its players. On a clock, though, ending it
# early would reward the player who keeps no time for later.
EARLY_ADJUDICATION = "-resign movecount=3 score=300 twosided=true -draw movenumber=24 movecount=6 score=12"
FINISHED = re.compile(r"Finished game \d+ \((\w+) vs \w+\): (\S+) \{(.*)\}")
FAIR_ENDING = re.compile(
    r"(White|Black) (mates|wins by adjudication)"
    r"|Draw by (adjudication|3-fold repetition|fifty moves rule|stalemate|insufficient mating material)"
)
WHITES_SCORE = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}
FAULTS_IN_A_ROW = 10
SECONDS_BETWEEN_REPORTS = 10


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    play = commands.add_parser("play", help="play games, or carry on with them, and then report")
    play.add_argument("switches", type=Path, help="a file with NAME FIRST SECOND on each line")
    play.add_argument("results", type=Path, help="each pair of games is added to this file")
    play.add_argument("--book", type=Path, required=True, help="EPD openings, best unbalanced")
    play.add_argument("--games", type=int, default=40_000, help="in all; default: %(default)s")
    limit = play.add_mutually_exclusive_group()
    limit.add_argument("--tc", default="1+0.01", help="default: %(default)s")
    limit.add_argument("--nodes", type=int, help="a node limit instead of a clock")
    play.add_argument("--engine", help="a `tune` build; default: one of the working tree")
    play.add_argument("--option", action="append", default=[], metavar="NAME=VALUE", help="for both players")
    play.add_argument("--concurrency", type=int, help="default: as many games as fit the cores")
    play.add_argument("--runner", choices=RUNNERS, help="default: the first that is found")
    report = commands.add_parser("report", help="fit the results of one or more runs together")
    report.add_argument("results", type=Path, nargs="+")
    arguments = parser.parse_args()
    for name in ("games", "nodes", "concurrency"):
        if (value := getattr(arguments, name, None)) is not None and value < 1:
            parser.error(f"--{name} must be at least 1")
    return arguments


def read_setup(arguments: argparse.Namespace, engine: Path) -> Setup:
    """A runner passes over an option that the engine refuses, so all are checked here."""
    greeting = subprocess.run([engine], input="uci\nquit\n", capture_output=True, text=True, check=False).stdout
    names = re.findall(r"^option name (.+?) type ", greeting, re.MULTILINE)
    spins = re.findall(r"^option name (.+?) type spin default \S+ min (\S+) max (\S+)", greeting, re.MULTILINE)
    ranges = {name: range(int(low), int(high) + 1) for name, low, high in spins}
    switches = read_switches(arguments.switches, ranges)
    for option in arguments.option:
        name, equals, value = option.partition("=")
        is_in_range = name not in ranges or re.fullmatch(r"-?\d+", value) and int(value) in ranges[name]
        if not equals or name not in names or not is_in_range:
            raise ScreenError(f"the engine does not take the option {option}")
        if any(switch.name == name for switch in switches):
            raise ScreenError(f"{name} is both an option and a switch")
    limit = f"tc=inf nodes={arguments.nodes}" if arguments.nodes else f"tc={arguments.tc}"
    return Setup(switches, limit, tuple(sorted(arguments.option)))


def pair_command(runner: Path, engine: Path, setup: Setup, coins: str, book: Path) -> list[str]:
    command = [str(runner)]
    for name, side in (("player", "1"), ("opponent", "0")):
        command += ["-engine", f"name={name}", f"cmd={engine}"]
        for switch, coin in zip(setup.switches, coins, strict=True):
            command.append(f"option.{switch.name}={switch.second if coin == side else switch.first}")
    command += ["-each", "proto=uci", *setup.limit.split(), *(f"option.{option}" for option in setup.options)]
    command += (EARLY_ADJUDICATION if "nodes=" in setup.limit else ADJUDICATION).split()
    return [*command, "-openings", f"file={book}", "format=epd", "-games", "2", "-repeat", "-rounds", "1"]


def read_games(output: Iterator[str]) -> tuple[float, str | None]:
    """The player's score in a pair, and what went wrong, from a runner's lines up to the second result."""
    scores, fault, last = [], None, ""
    for line in output:
        last = line.strip() or last
        if found := FINISHED.search(line):
            white, result, reason = found.groups()
            score = WHITES_SCORE.get(result, 0.5)
            scores.append(score if white == "player" else 1 - score)
            fault = fault if FAIR_ENDING.fullmatch(reason) else reason
            if len(scores) == 2:
                return sum(scores) / 2, fault
    return 0.5, fault or f"the runner stopped early: {last}"


def play_pair(runner: Path, engine: Path, setup: Setup, opening: str, cores: Semaphore, stopped: Event) -> Pair:
    coins = "".join(random.choice("01") for _ in setup.switches)
    with tempfile.TemporaryDirectory() as folder:
        book = Path(folder) / "opening.epd"
        book.write_text(opening + "\n")
        command = pair_command(runner, engine, setup, coins, book)
        # fastchess lingers for up to a second after its last game, and needs no core for that.
        with cores:
            if stopped.is_set():
                raise CancelledError
            process = subprocess.Popen(
                command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
            )
            score, fault = read_games(process.stdout or iter(()))
        process.communicate()
    return Pair(uuid.uuid4().hex, coins, score, fault)


def pairs_so_far(results: Path, setup: Setup) -> int:
    if not results.exists() or results.stat().st_size == 0:
        results.write_text(header_line(setup))
    earlier, pairs = read_results(results)
    if earlier != setup:
        raise ScreenError(f"{results} has other switches, limits or options. Name a new file, and report on both")
    return sum(not pair.fault for pair in pairs)


def play(arguments: argparse.Namespace, folder: Path) -> None:
    runner = find_runner(arguments.runner)
    openings = [line for line in read_text(arguments.book).splitlines() if line.strip()]
    if not openings:
        raise ScreenError(f"{arguments.book} has no openings")
    original = require_program(arguments.engine) if arguments.engine else build_working_tree("tune")
    # A rebuild during the screen must not change the players.
    engine = Path(shutil.copy(original, folder / f"engine{SUFFIX}"))
    setup = read_setup(arguments, engine)
    done, wanted = pairs_so_far(arguments.results, setup), (arguments.games + 1) // 2
    concurrency = arguments.concurrency or max(1, (os.cpu_count() or 1) // most_threads(arguments.option))

    cores, stopped, pool = Semaphore(concurrency), Event(), ThreadPoolExecutor(3 * concurrency)
    chosen = random.choices(openings, k=max(0, wanted - done))
    jobs = [pool.submit(play_pair, runner, engine, setup, opening, cores, stopped) for opening in chosen]
    started, reported, faults = time.monotonic(), 0.0, 0
    try:
        for count, job in enumerate(as_completed(jobs), 1):
            pair, elapsed = job.result(), time.monotonic() - started
            with arguments.results.open("a") as results:
                results.write(pair_line(pair))
            faults = faults + 1 if pair.fault else 0
            if pair.fault:
                print(f"A pair is left out: {pair.fault}", file=sys.stderr)
            if faults == FAULTS_IN_A_ROW:
                raise ScreenError(f"{faults} pairs in a row ended in a fault")
            if elapsed >= reported + SECONDS_BETWEEN_REPORTS:
                minutes, reported = elapsed / count * (len(jobs) - count) / 60, elapsed
                print(f"{2 * (done + count)} of {2 * wanted} games, {minutes:.0f} minutes left", file=sys.stderr)
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


def report(paths: list[Path]) -> None:
    runs = [read_results(path) for path in paths]
    for path, (setup, pairs) in zip(paths, runs, strict=True):
        print(f"{path}: {2 * len(pairs)} games, {' '.join([setup.limit, *setup.options])}")
        for fault, count in Counter(pair.fault for pair in pairs if pair.fault).most_common():
            print(f"  Pairs left out, {count}: {fault}")
    effects = sorted(fit(runs), key=lambda effect: -effect.elo)
    width = max(len(effect.switch.name) for effect in effects)
    print(f"{'':{width}}   First  Second     Elo  Margin   Games")
    for it in effects:
        values = f"{it.switch.name:{width}} {it.switch.first:7} {it.switch.second:7}"
        print(f"{values} {it.elo:+7.1f} {it.margin:7.1f} {2 * it.pairs:7}")


def main() -> int | str:
    arguments = parse_arguments()
    try:
        if arguments.command == "play":
            with tempfile.TemporaryDirectory() as folder:
                play(arguments, Path(folder))
        report([arguments.results] if arguments.command == "play" else arguments.results)
    except (ScreenError, OSError) as error:
        return f"error: {error}"
    except KeyboardInterrupt:
        print("Stopped. The same command carries on.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
