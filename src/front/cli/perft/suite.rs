//! `perft --suite`.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use serde::Serialize;

use super::progress::watched;
use super::tally::per_second;
use super::{Arguments, Conditions};
use crate::front::cli::Outcome;
use crate::front::cli::shared::{emit, emit_json, open, read_records};
use crate::notation::epd::Record;
use crate::notation::fen;
use crate::perft::Perft;

#[derive(Default, Serialize)]
struct Results {
    passed: usize,
    failed: usize,
    skipped: usize,
    failures: Vec<Failure>,
    nodes: u128,
    seconds: f64,
}

#[derive(Serialize)]
struct Failure {
    line: usize,
    error: String,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    conditions: Conditions,
    #[serde(flatten)]
    results: &'a Results,
    nps: u128,
    /// Always null: a suite is never split.
    shard: (),
}

pub fn run(perft: &Perft, path: &Path, flags: &Arguments) -> Outcome {
    let (max_depth, as_json) = (flags.max_depth.unwrap_or(u32::MAX), flags.json);
    let (records, started) = (read_records(open(path)?), Instant::now());
    if !as_json {
        emit!("{}", flags.conditions(perft))?;
    }
    let mut results = Results::default();
    for record in records {
        let (line, record) = record?;
        let checked = record.and_then(|record| check(perft, &record, max_depth));
        results.failed += usize::from(checked.is_err());
        match checked {
            Ok(None) => results.skipped += 1,
            Ok(Some(nodes)) => {
                results.passed += 1;
                results.nodes = results.nodes.saturating_add(nodes);
            }
            Err(error) if as_json => results.failures.push(Failure { line, error }),
            Err(error) => emit!("line {line}: {error}")?,
        }
    }
    results.seconds = started.elapsed().as_secs_f64();
    let Results {
        passed,
        failed,
        skipped,
        nodes,
        seconds,
        ..
    } = results;
    if passed + skipped + failed == 0 {
        return Err(format!("{} holds no positions", path.display()).into());
    } else if as_json {
        emit_json(&Report {
            conditions: flags.conditions(perft),
            nps: per_second(nodes, seconds),
            shard: (),
            results: &results,
        })?;
    } else {
        if skipped > 0 {
            emit!("{skipped} skipped: they have no count at depth {max_depth} or less")?;
        }
        emit!("{nodes} nodes in {seconds:.3} s\n{passed} passed, {failed} failed")?;
    }
    if passed + failed == 0 {
        writeln!(io::stderr(), "nothing was checked: raise --max-depth")?;
    }
    Ok(passed > 0 && failed == 0)
}

/// The nodes counted, or none if every count was too deep to check.
fn check(perft: &Perft, record: &Record, max_depth: u32) -> Result<Option<u128>, String> {
    if record.perft_counts.is_empty() {
        return Err("there is no count to check, such as ';D1 20'".into());
    }
    let (mut nodes, mut mismatches) = (None, Vec::new());
    for &(depth, expected) in record
        .perft_counts
        .iter()
        .filter(|&&(depth, _)| depth <= max_depth)
    {
        let found = watched(|progress| perft.count(&record.position, depth, progress))
            .map_err(|cause| cause.to_string())?
            .total;
        nodes = Some(found.saturating_add(nodes.unwrap_or(0)));
        if found != expected {
            mismatches.push(format!("depth {depth} gives {found}, expected {expected}"));
        }
    }
    if mismatches.is_empty() {
        Ok(nodes)
    } else {
        Err(format!(
            "{}: {}",
            fen::write(&record.position),
            mismatches.join("; ")
        ))
    }
}
