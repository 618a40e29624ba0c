"""perft --against. Run as a program, this file is an engine with the fault that its argument names.

With "script" after the fault, it is a script for perftree instead.
"""

import json
import shlex
import subprocess
import sys

import pytest

import chess


def moves_of(board, fault):
    moves = list(board.legal_moves)
    if fault == "castles through check" and board.turn and board.has_kingside_castling_rights(chess.WHITE):
        is_clear = not board.occupied & (chess.BB_F1 | chess.BB_G1)
        if is_clear and not board.is_check() and not board.is_attacked_by(chess.BLACK, chess.G1):
            moves = list({*moves, chess.Move.from_uci("e1g1")})
    if fault == "no en passant":
        moves = [move for move in moves if not board.is_en_passant(move)]
    if fault == "no knight promotion":
        moves = [move for move in moves if move.promotion != chess.KNIGHT]
    if fault == "promotes twice":
        moves += [move for move in moves if move.promotion == chess.QUEEN]
    return moves


def count_after(board, move, depth, fault):
    if depth == 0:
        return 1
    board.push(move)
    nodes = sum(count_after(board, reply, depth - 1, fault) for reply in moves_of(board, fault))
    board.pop()
    return nodes + (fault == "miscounts" and move.uci() == "e2e4")


def go(board, depth, fault, separator=": ", total="Nodes searched: "):
    if fault == "dies":
        sys.exit("out of cheese")
    while fault == "chatters":
        print("info string \x1b[31m")
    answers = {"hangs": "", "searches": "bestmove e2e4", "babbles": "e2e4: many", "cannot add": "Nodes searched: 7"}
    counts = [(move, count_after(board, move, depth - 1, fault)) for move in moves_of(board, fault)]
    lines = [f"{move}{separator}{nodes}" for move, nodes in counts] + ["", f"{total}{sum(n for _, n in counts)}"]
    print(answers.get(fault, "\n".join(lines)), flush=True)


def script(fault, depth, fen, moves=""):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_uci(move)
    go(board, int(depth), fault, " ", "")


def serve(fault):
    board, is_chess960 = chess.Board(), False
    for line in sys.stdin:
        match line.split():
            case ["uci" | "isready" as command]:
                print("uciok" if command == "uci" else "readyok", flush=True)
            case ["setoption", "name", "UCI_Chess960", "value", value]:
                is_chess960 = value == "true"
            case ["position", "fen", *words]:
                board = chess.Board(" ".join(words[:6]), chess960=is_chess960)
                for move in words[7:]:
                    board.push_uci(move)
            case ["go", "perft", depth]:
                go(board, int(depth), fault)


def against(program, fault, *flags, form="uci", suite=None):
    work = ["--suite", "-"] if suite else ["3"]
    command = [program, "perft", *work, "--against", shlex.join([sys.executable, __file__, fault, form]), *flags]
    return subprocess.run(command, input=suite, capture_output=True, text=True, check=False, timeout=120)


@pytest.mark.parametrize("form", ["uci", "script"])
@pytest.mark.parametrize(
    ("fault", "fen", "kind"),
    [
        ("castles through check", "4k3/r7/8/8/8/8/8/4K2R b K - 0 1", "illegal"),
        ("no en passant", "position3", "missing"),
        ("no knight promotion", "7k/8/P7/8/8/8/8/K7 w - - 0 1", "missing"),
        ("promotes twice", "7k/8/P7/8/8/8/8/K7 w - - 0 1", "repeated"),
    ],
)
def test_a_planted_fault_is_found(program, run, fault, fen, kind, form):
    result = against(program, fault, "--fen", fen, "--json", form=form)
    found = json.loads(result.stdout)["difference"]
    board = chess.Board(json.loads(run("perft", "0", "--fen", fen, "--json"))["fen"])
    for move in found["line"]:
        board.push_uci(move)
    assert result.returncode == 1 and found["line"] and board.fen() == found["fen"]
    ours, theirs = ([move.uci() for move in moves_of(board, name)] for name in ("none", fault))
    wrong = [move for move in {*ours, *theirs} if ours.count(move) != theirs.count(move)]
    assert len(wrong) == 1
    assert {key: found[key] for key in ("illegal", "missing", "repeated") if found[key]} == {kind: wrong}


def test_the_text_names_the_line_the_position_and_the_move(program):
    result = against(program, "no en passant", "--moves", "e4", "a6", "e5", "d5")
    position = "rnbqkbnr/1pp1pppp/p7/3pP3/8/8/PPPP1PPP/RNBQKBNR w KQkq d6 0 3"
    assert result.stdout.endswith(f"Line: e2e4 a7a6 e4e5 d7d5\nPosition: {position}\nMissing: e5d6\n")
    result = against(program, "miscounts")
    assert result.returncode == 1 and "Line: e2e4\n" in result.stdout and "unmake" in result.stdout
    result = against(program, "none")
    assert result.returncode == 0 and result.stdout.endswith("ours 8902, theirs 8902\nThe counts agree.\n")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("hangs", "did not answer"),
        ("chatters", "did not answer"),
        ("dies", "out of cheese"),
        ("searches", "does not know that command"),
        ("babbles", "'e2e4: many'"),
        ("cannot add", "add up to 0"),
    ],
)
def test_a_program_that_misbehaves_is_an_error(program, fault, cause):
    result = against(program, fault, "--timeout", "1" if cause == "did not answer" else "60")
    assert result.returncode == 2 and cause in result.stderr and "\x1b" not in result.stderr


@pytest.mark.parametrize(("fault", "cause"), [("dies", "out of cheese"), ("cannot add", "add up to 0")])
def test_a_script_that_misbehaves_is_an_error(program, fault, cause):
    result = against(program, fault, form="script")
    as_engine, as_script = result.stderr.split("As a perftree script")
    assert result.returncode == 2 and "before it answered 'uci'" in as_engine and cause in as_script


@pytest.mark.parametrize("form", ["uci", "script"])
def test_a_whole_suite_is_checked(program, form):
    suite = "startpos ;D2 400\n8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - ;D3 2812 ;D9 1\nstartpos ;D1 20\nstartpos ;D9 1"
    result = against(program, "no en passant", "--max-depth", "3", "--json", form=form, suite=suite)
    found = json.loads(result.stdout)
    assert (result.returncode, found["passed"], found["failed"], found["skipped"]) == (1, 2, 1, 1)
    [failure] = found["failures"]
    assert [failure[key] for key in ("line", "depth", "expected", "found")] == [2, 3, 2812, 2810]
    [missing] = failure["difference"]["missing"]
    assert chess.Board(failure["difference"]["fen"]).is_en_passant(chess.Move.from_uci(missing))
    text = against(program, "no en passant", "--max-depth", "3", form=form, suite=suite).stdout
    assert "\nline 2: " in text and f"\nMissing: {missing}\n" in text
    assert against(program, "none", "--max-depth", "3", form=form, suite=suite).returncode == 0
    result = against(program, "dies", form=form, suite="\nstartpos ;D1 20")
    assert result.returncode == 2 and "line 2: " in result.stderr


def test_a_suite_may_mix_chess960_with_chess(program):
    suite = "r5kr/8/8/8/8/8/8/RK5R w HAha - ;D2 462\n4k3/8/8/8/8/8/8/4K2R w K - ;D1 15"
    assert against(program, "none", suite=suite).stdout.endswith("2 passed, 0 failed\n")


if __name__ == "__main__":
    if sys.argv[2] == "script":
        script(sys.argv[1], *sys.argv[3:])
    else:
        serve(sys.argv[1])
