//! `perft --suite`.

use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use super::Outcome;
use super::perft::{Conditions, watched};
use super::shared::{emit, read_records};
use crate::notation::epd::Record;
use crate::notation::fen;
use crate::perft::Perft;

pub fn run(
    perft: &Perft,
    path: &Path,
    max_depth: u32,
    conditions: Conditions,
    as_json: bool,
) -> Outcome {
    let (records, started) = (read_records(path)?, Instant::now());
    if !as_json {
        emit!("{}", conditions.text)?;
    }
    let (mut passed, mut skipped, mut nodes, mut failures) = (0, 0, 0u128, Vec::new());
    for record in records {
        let (number, record) = record?;
        match record.and_then(|record| check(perft, &record, max_depth)) {
            Ok(None) => skipped += 1,
            Ok(Some(counted)) => (passed, nodes) = (passed + 1, nodes.saturating_add(counted)),
            Err(cause) => {
                if !as_json {
                    emit!("line {number}: {cause}")?;
                }
                failures.push(json!({ "line": number, "error": cause }));
            }
        }
    }
    let (failed, seconds) = (failures.len(), started.elapsed().as_secs_f64());
    if passed + skipped + failed == 0 {
        return Err(format!("{} holds no positions", path.display()).into());
    } else if as_json {
        let mut report = conditions.json;
        let figures = [
            ("passed", json!(passed)),
            ("failed", json!(failed)),
            ("skipped", json!(skipped)),
            ("failures", json!(failures)),
            ("nodes", json!(nodes)),
            ("seconds", json!(seconds)),
        ];
        report.extend(figures.map(|(name, value)| (name.into(), value)));
        emit!("{}", Value::Object(report))?;
    } else {
        if skipped > 0 {
            emit!("{skipped} skipped: they have no count at depth {max_depth} or less")?;
        }
        emit!("{nodes} nodes in {seconds:.3} s\n{passed} passed, {failed} failed")?;
    }
    Ok(failed == 0)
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
