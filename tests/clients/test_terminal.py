"""The full-screen game on a pseudo-terminal: how it ends when nobody says so."""

import os
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

pty = pytest.importorskip("pty")
termios = pytest.importorskip("termios")

Seat = tuple["subprocess.Popen[bytes]", int]


def read_until(terminal: int, text: bytes) -> None:
    seen = b""
    while text not in seen:
        seen += os.read(terminal, 4096)


@pytest.fixture
def seat(program: str, tmp_path: Path) -> Iterator[Seat]:
    """A game of one move, with SIGHUP ignored, and the far end of its terminal."""
    terminal, line = pty.openpty()
    termios.tcsetwinsize(line, (24, 80))
    command = ["sh", "-c", "trap '' HUP; exec \"$0\" play --black human", program]
    with subprocess.Popen(command, stdin=line, stdout=line, stderr=line, cwd=tmp_path, start_new_session=True) as game:
        os.close(line)
        read_until(terminal, b"Quit")
        os.write(terminal, b"e4\r")
        read_until(terminal, b"1.")
        yield game, terminal
        game.kill()


def test_it_exits_and_keeps_the_game_when_the_terminal_closes(seat: Seat, tmp_path: Path) -> None:
    game, terminal = seat
    os.close(terminal)
    assert game.wait(timeout=300) == 0
    assert "1. e4 *" in (tmp_path / "interrupted.pgn").read_text()


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_a_signal_gives_the_terminal_back_and_keeps_the_game(seat: Seat, tmp_path: Path, name: str) -> None:
    game, terminal = seat
    game.send_signal(signal.Signals[name])
    read_until(terminal, b"Saved interrupted.pgn")
    assert termios.tcgetattr(terminal)[3] & termios.ECHO
    assert game.wait(timeout=300) == 0
    assert "1. e4 *" in (tmp_path / "interrupted.pgn").read_text()
    os.close(terminal)
