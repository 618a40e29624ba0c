//! `perft --table` and `perft --unique`, whose results are rows of counts.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::{Value, json};

use super::Arguments;
use super::progress::watched;
use super::tally::title;
use crate::chess::Position;
use crate::front::cli::Outcome;
use crate::front::cli::shared::emit;
use crate::notation::fen;
use crate::perft::{Perft, PerftError};

type Columns = Vec<(&'static str, u128)>;

/// A row has the keys that a count of its depth alone would have.
fn row(depth: u32, columns: &Columns) -> Value {
    let ((name, count), stats) = (columns[0], &columns[1..]);
    let mut row = json!({ "depth": depth, name: count });
    if !stats.is_empty() {
        row["stats"] = json!(BTreeMap::from_iter(stats.iter().copied()));
    }
    row
}

pub fn run(perft: &Perft, position: &Position, depth: u32, flags: &Arguments) -> Outcome {
    let (started, mut rows) = (Instant::now(), Vec::new());
    let first = if flags.table { depth.min(1) } else { depth };
    // Rows are printed as they come, so their width is a guess at the last one's.
    let digits = (2 + 3 * depth as usize / 2).min(39);
    let cell = |name: &str, text: String| format!("{text:>0$}", 2 + name.len().max(digits));
    flags.show(flags.conditions(perft))?;
    for depth in first..=depth {
        let columns = count(perft, position, depth, flags)?;
        if flags.json {
            rows.push(row(depth, &columns));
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
        let mut result = rows.last().cloned().unwrap_or_default();
        (result["fen"], result["seconds"]) = (fen::write(position).into(), seconds.into());
        if flags.table {
            result["table"] = rows.into();
        }
        flags.emit_json(perft, result)?;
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
            let count = perft.unique(position, depth, flags.hash, progress)?;
            vec![("unique", count)]
        } else if flags.stats {
            let counts = perft.statistics(position, depth, progress)?;
            counts.total.columns().into()
        } else {
            vec![("nodes", perft.count(position, depth, progress)?.total)]
        })
    })
}
