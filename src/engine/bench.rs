//! A fixed set of searches. On one thread its node count is a fingerprint of the search.

use std::time::Duration;

use super::Engine;
use crate::chess::Game;
use crate::notation::epd;
use crate::search::Limits;

pub const DEFAULT_DEPTH: u32 = 18;

/// Openings, middlegames and endings from the engine's own games.
const POSITIONS: &str = include_str!("bench.epd");

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub nodes: u64,
    pub elapsed: Duration,
}

impl Totals {
    pub fn nodes_per_second(&self) -> u64 {
        super::report::per_second(self.nodes, self.elapsed)
    }
}

pub fn games() -> Vec<Game> {
    let records = POSITIONS.lines().flat_map(epd::parse);
    records.map(|record| Game::new(record.position)).collect()
}

/// Searches from a clean start, but gives up once `must_stop` says so.
pub fn search(
    engine: &mut Engine,
    game: &Game,
    limits: Limits,
    must_stop: &mut dyn FnMut() -> bool,
) -> Option<Totals> {
    engine.new_game();
    let analysis = engine.search_unless(game, limits, must_stop)?.analysis;
    Some(Totals {
        nodes: analysis.nodes,
        elapsed: analysis.elapsed,
    })
}

/// The nodes of the whole bench.
#[cfg(feature = "internal")]
pub fn signature(engine: &mut Engine, depth: u32) -> u64 {
    let search = |game: &Game| search(engine, game, Limits::to_depth(depth), &mut || false);
    games().iter().flat_map(search).map(|it| it.nodes).sum()
}
