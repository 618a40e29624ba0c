import random
import struct

import chess.engine
import chess.polyglot
from engines import ROOT

import chess

POSITIONS = 10_000
# In each, a pawn stands beside one that has just moved two squares, but may not take it.
BARRED = ["8/8/8/KPp4r/8/8/8/7k w - c6 0 1", "4r2k/8/8/3pP3/8/8/8/4K3 w - d6 0 1"]


def boards(chooser):
    yield from map(chess.Board, BARRED)
    while True:
        board = chess.Board.from_chess960_pos(chooser.randrange(960)) if chooser.random() < 0.2 else chess.Board()
        while board.ply() < 120 and (moves := list(board.legal_moves)):
            yield board.copy(stack=False)
            board.push(chooser.choice(moves))


def encoded(board, move):
    move = board._to_chess960(move)
    return move.to_square | move.from_square << 6 | (move.promotion - 1 if move.promotion else 0) << 12


def our_moves(run, book, positions):
    script = "".join(f"setboard {board.fen(en_passant='fen')}\nbk\n" for board in positions)
    listings = run(text=f"xboard\nvariant fischerandom\nforce\noption BookFile={book}\n{script}").split("\n\n")[:-1]
    rows = ([row.split() for row in listing.splitlines() if "No book" not in row] for listing in listings)
    return [{move: int(weight) for move, weight in listing} for listing in rows]


def test_python_chess_finds_the_same_moves(run, tmp_path):
    chooser, positions, entries = random.Random(1), {}, []
    for board in boards(chooser):
        key, moves = chess.polyglot.zobrist_hash(board), list(board.legal_moves)
        if positions.setdefault(key, board) is board:
            wanted = {chooser.choice(moves)} | {move for move in moves if move.promotion or board.is_castling(move)}
            entries += [(key, encoded(board, move), chooser.randrange(9)) for move in wanted]
            entries.append((key, chess.A1 << 6 | chess.H7, 5))
        if len(positions) == POSITIONS:
            break
    book = tmp_path / "book.bin"
    book.write_bytes(b"".join(struct.pack(">QHHI", *entry, 0) for entry in sorted(entries)))

    with chess.polyglot.open_reader(book) as reader:
        theirs = [{board.san(it.move): it.weight for it in reader.find_all(board)} for board in positions.values()]
    names = [name for moves in theirs for name in moves]
    assert all(sum(kind in name for name in names) > 20 for kind in ("O-O", "O-O-O", "=N", "=Q"))
    assert our_moves(run, book, positions.values()) == theirs


def test_an_analysis_does_not_use_the_book(uci):
    board = chess.Board()
    board.push_san("e4")
    uci.configure({"OwnBook": True, "BookFile": str(ROOT / "tests/fixtures/book.bin")})
    assert uci.play(board, chess.engine.Limit(depth=9)).move.uci() == "a7a6"
    assert uci.analyse(board, chess.engine.Limit(depth=9))["depth"] == 9
