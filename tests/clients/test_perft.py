"""perft --against. Run as a program, this file is an engine with the fault that its argument names."""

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


def go(board, depth, fault):
    if fault == "dies":
        sys.exit("out of cheese")
    while fault == "chatters":
        print("info string \x1b[31m")
    answers = {"hangs": "", "searches": "bestmove e2e4", "babbles": "e2e4: many", "cannot add": "Nodes searched: 7"}
    counts = [(move, count_after(board, move, depth - 1, fault)) for move in moves_of(board, fault)]
    lines = [f"{move}: {nodes}" for move, nodes in counts] + ["", f"Nodes searched: {sum(n for _, n in counts)}"]
    print(answers.get(fault, "\n".join(lines)), flush=True)


def serve(fault):
    board = chess.Board()
    for line in sys.stdin:
        match line.split():
            case ["uci" | "isready" as command]:
                print("uciok" if command == "uci" else "readyok", flush=True)
            case ["position", "fen", *words]:
                board = chess.Board(" ".join(words[:6]))
                for move in words[7:]:
                    board.push_uci(move)
            case ["go", "perft", depth]:
                go(board, int(depth), fault)


def against(program, fault, *flags):
    command = [program, "perft", "3", "--against", shlex.join([sys.executable, __file__, fault]), *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)


@pytest.mark.parametrize(
    ("fault", "fen", "kind"),
    [
        ("castles through check", "4k3/r7/8/8/8/8/8/4K2R b K - 0 1", "illegal"),
        ("no en passant", "position3", "missing"),
        ("no knight promotion", "7k/8/P7/8/8/8/8/K7 w - - 0 1", "missing"),
        ("promotes twice", "7k/8/P7/8/8/8/8/K7 w - - 0 1", "repeated"),
    ],
)
def test_a_planted_fault_is_found(program, run, fault, fen, kind):
    result = against(program, fault, "--fen", fen, "--json")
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


if __name__ == "__main__":
    serve(sys.argv[1])
