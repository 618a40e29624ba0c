//! Perft through the public API, for `tools/compare_library.py`:
//! `library-perft [--loop] DEPTH --fen FEN`. With `--loop`, a plain loop makes every move.

use std::error::Error;
use std::hint::black_box;

use cavalcade::{IllegalMove, Perft, PerftMethod, Position};

fn make_every_move(position: &Position, depth: u32) -> Result<u64, IllegalMove> {
    let mut nodes = 0;
    for mv in position.legal_moves() {
        let mut child = *position;
        child.play(mv)?;
        let child = black_box(&child);
        nodes += if depth == 1 {
            1
        } else {
            make_every_move(child, depth - 1)?
        };
    }
    Ok(nodes)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, flags @ .., depth, _, fen] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: library-perft [--loop] DEPTH --fen FEN".into());
    };
    let (position, depth) = (fen.parse()?, depth.parse::<std::num::NonZero<u32>>()?.get());
    let nodes = if flags == ["--loop"] {
        make_every_move(&position, depth)?.into()
    } else {
        Perft::new(PerftMethod::Bulk, 1, 0)?.count(&position, depth)?
    };
    println!("Nodes searched: {nodes}");
    Ok(())
}
