use std::sync::Arc;
use std::time::Duration;

use super::line::Line;
use crate::eval::Network;
use crate::tablebase::Tablebases;

/// What a search takes from the engine's options.
#[derive(Clone)]
pub struct SearchConfig {
    pub threads: usize,
    /// Whether several threads advance in rounds.
    pub is_repeatable: bool,
    /// How many of the best moves get an exact score and a line.
    pub lines: usize,
    pub overhead: Duration,
    /// None for the classical evaluation.
    pub network: Option<Arc<Network>>,
    pub tablebases: Option<Arc<Tablebases>>,
    /// The most pieces with which the tablebases are consulted.
    pub probe_limit: u32,
    /// The least depth at which they are consulted with that many, unless those are built in.
    pub probe_depth: i32,
    /// Whether a tablebase win that the fifty-move rule spoils is a draw.
    pub has_fifty_move_rule: bool,
    pub resumption: Resumption,
    pub promise: Option<Promise>,
}

/// What is left of the mate that was announced with the last move.
#[derive(Clone)]
pub struct Promise {
    /// The side to move mates in at most this many.
    pub plies: usize,
    /// The rest of the line, if the reply was the expected one.
    pub line: Option<Line>,
}

/// Where a search carries on from the result that the table has for its root.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resumption {
    None,
    /// The result may come from another root or count, so its depth is searched again.
    AtLastDepth,
    AfterLastDepth,
}

impl Default for SearchConfig {
    fn default() -> Self {
        Self {
            threads: 1,
            is_repeatable: false,
            lines: 1,
            overhead: Duration::ZERO,
            network: Some(Network::embedded()),
            tablebases: None,
            probe_limit: 0,
            probe_depth: 1,
            has_fifty_move_rule: true,
            resumption: Resumption::None,
            promise: None,
        }
    }
}
