import random
import re
import signal
import subprocess
import sys
import time

import pytest
from engines import ROOT
from screen import read_games
from switches import ELO_PER_POINT, Pair, ScreenError, Setup, Switch, fit, read_results, read_switches

FIXTURE = ROOT / "tests/fixtures/screen-1.jsonl"
# Stands in for fastchess: the engine with the greater Hash wins, and a loser on Black may be flagged.
RUNNER = """
import sys
hashes = [int(word.split("=")[1]) for word in sys.argv if word.startswith("option.Hash=")]
first, second = ("1-0", "0-1") if hashes[0] > hashes[1] else ("0-1", "1-0")
ending = "Black loses on time" if "option.Threads=2" in sys.argv else "White mates"
print(f"Finished game 1 (player vs opponent): {first} {{{ending}}}")
print(f"Finished game 2 (opponent vs player): {second} {{Black mates}}")
"""


def made_up_run(effects, count, generator):
    setup, pairs = Setup(tuple(Switch(name, 0, 1) for name in effects), "tc=1", ()), []
    for _ in range(count):
        coins = [generator.choice("01") for _ in effects]
        lead = sum(elo if coin == "1" else -elo for elo, coin in zip(effects.values(), coins, strict=True))
        chance = 1 / (1 + 10 ** (-lead / 400))
        score = sum(generator.random() < chance for _ in range(4)) / 4
        pairs.append(Pair(str(generator.random()), "".join(coins), score))
    return setup, pairs


def test_planted_effects_are_found_within_their_margins():
    generator = random.Random(1)
    planted = {"good": 20, "small": 6, "bad": -12} | {f"idle{index}": 0 for index in range(97)}
    effects = {it.switch.name: it for it in fit([made_up_run(planted, 20_000, generator)])}
    for name in ("good", "small", "bad"):
        assert abs(effects[name].elo - planted[name]) < 1.5 * effects[name].margin < 4
    misses = sum(abs(it.elo - planted[name]) > it.margin for name, it in effects.items())
    assert 1 <= misses <= 11


def test_runs_with_other_switches_merge_and_a_pair_counts_once():
    generator = random.Random(2)
    one, other = made_up_run({"a": 30, "b": 0}, 3000, generator), made_up_run({"c": -30, "a": 30}, 3000, generator)
    a, b, c = fit([one, other, one])
    assert [it.pairs for it in (a, b, c)] == [6000, 3000, 3000]
    assert a.margin == pytest.approx(b.margin / 2**0.5, rel=0.02)
    assert [it.elo for it in (a, b, c)] == pytest.approx([30, 0, -30], abs=9)


def test_version_one_opens_and_its_fault_is_not_counted():
    setup, pairs = read_results(FIXTURE)
    assert setup == Setup((Switch("razoring_margin", 250, 450),), "tc=1+0.01", ("Hash=4",))
    (effect,) = fit([(setup, pairs)])
    assert (effect.pairs, effect.elo) == (2, pytest.approx(ELO_PER_POINT / 8))
    with pytest.raises(ScreenError, match="too few"):
        fit([(setup, pairs[:1])])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "version 1"),
        ('"0"', '"01"', "line 3"),
        ("0.75,", "0.75", "line 2"),
        ('"razoring_margin"', "null", "line 1"),
        ("razoring", "\\u001b", "line 1"),
    ],
)
def test_damaged_results_are_refused(tmp_path, old, new, cause):
    (tmp_path / "results").write_text(FIXTURE.read_text().replace(old, new, 1))
    with pytest.raises(ScreenError, match=cause):
        read_results(tmp_path / "results")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing", "no switches"),
        ("a 1", "line 1: expected"),
        ("a 1 2.5", "line 1: expected"),
        ("\nb 1 2", "line 2: the engine has no parameter b"),
        ("a 1 10", "from 0 to 9"),
        ("a 1 1", "the same"),
        ("a 1 2\na 3 4", "twice"),
    ],
)
def test_a_bad_list_is_refused(tmp_path, text, cause):
    (tmp_path / "list").write_text(text)
    with pytest.raises(ScreenError, match=cause):
        read_switches(tmp_path / "list", {"a": range(10)})


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("1/2-1/2 {Draw by 3-fold repetition}", (0.75, None)),
        ("0-1 {Black wins by adjudication}", (1.0, None)),
        ("1/2-1/2 {Draw by timeout}", (0.75, "Draw by timeout")),
        ("1-0 {Black disconnects}", (0.5, "Black disconnects")),
    ],
)
def test_only_a_fair_ending_counts(second, expected):
    lines = [
        "Finished game 1 (player vs opponent): 1-0 {White mates}",
        f"Finished game 2 (opponent vs player): {second}",
    ]
    assert read_games(iter(lines)) == expected
    assert "stopped early" in read_games(iter(lines[:1]))[1]


def test_a_screen_plays_carries_on_and_reports_faults(program, tmp_path):
    runner = tmp_path / "fastchess"
    runner.write_text(f"#!{sys.executable}{RUNNER}")
    runner.chmod(0o755)
    (tmp_path / "list").write_bytes(b"\xef\xbb\xbfHash 1 2 # saved on Windows\r\n")

    def screen(results, *more):
        command = [sys.executable, ROOT / "tools/screen.py", "play", "list", results, "--engine", program]
        command += ["--book", ROOT / "books/openings.epd", *more]
        variables = {"PATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=False)

    assert re.search(r"Hash +1 +2 +\+347\.4 +0\.0 +6", screen("results", "--games", "6").stdout)
    begun = (tmp_path / "results").read_text()
    assert "results: 10 games" in screen("results", "--games", "10").stdout
    assert (tmp_path / "results").read_text().startswith(begun)
    assert "other switches, limits or options" in screen("results", "--nodes", "5").stderr
    assert "does not take the option Threads=0" in screen("other", "--option", "Threads=0").stderr
    flagged = screen("other", "--option", "Threads=2")
    assert flagged.returncode and "left out: Black loses on time" in flagged.stderr


def test_an_interrupted_screen_starts_no_more_pairs(program, tmp_path):
    starts, runner = tmp_path / "starts", tmp_path / "fastchess"
    # The pair under way ends only when the screen has had a second to notice the interrupt.
    runner.write_text(
        f"#!/bin/sh\necho >> {starts}\nuntil [ -e {tmp_path}/interrupted ]; do sleep 0.1; done; sleep 1\n"
    )
    runner.chmod(0o755)
    (tmp_path / "list").write_text("Hash 1 2\n")
    command = [sys.executable, ROOT / "tools/screen.py", "play", "list", "results", "--engine", program]
    command += ["--book", ROOT / "books/openings.epd", "--concurrency", "1", "--games", "20"]
    variables = {"PATH": f"{tmp_path}:/usr/bin:/bin", "PYTHONDONTWRITEBYTECODE": "1"}

    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, cwd=tmp_path, env=variables, preexec_fn=heed_interrupts) as screen:
        while not starts.exists():
            assert screen.poll() is None
            time.sleep(0.1)
        time.sleep(0.5)
        screen.send_signal(signal.SIGINT)
        (tmp_path / "interrupted").touch()
    assert (screen.returncode, starts.read_text()) == (130, "\n")
