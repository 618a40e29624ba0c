//! A file of FEN or EPD: each position's best line, and whether its test is solved.

use std::io;

use super::finding::Finding;
use super::input::Input;
use super::jobs::Subject;
use super::{Analyse, Report};
use crate::chess::Game;
use crate::engine::ReportedScore;
use crate::front::cli::shared::{emit, emit_json, read_records};
use crate::notation::epd::Record;
use crate::notation::{printable, san};

pub struct Entry {
    line: usize,
    record: Record,
}

#[derive(Default)]
pub struct Positions {
    analysed: usize,
    tested: usize,
    solved: usize,
}

impl Subject for Entry {
    fn positions(&self) -> impl Iterator<Item = Game> {
        std::iter::once(Game::new(self.record.position))
    }

    fn searches(&self) -> usize {
        1
    }
}

impl Report for Positions {
    type Subject = Entry;

    fn read(input: Input) -> impl Iterator<Item = io::Result<Result<Entry, String>>> + 'static {
        read_records(input).map(|reading| {
            let (line, record) = reading?;
            let entry = record.map(|record| Entry { line, record });
            Ok(entry.map_err(|cause| format!("line {line}: {cause}")))
        })
    }

    fn print(&mut self, entry: &Entry, findings: &[Finding], flags: &Analyse) -> io::Result<()> {
        let (Entry { line, record }, finding) = (entry, &findings[0]);
        let solved = is_solved(record, finding);
        self.analysed += 1;
        self.tested += usize::from(solved.is_some());
        self.solved += usize::from(solved == Some(true));
        if flags.json {
            let mut json = finding.json(
                *line,
                record.position.needs_chess960(),
                flags.multipv.is_some(),
            );
            (json.id, json.solved) = (record.id.as_deref(), solved);
            return emit_json(&json);
        }
        let name = record
            .id
            .as_deref()
            .map_or_else(|| format!("line {line}"), printable);
        let verdict = solved.map_or("", |solved| if solved { "solved  " } else { "missed  " });
        print_lines(&format!("{name:12} {verdict}"), finding)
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
    let is_as_short = |wanted: i32| match finding.rating().score {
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

fn print_lines(label: &str, finding: &Finding) -> io::Result<()> {
    let Finding {
        position,
        depth,
        nodes,
        ..
    } = finding;
    let print = |label: &str, score: ReportedScore, moves: &[_]| {
        let first = moves
            .first()
            .map_or("-".into(), |&mv| san::write(position, mv));
        let moves = san::write_numbered(position, moves).join(" ");
        emit!("{label}{first:7} {score:>7}  depth {depth:<3} nodes {nodes:<9} {moves}")
    };
    print(label, finding.rating().score, finding.best_line())?;
    let indent = " ".repeat(label.chars().count());
    let mut others = finding.lines.iter().skip(1);
    others.try_for_each(|line| print(&indent, line.rating.score, &line.moves))
}
