import random

import chess.engine
import chess.pgn
import pytest

import chess

STARTS = [chess.Board(), chess.Board.from_chess960_pos(77)]
CLOCK = chess.engine.Limit(white_clock=0.6, black_clock=0.6, white_inc=0.01, black_inc=0.01)


def play_out(engine, board, limit, **settings):
    """python-chess raises on any illegal move."""
    board = board.copy()
    while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
        result = engine.play(board, limit, info=chess.engine.INFO_ALL, **settings)
        assert result.info["pv"][0] == result.move
        board.push(result.move)
    assert board.ply() > 10


@pytest.mark.parametrize("board", STARTS)
@pytest.mark.parametrize(("threads", "ponder"), [(1, False), (2, True)])
def test_uci_games(uci, board, threads, ponder):
    uci.configure({"Threads": threads, "UCI_ShowWDL": True})
    play_out(uci, board, CLOCK, ponder=ponder)


@pytest.mark.parametrize("board", STARTS)
def test_xboard_games(xboard, board):
    play_out(xboard, board, chess.engine.Limit(depth=5))


def test_xboard_analysis(xboard):
    info = xboard.analyse(chess.Board("r5k1/5ppp/8/8/8/8/4RPPP/4R1K1 w - - 0 1"), chess.engine.Limit(depth=8))
    assert info["score"].white() == chess.engine.Mate(2)
    assert [move.uci() for move in info["pv"]] == ["e2e8", "a8e8", "e1e8"]


def random_game(seed):
    chooser = random.Random(seed)
    board = chess.Board.from_chess960_pos(seed) if seed % 2 else chess.Board()
    while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
        moves = list(board.legal_moves)
        board.push(chooser.choice([move for move in moves if board.is_castling(move)] or moves))
    return board


@pytest.mark.parametrize("seed", range(6))
def test_algebraic_notation_agrees(run, seed):
    board = random_game(seed)
    while board.move_stack:
        board.pop()
        listed = run("show", "--fen", board.shredder_fen()).splitlines()[-1].split(": ")[1].split()
        assert listed == sorted(map(board.san, board.legal_moves))


@pytest.mark.parametrize("seed", range(6))
def test_a_saved_game_reads_back(run, seed, tmp_path):
    board, path = random_game(seed), tmp_path / "game.pgn"
    typed = "".join(f"{move}\n" for move in board.move_stack)
    run("play", "--black", "human", "--fen", board.root().shredder_fen(), text=f"{typed}save {path}\n")
    with path.open() as file:
        game = chess.pgn.read_game(file)
    assert not game.errors
    assert list(game.mainline_moves()) == board.move_stack
    assert game.headers["Result"] == board.result(claim_draw=True)


def test_xboard_options_can_all_be_set(xboard):
    xboard.configure({"SkillLevel": 0, "MoveOverhead": 30, "UseNNUE": False, "ClearHash": None})
    assert xboard.play(chess.Board(), chess.engine.Limit(depth=9), info=chess.engine.INFO_ALL).info["depth"] < 9


@pytest.mark.parametrize(("rank", "score"), [("5Q2", chess.engine.Cp(0)), ("6Q1", chess.engine.Mate(0))])
def test_xboard_analyses_a_finished_game(xboard, rank, score):
    board = chess.Board(f"7k/{rank}/6K1/8/8/8/8/8 b - - 0 1")
    assert xboard.analyse(board, chess.engine.Limit(depth=10))["score"].relative == score


def test_xboard_analyses_chosen_moves(xboard):
    move = chess.Move.from_uci("g1h3")
    assert xboard.analyse(chess.Board(), chess.engine.Limit(depth=5), root_moves=[move])["pv"][0] == move
