"""A screen's switches, its file of results, and the regression that gives each switch's Elo."""

import json
import math
import re
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

MAGIC, VERSION = "cavalcade-screen", 1
# The slope of Elo in the expected score, between equals.
ELO_PER_POINT = 1600 / math.log(10)
SWITCH = re.compile(r"(\w+) (-?\d+) (-?\d+)", re.ASCII)


class ScreenError(Exception):
    """Bad input, with its cause."""


@dataclass(frozen=True)
class Switch:
    """Two values of one parameter. Its Elo is what the second gains over the first."""

    name: str
    first: int
    second: int

    def __post_init__(self) -> None:
        if not SWITCH.fullmatch(" ".join([self.name, repr(self.first), repr(self.second)])):
            raise ValueError(self)


@dataclass(frozen=True)
class Setup:
    """What all the pairs of one run have in common."""

    switches: tuple[Switch, ...]
    limit: str
    options: tuple[str, ...]


@dataclass(frozen=True)
class Pair:
    """Two games from one opening. The opponent had every switch the other way."""

    id: str
    coins: str
    """For each switch, 1 if the player had its second value, or else 0."""
    score: float
    """The player's share of the two games."""
    fault: str | None = None


@dataclass(frozen=True)
class Effect:
    switch: Switch
    elo: float
    margin: float
    pairs: int


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def read_switches(path: Path, ranges: dict[str, range]) -> tuple[Switch, ...]:
    """Each line is NAME FIRST SECOND. `ranges` are the values that the engine takes."""
    switches: dict[str, Switch] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not (text := line.partition("#")[0].strip()):
            continue
        place = f"{path}, line {number}"
        if not (found := SWITCH.fullmatch(" ".join(text.split()))):
            raise ScreenError(f"{place}: expected a name and two whole numbers, not {text!a}")
        switch = Switch(found[1], int(found[2]), int(found[3]))
        if (allowed := ranges.get(switch.name)) is None:
            raise ScreenError(f"{place}: the engine has no parameter {switch.name}. Was it built with `tune`?")
        if switch.first not in allowed or switch.second not in allowed:
            raise ScreenError(f"{place}: {switch.name} runs from {allowed[0]} to {allowed[-1]}")
        if switch.first == switch.second:
            raise ScreenError(f"{place}: the two values of {switch.name} are the same")
        if switch.name in switches:
            raise ScreenError(f"{place}: {switch.name} is listed twice")
        switches[switch.name] = switch
    if not switches:
        raise ScreenError(f"{path} lists no switches")
    return tuple(switches.values())


def header_line(setup: Setup) -> str:
    return json.dumps({"format": MAGIC, "version": VERSION} | asdict(setup)) + "\n"


def pair_line(pair: Pair) -> str:
    return json.dumps(asdict(pair)) + "\n"


def read_results(path: Path) -> tuple[Setup, list[Pair]]:
    lines = [(number, line) for number, line in enumerate(read_text(path).splitlines(), 1) if line.strip()]
    number = 1
    try:
        header = json.loads(lines[0][1])
        if (header["format"], header["version"]) != (MAGIC, VERSION):
            raise ScreenError(f"{path} is not a screen's results of version {VERSION}")
        setup = Setup(tuple(Switch(**it) for it in header["switches"]), header["limit"], tuple(header["options"]))
        pairs = []
        for number, line in lines[1:]:
            pair = Pair(**json.loads(line))
            if not re.fullmatch(f"[01]{{{len(setup.switches)}}}", pair.coins) or not 0 <= pair.score <= 1:
                raise ScreenError(f"{path}, line {number}: the pair does not fit this screen")
            pairs.append(pair)
    except (ValueError, TypeError, LookupError) as error:
        raise ScreenError(f"{path}, line {number}: this is not a line of a screen's results") from error
    return setup, pairs


def fit(runs: list[tuple[Setup, list[Pair]]]) -> list[Effect]:
    """Least squares, with 95% margins. A switch that a run lacks was the same for both its players."""
    switches = list(dict.fromkeys(switch for setup, _ in runs for switch in setup.switches))
    sound = {pair.id: (setup, pair) for setup, pairs in runs for pair in pairs if not pair.fault}
    columns = {setup: [switches.index(switch) for switch in setup.switches] for setup, _ in runs}
    signs = np.zeros((len(sound), len(switches)))
    for row, (setup, pair) in zip(signs, sound.values(), strict=True):
        row[columns[setup]] = [1 if coin == "1" else -1 for coin in pair.coins]
    if len(sound) <= len(switches) or np.linalg.matrix_rank(signs) < len(switches):
        raise ScreenError(f"{len(sound)} pairs are too few to tell {len(switches)} switches apart")

    leads = ELO_PER_POINT * (np.array([pair.score for _, pair in sound.values()]) - 0.5)
    inverse = np.linalg.inv(signs.T @ signs)
    elos = inverse @ signs.T @ leads
    variance = np.sum((leads - signs @ elos) ** 2) / (len(sound) - len(switches))
    margins = 1.96 * np.sqrt(variance * np.diag(inverse))
    counts = np.count_nonzero(signs, axis=0)
    return [
        Effect(switch, float(elo), float(margin), int(count))
        for switch, elo, margin, count in zip(switches, elos, margins, counts, strict=True)
    ]
