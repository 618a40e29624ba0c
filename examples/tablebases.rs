//! Looks up endings in Syzygy tables: `cargo run --example tablebases -- [FOLDER [FEN...]]`.

use std::error::Error;

use cavalcade::{Position, Tablebases};

/// The few small tables that come with the crate.
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/syzygy");

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let tables = Tablebases::open(arguments.next().unwrap_or(FOLDER.into()))?;
    let mut fens: Vec<_> = arguments.collect();
    if fens.is_empty() {
        fens.push("8/8/8/4k3/8/8/8/KBN5 w".into());
    }
    for fen in fens {
        let position: Position = fen.parse()?;
        match (tables.probe_wdl(&position), tables.probe_dtz(&position)) {
            (Ok(outcome), Ok(plies)) => println!("{fen}: {outcome:?}, distance {plies}"),
            (Ok(outcome), Err(cause)) => println!("{fen}: {outcome:?}, but {cause}"),
            (Err(cause), _) => println!("{fen}: {cause}"),
        }
    }
    for message in tables.take_messages() {
        println!("{message}");
    }
    Ok(())
}
