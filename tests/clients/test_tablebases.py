import os
import shutil
import subprocess
import sys

import chess.engine
import chess.syzygy
import pytest
from engines import ROOT

import chess

QUICK = chess.engine.Limit(depth=6)


def test_won_endings_are_won(program, tables):
    command = [sys.executable, ROOT / "tools/check_endings.py", tables, "--engine", program, "--games", "20"]
    assert subprocess.run(command, capture_output=True, text=True, check=False).stdout == "20 of 20 won\n"


@pytest.mark.parametrize("material", ["KQvK", "KRvK"])
def test_basic_endings_are_won_without_tables(program, tables, material):
    command = [sys.executable, ROOT / "tools/check_endings.py", tables, "--engine", program, "--games", "8"]
    command += ["--option", "SyzygyProbeLimit=0", "--material", material]
    assert subprocess.run(command, capture_output=True, text=True, check=False).stdout == "8 of 8 won\n"


def test_the_tree_is_probed_within_the_limit(uci, tables):
    board = chess.Board("8/8/8/3k4/r7/8/n7/R3K3 w - - 0 1")
    uci.configure({"SyzygyPath": str(tables), "Threads": 2})
    assert uci.analyse(board, QUICK)["tbhits"] > 0
    uci.configure({"SyzygyProbeLimit": 0})
    assert uci.analyse(board, QUICK)["tbhits"] == 0


def test_endings_are_scored_right(program, tables):
    command = [sys.executable, ROOT / "tools/check_endings.py", tables, "--engine", program, "--scores"]
    assert subprocess.run(command, capture_output=True, text=True, check=False).stdout == "100 of 100 scored right\n"


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
def test_a_lichess_bot_configuration_starts(request, tables, protocol):
    engine = request.getfixturevalue(protocol)
    options = {
        "uci": {"Move Overhead": 100, "Threads": 2, "Hash": 32, "SyzygyPath": str(tables), "UCI_ShowWDL": True},
        "xboard": {"cores": 2, "memory": 32, "egtpath syzygy": str(tables)},
    }
    engine.configure(options[protocol] | {"Syzygy50MoveRule": False, "SyzygyProbeDepth": 4})
    board = chess.Board("8/8/8/4k3/8/8/8/KBN5 w - - 80 99")
    played = engine.play(board, QUICK, info=chess.engine.INFO_SCORE)
    assert played.info["score"].white().score() == 19_872


@pytest.mark.parametrize(("clock", "score"), [(0, chess.engine.Mate(30)), (80, chess.engine.Cp(0))])
def test_the_fifty_move_count_is_respected(uci, tables, clock, score):
    uci.configure({"SyzygyPath": str(tables)})
    board = chess.Board(f"8/8/8/4k3/8/8/8/KBN5 w - - {clock} 99")
    assert uci.analyse(board, QUICK)["score"].white() == score


def test_odd_folders_and_bad_tables_get_messages(run, tables, tmp_path):
    first, second = tmp_path / "tables d'été", tmp_path / "more"
    for folder, pattern in ((first, "KQvK.*"), (second, "K[RP]vK.rtbw")):
        folder.mkdir()
        for table in tables.glob(pattern):
            shutil.copyfile(table, folder / table.name)
    os.truncate(second / "KPvK.rtbw", 1000)
    folders = os.pathsep.join(map(str, (first, tmp_path / "absent", second)))
    searches = "".join(f"position fen 8/8/8/4k3/8/8/{piece}7/K7 w\ngo depth 4\n" for piece in "QRP")
    text = run(text=f"setoption name SyzygyPath value {folders}\n{searches}setoption name SyzygyPath value\n{searches}")
    for part in ("absent", "KPvK.rtbw", "KRvK.rtbz", "of up to 3 men", "mate 15"):
        assert part in text
    assert text.count("bestmove") == 6


def test_a_cut_that_keeps_the_padding_is_noticed(run, tables, tmp_path):
    for table in tables.glob("*.rtb?"):
        shutil.copyfile(table, tmp_path / table.name)
    load = f"setoption name SyzygyPath value {tmp_path}\n"
    assert run(text=load).endswith("info string found 35 Syzygy tables of up to 4 men\n")
    for name in ("KRvKN.rtbw", "KQvKQ.rtbz"):
        os.truncate(tmp_path / name, (tmp_path / name).stat().st_size // 128 * 64 + 16)
    fens = ("8/8/8/4k3/8/5n2/R7/K7 w", "8/8/8/4k3/1q6/8/7Q/K7 b", "8/7P/8/4k3/1r6/8/8/K7 w")
    text = run(text=load + "".join(f"position fen {fen}\ngo depth 8\n" for fen in fens))
    assert "KRvKN.rtbw" in text and text.count("bestmove") == 3
