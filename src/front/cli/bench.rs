//! `bench`.

use std::ffi::OsString;

use clap::{Args, value_parser};
use serde_json::json;

use super::Outcome;
use super::shared::{NetworkFlag, emit, engine_with, file_or_input, open};
use crate::chess::Game;
use crate::engine::{Setting, bench};
use crate::front::Fallible;
use crate::front::benchmark::{Conditions, Limit, Plan, Runs, TrialFlags};
use crate::front::json::joined;
use crate::front::log::{Log, warn};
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
        let work = json!({ "positions": plan.positions(), "repeatable": self.repeatable });
        let conditions = Conditions::new(&engine, plan.limit);
        let planned = joined(&[json!(conditions), work.clone()]);
        let trial = self.trial.begin(open, "bench", &planned)?;
        let show = |text: String| if self.json { Ok(()) } else { emit!("{text}") };
        show(conditions.heading(Some(threads)))?;
        let run = |run| {
            let mut printed = Ok(());
            let observer = |game: &Game, nodes| {
                if run == 0 {
                    printed = show(format!("{nodes:>10}  {}", fen::write(game.position())));
                }
            };
            let speed = (plan.limit).run(&mut engine, &plan.games, observer, &mut || false)?;
            printed?;
            Fallible::Ok(speed)
        };
        let runs = Runs::measure(trial.runs.unwrap_or(1), run, |speed| speed.nps.into())?;
        hit_rates::take().iter().for_each(warn);
        runs.summary().map_or(Ok(()), show)?;
        let conditions = Conditions::new(&engine, plan.limit);
        let result = joined(&[json!(conditions), json!(runs), work]);
        trial.conclude(result, self.json, &Log::default())?;
        if self.json {
            return Ok(true);
        }
        let speed = runs.median;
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
