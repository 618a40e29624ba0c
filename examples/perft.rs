//! Counts move sequences: with a plain loop, and then with `Perft` on every core.

use std::error::Error;

use cavalcade::{IllegalMove, Perft, PerftMethod, Position};

fn count(position: &Position, depth: u32) -> Result<u64, IllegalMove> {
    if depth == 0 {
        return Ok(1);
    }
    let mut total = 0;
    for mv in position.legal_moves() {
        total += count(&position.after(mv)?, depth - 1)?;
    }
    Ok(total)
}

fn main() -> Result<(), Box<dyn Error>> {
    let start = Position::start();
    println!("Depth 4, by a plain loop: {}", count(&start, 4)?);

    let (threads, hash_megabytes) = (std::thread::available_parallelism()?.get(), 16);
    let perft = Perft::new(PerftMethod::Reuse, threads, hash_megabytes)?;
    println!("Depth 5: {}", perft.count(&start, 5)?);
    for (mv, part) in perft.divide(&start, 5)? {
        println!("  {mv}: {part}");
    }
    let stats = perft.statistics(&start, 5)?;
    println!("{} are checks, and {} mate", stats.checks, stats.mates);
    Ok(())
}
