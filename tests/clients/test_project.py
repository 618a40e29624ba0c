import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import release
from engines import ROOT, TARGET

import chess


def output(*command, **settings):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **settings).stdout


def bench_nodes(program):
    return int(re.fullmatch(r"(\d+) nodes \d+ nps", output(program, "bench").splitlines()[-1])[1])


def test_the_latest_bench_trailer_is_true(program):
    message = output("git", "log", "-1", "--format=%B", "--grep=^Bench: ", cwd=ROOT)
    assert bench_nodes(program) == int(re.findall(r"^Bench: (\d+)$", message, re.MULTILINE)[-1])


@pytest.mark.parametrize(
    "example",
    [
        example
        for page in ("commands", "perft")
        for example in re.findall(r"```console\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    ],
)
def test_the_manuals_examples(program, example, tmp_path):
    """Each printed line must appear in order. Three dots stand for whatever varies."""
    shutil.copytree(ROOT / "perft-suites", tmp_path / "perft-suites")
    variables = os.environ | {"PATH": f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"}
    for step in re.split(r"^\$ ", example, flags=re.MULTILINE)[1:]:
        command, *expected = step.splitlines()
        printed = iter(output("bash", "-o", "pipefail", "-c", command, cwd=tmp_path, env=variables).splitlines())
        for line in expected:
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert line == "..." or any(re.fullmatch(pattern, found) for found in printed), f"{command}: {line}"


def test_the_openbench_contract(program, tmp_path):
    """One build, from a copy without git, with a network of its own and the parameters open."""
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".git", "target"))
    folder = source / "tools/openbench"
    shutil.copy(ROOT / "src/eval/network/shipped.nnue", folder / "net")
    shutil.copytree(TARGET / "release", source / "target/release", ignore=shutil.ignore_patterns("*cavalcade*"))
    (source / "src/eval/network/shipped.nnue").unlink()
    output("make", "-j", "EXE=candidate", "EVALFILE=net", "FEATURES=tune", cwd=folder)
    engine = folder / "candidate"
    assert bench_nodes(engine) == bench_nodes(program)

    book = ROOT / "benches/middlegames.epd"
    for path in ("None", book):
        lines = output(engine, f"genfens 4 seed 9 book {path}", "quit").splitlines()
        fens = [line.removeprefix("info string genfens ") for line in lines]
        assert len(fens) == 4 and all(len(fen.split()) == 6 and chess.Board(fen).is_valid() for fen in fens)

    greeting, rows = output(engine, "uci"), output(engine, "spsa").splitlines()
    assert len(rows) == (ROOT / "src/search/params.rs").read_text().count("..=") - 1
    for name, kind, value, low, high, step, rate in (row.split(", ") for row in rows):
        assert kind == "int" and float(step) > 0 and float(rate) > 0
        assert f"option name {name} type spin default {value} min {low} max {high}\n" in greeting
    changed = output(engine, "setoption name reduction_base value 0", "bench 8").split()[0]
    assert changed != output(engine, "bench 8").split()[0]

    (folder / "net").write_text("not a network")
    refused = subprocess.run(["make", "EVALFILE=net"], cwd=folder, capture_output=True, text=True, check=False)
    assert refused.returncode and "not a Cavalcade network" in refused.stderr


def test_a_tiny_generation_learns_and_resumes(tmp_path):
    command = [sys.executable, ROOT / "tools/generation.py", tmp_path, "1", "--positions", "90000", "--nodes", "50"]
    command += ["--no-engine", "--", "--width", "32", "--epochs", "4", "--batch", "256"]
    losses = list(map(float, re.findall(r"validation loss ([\d.]+)", output(*command))))
    assert len(losses) >= 2 and losses[-1] < losses[0] / 2
    assert (tmp_path / "generation-001.nnue").read_bytes().startswith(b"CAVNNUE")

    games = tmp_path / "generation-001.games"
    whole = games.read_bytes()
    games.write_bytes(whole[: len(whole) * 9 // 10])
    output(*command)
    assert games.read_bytes().startswith(whole[: len(whole) * 8 // 10])
    assert games.stat().st_size > len(whole) * 0.98


def test_a_release_has_every_licence():
    licences = {file.name for file in ROOT.glob("LICENSE*")}
    assert "LICENSE-CITYHASH" in licences and licences <= set(release.FILES)


def test_the_match_script_says_how_to_get_a_runner(tmp_path):
    command = [sys.executable, ROOT / "tools/match.py", ".", "HEAD"]
    result = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=False)
    assert result.returncode and "github.com/Disservin/fastchess" in result.stderr
