//! `bench`.

use std::ffi::OsString;

use clap::{Args, value_parser};
use serde::Serialize;
use serde_json::json;

use super::Outcome;
use super::shared::{Fallible, NetworkFlag, emit, emit_json, engine_with, file_or_input, open};
use crate::chess::Game;
use crate::engine::{Setting, bench};
use crate::front::benchmark::{Limit, Measurement, Plan, Runs, Speed, TrialFlags};
use crate::front::log::warn;
use crate::notation::fen;
use crate::search::hit_rates;

/// Search a fixed set of positions. On one thread, the node count is the same on every machine
#[derive(Args)]
#[command(after_help = "\
Examples:
  cavalcade bench
  cavalcade bench --depth 18 --threads 4 --hash 256
  cavalcade bench --runs 5 --json > old.json
  cavalcade bench --compare old.json
  cavalcade bench 16 1 100000 positions.epd nodes")]
pub struct Bench {
    /// DEPTH, or as Stockfish takes them, HASH THREADS [LIMIT [default|current|FILE [depth|nodes|movetime|perft]]]
    #[arg(value_name = "WORD", conflicts_with_all = ["depth", "threads", "hash"])]
    words: Vec<OsString>,
    #[arg(long, value_name = "D", default_value_t = bench::DEFAULT_DEPTH, value_parser = value_parser!(u32).range(1..))]
    depth: u32,
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    #[arg(long, value_name = "MB", default_value_t = 16)]
    hash: usize,
    /// Use the classical evaluation instead of the network
    #[arg(long, conflicts_with = "eval_file")]
    classical: bool,
    #[command(flatten)]
    network: NetworkFlag,
    /// Make the node count the same on every run, on any number of threads
    #[arg(long)]
    repeatable: bool,
    #[command(flatten)]
    trial: TrialFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct BenchFigures {
    #[serde(flatten)]
    runs: Runs<Speed>,
    repeatable: bool,
    positions: Option<String>,
}

impl Bench {
    pub fn run(self) -> Outcome {
        let start = Game::default();
        let mut plan = Plan::parse(&self.words, Some(&start), file_or_input, &mut || false)?;
        if self.words.is_empty() {
            plan.limit = Limit::Depth(self.depth);
        }
        let (hash, threads) = plan.resources.unwrap_or((self.hash, self.threads));
        let mut engine = engine_with(&[
            Setting::Threads(threads),
            Setting::Hash(hash),
            Setting::UseNetwork(!self.classical),
            Setting::Repeatable(self.repeatable),
            self.network.setting(),
        ])?;
        let positions = plan.positions();
        let planned = Measurement::new(&engine, plan.limit, json!({ "positions": positions }));
        let trial = self.trial.begin(open, "bench", &planned)?;
        let show = |text: String| if self.json { Ok(()) } else { emit!("{text}") };
        show(planned.heading(Some(threads)))?;
        let runs = Runs::measure(trial.runs.unwrap_or(1), |run| {
            let mut printed = Ok(());
            let observer = |game: &Game, nodes| {
                if run == 0 {
                    printed = show(format!("{nodes:>10}  {}", fen::write(game.position())));
                }
            };
            let speed = (plan.limit).run(&mut engine, &plan.games, observer, &mut || false)?;
            printed?;
            Fallible::Ok(speed.sample())
        })?;
        hit_rates::take().iter().for_each(warn);
        let (speed, summary) = (runs.median, runs.summary());
        let figures = BenchFigures {
            runs,
            repeatable: self.repeatable,
            positions,
        };
        let conclusion = trial.conclude(Measurement::new(&engine, plan.limit, figures))?;
        if self.json {
            emit_json(&conclusion)?;
            return Ok(true);
        }
        let comparison = conclusion.comparison.map(|it| it.to_string());
        summary.into_iter().chain(comparison).try_for_each(show)?;
        // Stockfish's lines come first, so that OpenBench's is last even if the streams are joined.
        warn(format_args!(
            "Total time (ms) : {:.0}",
            1000.0 * speed.seconds
        ));
        warn(format_args!("Nodes searched  : {}", speed.nodes));
        warn(format_args!("Nodes/second    : {}", speed.nps));
        emit!("{speed}")?;
        Ok(true)
    }
}
