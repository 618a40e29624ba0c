//! A fixed set of searches. On one thread its node count is a fingerprint of the search.

use crate::chess::Game;
use crate::notation::epd;

pub const DEFAULT_DEPTH: u32 = 18;

/// Openings, middlegames and endings from the engine's own games.
const POSITIONS: &str = include_str!("bench.epd");

pub fn games() -> Vec<Game> {
    let records = POSITIONS.lines().flat_map(epd::parse);
    records.map(|record| Game::new(record.position)).collect()
}

/// The nodes of the whole bench.
#[cfg(feature = "internal")]
pub fn signature(engine: &mut super::Engine, depth: u32) -> u64 {
    let search = |game: &Game| {
        engine.new_game();
        engine.search(game, crate::search::Limits::to_depth(depth))
    };
    games().iter().map(search).map(|it| it.analysis.nodes).sum()
}
