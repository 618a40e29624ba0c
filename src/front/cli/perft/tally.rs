//! The result of a count, as text and as JSON.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use crate::chess::Move;
use crate::front::cli::shared::emit;
use crate::notation::coordinate;
use crate::perft::Statistics;

pub type Named = BTreeMap<String, u128>;

/// What was counted, and what came of it.
#[derive(Deserialize, Serialize)]
pub struct Tally {
    pub fen: String,
    pub depth: u32,
    pub nodes: u128,
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub divide: Option<Named>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stats: Option<Named>,
    pub shard: Option<String>,
}

impl Tally {
    pub fn print(&self, heading: &str) -> io::Result<()> {
        if let Some(divide) = &self.divide {
            divide
                .iter()
                .try_for_each(|(mv, count)| emit!("{mv}: {count}"))?;
            emit!("")?;
        }
        emit!("{heading}\nNodes searched: {}", self.nodes)?;
        for name in Statistics::NAMES {
            if let Some(count) = self.stats.as_ref().and_then(|stats| stats.get(name)) {
                emit!(
                    "{}{}: {count}",
                    name[..1].to_uppercase(),
                    name[1..].replace('_', " ")
                )?;
            }
        }
        emit!("Time: {:.3} s", self.seconds)
    }
}

/// Each move's count under its name.
pub fn named(by_move: impl IntoIterator<Item = (Move, u128)>, chess960: bool) -> Named {
    by_move
        .into_iter()
        .map(|(mv, count)| (coordinate::write(mv, chess960), count))
        .collect()
}

/// A FEN without its counters, which no count depends on.
pub fn without_counters(fen: &str) -> String {
    fen.split_whitespace().take(4).collect::<Vec<_>>().join(" ")
}

pub fn per_second(nodes: u128, seconds: f64) -> u128 {
    (nodes as f64 / seconds.max(1e-9)) as u128
}
