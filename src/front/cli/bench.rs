//! `bench`.

use std::ffi::OsString;

use clap::{Args, value_parser};
use serde::Serialize;

use super::Outcome;
use super::shared::{NetworkFlag, emit, emit_json, engine_with};
use crate::chess::Game;
use crate::engine::{Setting, bench};
use crate::front::benchmark::{Limit, Plan, Report, Speed};
use crate::notation::fen;

/// Search a fixed set of positions. On one thread, the node count is the same on every machine
#[derive(Args)]
#[command(after_help = "\
Examples:
  cavalcade bench
  cavalcade bench --depth 18 --threads 4 --hash 256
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
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct BenchFigures {
    #[serde(flatten)]
    speed: Speed,
    repeatable: bool,
}

impl Bench {
    pub fn run(self) -> Outcome {
        let mut plan = Plan::parse(&self.words, Some(&Game::default()), &mut || false)?;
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
        if !self.json {
            emit!(
                "{}",
                Report::new(&engine, plan.limit, ()).heading(Some(threads))
            )?;
        }
        let mut printed = Ok(());
        let show = |game: &Game, nodes| {
            if !self.json {
                printed = emit!("{nodes:>10}  {}", fen::write(game.position()));
            }
        };
        let totals = plan
            .limit
            .run(&mut engine, &plan.games, show, &mut || false)?;
        printed?;
        let (speed, repeatable) = (Speed::new(&engine, totals), self.repeatable);
        if self.json {
            emit_json(&Report::new(
                &engine,
                plan.limit,
                BenchFigures { speed, repeatable },
            ))?;
        } else {
            emit!("{speed}")?;
        }
        Ok(true)
    }
}
