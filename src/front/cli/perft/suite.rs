//! `perft --suite`.

use std::path::Path;
use std::time::Instant;

use serde::Serialize;

use super::progress::watched;
use super::tally::per_second;
use super::{Arguments, Conditions};
use crate::front::cli::Outcome;
use crate::front::cli::shared::{emit, emit_json, open};
use crate::front::log::warn;
use crate::notation::epd;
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
    #[serde(flatten)]
    mismatch: Option<Mismatch>,
}

#[derive(Serialize)]
struct Mismatch {
    fen: String,
    depth: u32,
    expected: u128,
    found: u128,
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
    let (records, started) = (epd::records(open(path)?), Instant::now());
    if !as_json {
        emit!("{}", flags.conditions(perft))?;
    }
    let mut results = Results::default();
    for record in records {
        let (line, record) = record?;
        let earlier = results.failures.len();
        let checked =
            record.and_then(|record| check(perft, &record, line, max_depth, &mut results));
        match checked {
            Err(error) => results.failures.push(Failure {
                line,
                error,
                mismatch: None,
            }),
            Ok(false) => results.skipped += 1,
            Ok(true) => results.passed += usize::from(results.failures.len() == earlier),
        }
        results.failed += usize::from(results.failures.len() > earlier);
        if !as_json {
            let mut failures = results.failures.drain(..);
            failures.try_for_each(|failure| emit!("line {line}: {}", failure.error))?;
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
        warn("nothing was checked: raise --max-depth");
    }
    Ok(passed > 0 && failed == 0)
}

/// Adds the nodes and each wrong count to `results`. False if every count was too deep to check.
fn check(
    perft: &Perft,
    record: &Record,
    line: usize,
    max_depth: u32,
    results: &mut Results,
) -> Result<bool, String> {
    if let Some(repair) = &record.repair {
        warn(format_args!("line {line}: {repair}"));
    }
    if record.perft_counts.is_empty() {
        return Err("there is no count to check, such as ';D1 20'".into());
    }
    let counts = || (record.perft_counts.iter()).filter(|&&(depth, _)| depth <= max_depth);
    for &(depth, expected) in counts() {
        let found = watched(|progress| perft.count(&record.position, depth, progress))
            .map_err(|cause| cause.to_string())?
            .total;
        results.nodes = results.nodes.saturating_add(found);
        if found != expected {
            let fen = fen::write(&record.position);
            results.failures.push(Failure {
                line,
                error: format!("{fen}: depth {depth} gives {found}, expected {expected}"),
                mismatch: Some(Mismatch {
                    fen,
                    depth,
                    expected,
                    found,
                }),
            });
        }
    }
    Ok(counts().next().is_some())
}
