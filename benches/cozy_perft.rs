//! Bulk perft on cozy-chess, the yardstick of `tools/compare.py`: `cozy-perft DEPTH --fen FEN`.
//! With `--loop` first, a plain loop makes every move.

use std::error::Error;
use std::hint::black_box;

use cozy_chess::Board;

fn perft(board: &Board, depth: u32) -> u64 {
    let mut nodes = 0;
    board.generate_moves(|moves| {
        if depth == 1 {
            nodes += moves.len() as u64;
        } else {
            for mv in moves {
                let mut child = board.clone();
                child.play_unchecked(mv);
                nodes += perft(&child, depth - 1);
            }
        }
        false
    });
    nodes
}

fn make_every_move(board: &Board, depth: u32) -> u64 {
    let mut nodes = 0;
    board.generate_moves(|moves| {
        for mv in moves {
            let mut child = board.clone();
            child.play_unchecked(mv);
            let child = black_box(&child);
            nodes += if depth == 1 {
                1
            } else {
                make_every_move(child, depth - 1)
            };
        }
        false
    });
    nodes
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, flags @ .., depth, _, fen] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: cozy-perft [--loop] DEPTH --fen FEN".into());
    };
    let board = fen.parse().map_err(|cause| format!("bad FEN: {cause}"))?;
    let count = if flags == ["--loop"] {
        make_every_move
    } else {
        perft
    };
    println!(
        "Nodes searched: {}",
        count(&board, depth.parse::<std::num::NonZero<u32>>()?.get())
    );
    Ok(())
}
