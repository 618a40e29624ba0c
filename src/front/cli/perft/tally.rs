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
    /// Each first move's statistics.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub divide_stats: Option<BTreeMap<String, Named>>,
    pub shard: Option<String>,
    /// The number of the way in which a shard was cut. Version 0.1.0 gave none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<u32>,
    /// Whether `--chess960` named the moves.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub chess960: bool,
}

impl Tally {
    pub fn print(&self, heading: &str) -> io::Result<()> {
        if let Some(divide) = &self.divide {
            for (mv, count) in divide {
                let stats = self.divide_stats.as_ref().and_then(|stats| stats.get(mv));
                let stats = in_order(stats).map(|(name, count)| format!(", {name} {count}"));
                let stats = stats.collect::<String>().to_lowercase();
                emit!("{mv}: {count}{stats}")?;
            }
            emit!("")?;
        }
        emit!("{heading}\nNodes searched: {}", self.nodes)?;
        in_order(self.stats.as_ref()).try_for_each(|(name, count)| emit!("{name}: {count}"))?;
        emit!("Time: {:.3} s", self.seconds)
    }
}

/// Statistics under their titles, in the order of the published tables.
fn in_order(stats: Option<&Named>) -> impl Iterator<Item = (String, u128)> {
    let columns = Statistics::default().columns().into_iter();
    columns.filter_map(move |(name, _)| Some((title(name), *stats?.get(name)?)))
}

pub fn title(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..].replace('_', " ")
}

/// Each move's result under its name.
pub fn named<T>(
    by_move: impl IntoIterator<Item = (Move, T)>,
    chess960: bool,
) -> BTreeMap<String, T> {
    by_move
        .into_iter()
        .map(|(mv, count)| (coordinate::write(mv, chess960), count))
        .collect()
}

pub fn per_second(nodes: u128, seconds: f64) -> u128 {
    (nodes as f64 / seconds.max(1e-9)) as u128
}
