//! Bulk perft on cozy-chess, the yardstick of `tools/compare.py`: `cozy-perft DEPTH --fen FEN`.

use std::error::Error;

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

fn main() -> Result<(), Box<dyn Error>> {
    let [_, depth, _, fen] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: cozy-perft DEPTH --fen FEN".into());
    };
    let board = fen.parse().map_err(|cause| format!("bad FEN: {cause}"))?;
    println!(
        "Nodes searched: {}",
        perft(&board, depth.parse::<std::num::NonZero<u32>>()?.get())
    );
    Ok(())
}
