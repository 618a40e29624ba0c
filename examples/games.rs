//! Turns the games of a PGN file into a suite of their last positions, in EPD:
//! `cargo run --example games -- [FILE]`.

use std::error::Error;
use std::fs::File;

use cavalcade::{Engine, EpdRecord, PgnReader};

const OPENINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/books/openings.pgn");

fn main() -> Result<(), Box<dyn Error>> {
    let file = File::open(std::env::args_os().nth(1).unwrap_or(OPENINGS.into()))?;
    let engine = Engine::new()?;
    for (game, number) in PgnReader::new(file).zip(1..) {
        let position = game?.position();
        let (men, score) = (position.occupied().len(), engine.evaluate(&position));
        let mut record = EpdRecord::new(position);
        record.set_id(&format!("game {number}: {men} men, {score}"));
        println!("{record}");
    }
    Ok(())
}
