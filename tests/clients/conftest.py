"""Tests through python-chess, and of the tools. They run the programs in target/release."""

import subprocess
import sys
from pathlib import Path

import chess.engine
import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))

from engines import ROOT, SUFFIX, TARGET


@pytest.fixture(scope="session")
def program():
    return str(TARGET / "release" / f"cavalcade{SUFFIX}")


@pytest.fixture(scope="session")
def run(program):
    def output(*arguments, text=""):
        return subprocess.run([program, *arguments], input=text, capture_output=True, text=True, check=True).stdout

    return output


@pytest.fixture
def uci(program):
    with chess.engine.SimpleEngine.popen_uci(program, timeout=60) as engine:
        yield engine


@pytest.fixture
def xboard(program):
    with chess.engine.SimpleEngine.popen_xboard(program, timeout=60) as engine:
        yield engine


@pytest.fixture
def tables():
    return ROOT / "syzygy"
