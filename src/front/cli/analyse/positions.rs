//! A file of FEN or EPD: each position's best line, and whether its test is solved.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::input::{Input, Numbered};
use super::jobs::{Readings, Subject};

use super::{Analyse, Printer, json};
use crate::chess::{Game, Move};
use crate::engine::review::Finding;
use crate::engine::{Engine, Report, ReportedScore};
use crate::front::cli::shared::{columns, emit, emit_json, padded};
use crate::front::log::warn;
use crate::notation::epd::{self, Record};
use crate::notation::{printable, san};
use crate::search::Limits;
use crate::tt::Bound;

type Entry = Numbered<Record>;

/// From when on the search had the solution.
#[derive(Clone, Copy, Serialize)]
pub struct Found {
    depth: u32,
    nodes: u64,
}

#[derive(Default)]
pub struct Positions {
    analysed: usize,
    tested: usize,
    solved: usize,
}

impl Subject for Entry {
    type Task = Record;
    type Finding = (Finding, Option<Found>);

    fn size(&self) -> usize {
        1
    }

    fn tasks(&self) -> impl Iterator<Item = Record> {
        std::iter::once(self.record.clone())
    }

    fn perform(record: &Record, engine: &mut Engine, limits: &Limits) -> Vec<Self::Finding> {
        engine.new_game();
        engine.start(&Game::new(record.position), limits.clone());
        let mut found = None;
        for report in engine.reports() {
            let (analysis, is_last) = match report {
                Report::Analysis(it) if it.lines.iter().all(|line| line.bound == Bound::Exact) => {
                    (it, false)
                }
                Report::Finished(answer) => (answer.analysis, true),
                _ => continue,
            };
            let finding @ Finding { depth, nodes, .. } = Finding::new(&record.position, &analysis);
            found = found
                .or(Some(Found { depth, nodes }))
                .filter(|_| is_solved(record, &finding) == Some(true));
            if is_last {
                return vec![(finding, found)];
            }
        }
        unreachable!("the engine keeps its channel open")
    }
}

impl Printer for Positions {
    type Subject = Entry;

    fn read(input: Input, file: Option<String>, _: &Analyse) -> Readings<Entry> {
        Box::new(epd::records(input).map(move |reading| {
            let (line, record) = reading?;
            let entry = record.map(|record| Numbered::new(file.clone(), line, record));
            Ok(entry.map_err(|cause| format!("line {line}: {cause}")))
        }))
    }

    fn print(
        &mut self,
        entry: &Entry,
        findings: &[(Finding, Option<Found>)],
        flags: &Analyse,
    ) -> io::Result<()> {
        let (file, line, record) = (&entry.file, entry.number, &entry.record);
        let (ref finding, found) = findings[0];
        let place = || match file {
            Some(file) => format!("{file} line {line}"),
            None => format!("line {line}"),
        };
        if let Some(repair) = &record.repair {
            warn(format_args!("{}: {repair}", place()));
        }
        let solved = is_solved(record, finding);
        let expected = (solved == Some(false)).then(|| expectation(record));
        self.analysed += 1;
        self.tested += usize::from(solved.is_some());
        self.solved += usize::from(solved == Some(true));
        if flags.json {
            let (place, chess960) = ((file.as_deref(), line), record.position.needs_chess960());
            let mut object = json::finding(finding, place, chess960, flags.multipv.is_some());
            (object["id"], object["solved"]) = (record.id.as_deref().into(), solved.into());
            if let Some(found) = found {
                object["found"] = serde_json::to_value(found)?;
            } else if let Some(expected) = expected {
                object["expected"] = expected.into();
            }
            return emit_json(&object);
        }
        let name = record.id.as_deref().map_or_else(place, printable);
        let (verdict, remark) = match (found, expected) {
            (Some(Found { depth, nodes }), _) => (
                "solved  ",
                format!("(found at depth {depth}, after {nodes} nodes) "),
            ),
            (_, Some(expected)) => ("missed  ", format!("(expected {expected}) ")),
            _ => ("", String::new()),
        };
        print_lines(
            &format!("{} {verdict}", padded(&name, 12)),
            &remark,
            finding,
        )
    }

    fn summary(&self) -> String {
        let mut summary = format!("{} analysed", self.analysed);
        summary.extend(
            (self.tested > 0).then(|| format!(", {} of {} solved", self.solved, self.tested)),
        );
        summary
    }
}

/// Whether all that the record asks for holds, if it asks for anything.
fn is_solved(record: &Record, finding: &Finding) -> Option<bool> {
    let is_among = |moves: &[_]| finding.best().map(|best| moves.contains(&best));
    let is_as_short = |wanted: i32| match finding.score() {
        ReportedScore::Mate(found) if wanted > 0 => (1..=wanted).contains(&found),
        ReportedScore::Mate(found) => (wanted..=0).contains(&found),
        ReportedScore::Centipawns(_) => false,
    };
    let tests = [
        (!record.best_moves.is_empty()).then(|| is_among(&record.best_moves) == Some(true)),
        (!record.avoid_moves.is_empty()).then(|| is_among(&record.avoid_moves) == Some(false)),
        record.mate.map(is_as_short),
    ];
    tests
        .into_iter()
        .flatten()
        .reduce(|left, right| left && right)
}

/// What the record asks for, in words.
fn expectation(record: &Record) -> String {
    let name = |&mv: &Move| san::write(&record.position, mv);
    let names = |moves: &[Move]| moves.iter().map(name).join(" or ");
    let parts = [
        (!record.best_moves.is_empty()).then(|| names(&record.best_moves)),
        (!record.avoid_moves.is_empty()).then(|| format!("not {}", names(&record.avoid_moves))),
        record
            .mate
            .map(|moves| ReportedScore::Mate(moves).to_string()),
    ];
    parts.into_iter().flatten().join(", ")
}

fn print_lines(label: &str, remark: &str, finding: &Finding) -> io::Result<()> {
    let (position, depth, nodes) = (&finding.position, finding.depth, finding.nodes);
    let print = |label: &str, remark: &str, score: ReportedScore, moves: &[_]| {
        let first = moves
            .first()
            .map_or("-".into(), |&mv| san::write(position, mv));
        let moves = san::write_numbered(position, moves);
        emit!("{label}{first:7} {score:>7}  depth {depth:<3} nodes {nodes:<9} {remark}{moves}")
    };
    print(label, remark, finding.score(), finding.best_line())?;
    let indent = " ".repeat(columns(label));
    let mut others = finding.lines.iter().skip(1);
    others.try_for_each(|(score, moves)| print(&indent, "", *score, moves))
}
