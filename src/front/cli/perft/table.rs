//! `perft --table` and `perft --unique`, whose results are rows of counts.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::Serialize;

use super::progress::watched;
use super::tally::{Named, title};
use super::{Arguments, Conditions};
use crate::chess::Position;
use crate::front::cli::Outcome;
use crate::front::cli::shared::{emit, emit_json};
use crate::notation::fen;
use crate::perft::{Perft, PerftError};

type Columns = Vec<(&'static str, u128)>;

/// A row has the keys that a count of its depth alone would have.
#[derive(Clone, Serialize)]
struct Row {
    depth: u32,
    #[serde(flatten)]
    count: BTreeMap<&'static str, u128>,
    #[serde(skip_serializing_if = "Named::is_empty")]
    stats: Named,
}

#[derive(Serialize)]
struct TableJson {
    #[serde(flatten)]
    conditions: Conditions,
    fen: String,
    seconds: f64,
    #[serde(flatten)]
    last: Option<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<Vec<Row>>,
}

pub fn run(perft: &Perft, position: &Position, depth: u32, flags: &Arguments) -> Outcome {
    let (started, mut rows) = (Instant::now(), Vec::new());
    let first = if flags.table { depth.min(1) } else { depth };
    // Rows are printed as they come, so their width is a guess at the last one's.
    let digits = (2 + 3 * depth as usize / 2).min(39);
    let cell = |name: &str, text: String| format!("{text:>0$}", 2 + name.len().max(digits));
    if !flags.json {
        emit!("{}", flags.conditions(perft))?;
    }
    for depth in first..=depth {
        let columns = count(perft, position, depth, flags)?;
        if flags.json {
            let stats = columns[1..].iter();
            rows.push(Row {
                depth,
                count: [columns[0]].into(),
                stats: stats.map(|&(name, count)| (name.into(), count)).collect(),
            });
        } else if flags.table {
            if depth == first {
                let titles = columns.iter().map(|(name, _)| cell(name, title(name)));
                emit!("Depth{}", titles.collect::<String>())?;
            }
            let cells = (columns.iter()).map(|(name, count)| cell(name, count.to_string()));
            emit!("{depth:5}{}", cells.collect::<String>())?;
        } else {
            emit!("Unique positions: {}", columns[0].1)?;
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    if flags.json {
        emit_json(&TableJson {
            conditions: flags.conditions(perft),
            fen: fen::write(position),
            seconds,
            last: rows.last().cloned(),
            table: flags.table.then_some(rows),
        })?;
    } else {
        emit!("Time: {seconds:.3} s")?;
    }
    Ok(true)
}

fn count(
    perft: &Perft,
    position: &Position,
    depth: u32,
    flags: &Arguments,
) -> Result<Columns, PerftError> {
    watched(|progress| {
        Ok(if flags.unique {
            vec![(
                "unique",
                perft.unique(position, depth, flags.hash, progress)?,
            )]
        } else if flags.stats {
            let counts = perft.statistics(position, depth, progress)?;
            counts.total.columns().into()
        } else {
            vec![("nodes", perft.count(position, depth, progress)?.total)]
        })
    })
}
