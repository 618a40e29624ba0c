//! `perft --suite`.

use std::io::{self, BufRead};
use std::path::Path;
use std::time::Instant;

use serde::Serialize;
use serde_json::{Value, json};

use super::Arguments;
use super::against::{Agreement, Difference, compare};
use super::other_engine::OtherEngine;
use super::progress::watched;
use super::tally::per_second;
use crate::chess::Game;
use crate::front::Fallible;
use crate::front::cli::Outcome;
use crate::front::cli::shared::{emit, open};
use crate::front::json::joined;
use crate::front::log::warn;
use crate::notation::epd::{self, Record};
use crate::notation::fen;
use crate::perft::Perft;

/// Each name with the text of its file.
macro_rules! suites {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../../perft-suites/", $name, ".epd")))),*]
    };
}
const BUILT_IN: [(&str, &str); 3] = suites!("standard", "special-moves", "chess960");

#[derive(Default, derive_more::Display, Serialize)]
#[display("{nodes} nodes in {seconds:.3} s\n{passed} passed, {failed} failed")]
struct Results {
    passed: usize,
    failed: usize,
    skipped: usize,
    failures: Vec<Failure>,
    nodes: u128,
    seconds: f64,
}

#[derive(Default, Serialize)]
struct Failure {
    line: usize,
    error: String,
    /// The position, the depth and both counts, if a count is wrong.
    #[serde(flatten)]
    mismatch: Option<Value>,
    /// Where the other program goes wrong, if the count is its.
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<Difference>,
}

fn mismatch(fen: &str, depth: u32, expected: u128, found: u128) -> Value {
    json!({ "fen": fen, "depth": depth, "expected": expected, "found": found })
}

impl Failure {
    fn of_program(line: usize, game: &Game, verdict: Agreement) -> Option<Self> {
        let (difference, fen) = (Some(verdict.difference?), fen::write(game.position()));
        let (depth, expected, found) = (verdict.depth, verdict.nodes, verdict.their_nodes);
        Some(Self {
            line,
            error: format!(
                "{fen}: the program differs at depth {depth}: ours {expected}, theirs {found}"
            ),
            mismatch: Some(mismatch(&fen, depth, expected, found)),
            difference,
        })
    }

    fn print(self) -> io::Result<()> {
        emit!("line {}: {}", self.line, self.error)?;
        self.difference.iter().try_for_each(Difference::print)
    }
}

/// A file comes before a built-in suite of the same name.
fn open_suite(path: &Path) -> Fallible<Box<dyn BufRead>> {
    match BUILT_IN.iter().find(|(name, _)| path.as_os_str() == *name) {
        Some((_, text)) if !path.is_file() => Ok(Box::new(text.as_bytes())),
        _ => {
            let names = BUILT_IN.map(|(name, _)| name).join(", ");
            let hint = |cause| format!("{cause}. The built-in suites are {names}");
            Ok(Box::new(open(path).map_err(hint)?))
        }
    }
}

pub fn run(perft: &Perft, path: &Path, flags: &Arguments) -> Outcome {
    let (max_depth, as_json) = (flags.max_depth.unwrap_or(u32::MAX), flags.json);
    let records = epd::records(open_suite(path)?);
    let start = |program| OtherEngine::start(program, flags.timeout);
    let mut engine = flags.against.as_deref().map(start).transpose()?;
    flags.show(flags.conditions(perft))?;
    let (mut results, started) = (Results::default(), Instant::now());
    for record in records {
        let (line, record) = record?;
        let earlier = results.failures.len();
        let checked = record.and_then(|record| {
            let deepest = check(perft, &record, line, max_depth, &mut results)?;
            Ok(deepest.map(|depth| (Game::new(record.position), depth)))
        });
        match checked {
            Err(error) => results.failures.push(Failure {
                line,
                error,
                ..Failure::default()
            }),
            Ok(None) => results.skipped += 1,
            Ok(Some((game, depth))) => {
                if let Some(engine) = &mut engine {
                    let verdict = compare(perft, engine, &game, depth, flags);
                    let verdict = verdict.map_err(|cause| format!("line {line}: {cause}"))?;
                    results
                        .failures
                        .extend(Failure::of_program(line, &game, verdict));
                }
                results.passed += usize::from(results.failures.len() == earlier);
            }
        }
        results.failed += usize::from(results.failures.len() > earlier);
        if !as_json {
            results.failures.drain(..).try_for_each(Failure::print)?;
        }
    }
    results.seconds = started.elapsed().as_secs_f64();
    let (passed, failed, skipped) = (results.passed, results.failed, results.skipped);
    if passed + skipped + failed == 0 {
        return Err(format!("{} holds no positions", path.display()).into());
    } else if as_json {
        // A suite is never split, so it has no shard.
        let more = json!({ "nps": per_second(results.nodes, results.seconds), "shard": null });
        flags.emit_json(perft, joined(&[json!(results), more]))?;
    } else {
        if skipped > 0 {
            emit!("{skipped} skipped: they have no count at depth {max_depth} or less")?;
        }
        emit!("{results}")?;
    }
    if passed + failed == 0 {
        warn("nothing was checked: raise --max-depth");
    }
    Ok(passed > 0 && failed == 0)
}

/// Adds the nodes and each wrong count to `results`, and gives the greatest depth that was checked.
fn check(
    perft: &Perft,
    record: &Record,
    line: usize,
    max_depth: u32,
    results: &mut Results,
) -> Result<Option<u32>, String> {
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
                mismatch: Some(mismatch(&fen, depth, expected, found)),
                difference: None,
            });
        }
    }
    Ok(counts().map(|&(depth, _)| depth).max())
}
