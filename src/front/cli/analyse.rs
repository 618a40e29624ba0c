//! `analyse`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use crossbeam::channel::{Receiver, Sender, bounded};
use serde_json::json;

use super::Outcome;
use super::shared::{NumberedRecord, emit, engine_with, progress_bar, read_records};
use crate::chess::Game;
use crate::engine::{Answer, Engine, ReportedScore, Setting};
use crate::notation::epd::Record;
use crate::notation::{coordinate, fen, san};
use crate::platform::core_count;
use crate::search::Limits;

const DEFAULT_DEPTH: u32 = 14;
/// How many lines each job may be ahead of the output. This is what keeps memory flat.
const BACKLOG_PER_JOB: usize = 16;

/// Search every position of a FEN or EPD file, and score its bm and am moves
#[derive(Args)]
#[command(
    alias = "analyze",
    after_help = "\
Examples:
  cavalcade analyse positions.epd --depth 18
  cat positions.fen | cavalcade analyse - --nodes 100000 --jobs 4 --json"
)]
pub struct Analyse {
    /// "-" is standard input
    file: PathBuf,
    /// [default: 14]
    #[arg(long, value_name = "D", group = "limit", value_parser = value_parser!(u32).range(1..))]
    depth: Option<u32>,
    #[arg(long, value_name = "N", group = "limit", value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    #[arg(long, value_name = "MS", group = "limit", value_parser = value_parser!(u64).range(1..))]
    movetime: Option<u64>,
    /// How many positions to search at once [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Each job's table [default: 16, or 1 for very short searches]
    #[arg(long, value_name = "MB")]
    hash: Option<usize>,
    /// Print one JSON object for each position
    #[arg(long)]
    json: bool,
}

/// A line's number, and its analysis or what is wrong with it.
type Finding = (usize, Result<(Record, Answer), String>);
type Assignment = (NumberedRecord, Sender<Finding>);

#[derive(Default)]
struct HistoryScore {
    analysed: usize,
    tested: usize,
    solved: usize,
    bad: usize,
}

impl Analyse {
    pub fn run(self) -> Outcome {
        let records = read_records(&self.file)?;
        let (jobs, limits) = (
            self.jobs.map_or_else(core_count, usize::from),
            self.limits(),
        );
        // The table is cleared for each position, which would take longer than a very short search.
        let is_short = self.depth.is_some_and(|depth| depth <= 8)
            || self.nodes.is_some_and(|nodes| nodes <= 20_000);
        let hash = self.hash.unwrap_or(if is_short { 1 } else { 16 });
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;

        // Each line's finding has a channel of its own, and those channels queue in input order.
        let (assign, assignments) = bounded::<Assignment>(jobs);
        let (expect, expected) = bounded(jobs * BACKLOG_PER_JOB);
        for _ in 0..jobs {
            let engine =
                engine_with(&[Setting::Hash(hash), Setting::MoveOverhead(Duration::ZERO)])?;
            let (assignments, limits) = (assignments.clone(), limits.clone());
            pool.spawn(move || work(engine, &assignments, &limits));
        }
        let reader = std::thread::Builder::new().spawn(move || -> io::Result<()> {
            for record in records {
                let (deliver, finding) = bounded(1);
                if assign.send((record?, deliver)).is_err() || expect.send(finding).is_err() {
                    break;
                }
            }
            Ok(())
        })?;

        let (bar, mut tally) = (progress_bar(None), HistoryScore::default());
        let bar = if bar.is_hidden() || !self.file.is_file() {
            bar
        } else {
            progress_bar(Some(
                read_records(&self.file)?.take_while(Result::is_ok).count() as u64,
            ))
        };
        for finding in expected {
            let finding = finding.recv()?;
            bar.suspend(|| self.print(finding, &mut tally))?;
            bar.inc(1);
        }
        bar.finish_and_clear();
        reader.join().map_err(|_| "the reader stopped")??;
        if tally.analysed + tally.bad == 0 {
            return Err(format!("{} holds no positions", self.file.display()).into());
        }
        self.summarise(&tally)?;
        Ok(tally.bad == 0)
    }

    fn limits(&self) -> Limits {
        let move_time = self.movetime.map(Duration::from_millis);
        let limits = Limits {
            depth: self.depth,
            nodes: self.nodes,
            move_time,
            ..Limits::default()
        };
        if limits.is_bounded() {
            limits
        } else {
            Limits::to_depth(DEFAULT_DEPTH)
        }
    }

    fn print(&self, (number, finding): Finding, tally: &mut HistoryScore) -> io::Result<()> {
        let (record, Answer { best, analysis, .. }) = match finding {
            Ok(found) => found,
            Err(cause) => {
                tally.bad += 1;
                return writeln!(io::stderr(), "line {number}: {cause}");
            }
        };
        let is_test = !(record.best_moves.is_empty() && record.avoid_moves.is_empty());
        let is_right = |mv| {
            (record.best_moves.is_empty() || record.best_moves.contains(&mv))
                && !record.avoid_moves.contains(&mv)
        };
        let solved = is_test.then(|| best.is_some_and(is_right));
        tally.analysed += 1;
        tally.tested += usize::from(is_test);
        tally.solved += usize::from(solved == Some(true));

        let (position, line) = (&record.position, analysis.lines.first());
        let at_game_end = if position.in_check() {
            ReportedScore::Mate(0)
        } else {
            ReportedScore::Centipawns(0)
        };
        let reported_score = line.map_or(at_game_end, |line| analysis.reported_score(line));
        let (depth, moves) = line.map_or((0, &[][..]), |line| (line.depth, &line.moves));
        if self.json {
            let write = |&mv| coordinate::write(mv, position.needs_chess960());
            let score = match reported_score {
                ReportedScore::Centipawns(centipawns) => json!({ "cp": centipawns }),
                ReportedScore::Mate(moves) => json!({ "mate": moves }),
            };
            return emit!(
                "{}",
                json!({
                    "line": number, "id": record.id, "fen": fen::write(position), "bestmove": best.as_ref().map(write),
                    "score": score, "depth": depth, "nodes": analysis.nodes, "pv": moves.iter().map(write).collect::<Vec<_>>(),
                    "solved": solved,
                })
            );
        }
        let name = record.id.unwrap_or_else(|| format!("line {number}"));
        let verdict = solved.map_or("", |solved| if solved { "solved  " } else { "missed  " });
        let (best, moves) = (
            best.map_or("-".into(), |mv| san::write(position, mv)),
            san::write_numbered(position, moves).join(" "),
        );
        emit!(
            "{name:12} {verdict}{best:7} {reported_score:>7}  depth {depth:<3} nodes {:<9} {moves}",
            analysis.nodes
        )
    }

    fn summarise(
        &self,
        HistoryScore {
            analysed,
            tested,
            solved,
            bad,
        }: &HistoryScore,
    ) -> io::Result<()> {
        let mut summary = format!("{analysed} analysed");
        summary.extend((*tested > 0).then(|| format!(", {solved} of {tested} solved")));
        summary.extend((*bad > 0).then(|| format!(", {bad} unreadable")));
        if self.json {
            writeln!(io::stderr(), "{summary}")
        } else {
            emit!("{summary}")
        }
    }
}

/// Each search starts clean, so that results do not depend on which job took which line.
fn work(mut engine: Engine, assignments: &Receiver<Assignment>, limits: &Limits) {
    for ((number, record), deliver) in assignments {
        let finding = record.map(|record| {
            engine.new_game();
            let answer = engine.search(&Game::new(record.position), limits.clone());
            (record, answer)
        });
        let _ = deliver.send((number, finding));
    }
}
