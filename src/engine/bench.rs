//! A fixed set of searches. On one thread its node count is a fingerprint of the search.

use std::time::Duration;

use super::{Analysis, Engine};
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

/// Searches each position from a clean start, and shows `observer` each result.
pub fn run(engine: &mut Engine, depth: u32, observer: impl FnMut(&Game, &Analysis)) -> Totals {
    run_unless(engine, depth, observer, &mut || false).unwrap_or_default()
}

/// As [`run`], but gives up once `must_stop` says so.
pub fn run_unless(
    engine: &mut Engine,
    depth: u32,
    mut observer: impl FnMut(&Game, &Analysis),
    must_stop: &mut dyn FnMut() -> bool,
) -> Option<Totals> {
    let mut totals = Totals::default();
    for record in POSITIONS.lines().flat_map(epd::parse) {
        let game = Game::new(record.position);
        engine.new_game();
        let analysis = engine
            .search_unless(&game, Limits::to_depth(depth), must_stop)?
            .analysis;
        totals.nodes += analysis.nodes;
        totals.elapsed += analysis.elapsed;
        observer(&game, &analysis);
    }
    Some(totals)
}
