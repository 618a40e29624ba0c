//! `bench` and `speedtest`.

use clap::{Args, value_parser};
use serde_json::json;

use super::Outcome;
use super::shared::{emit, engine_with};
use crate::engine::{Setting, bench};
use crate::notation::fen;
use crate::platform::{CodePath, core_count};

/// Search a fixed set of positions. On one thread, the node count is the same on every machine
#[derive(Args)]
#[command(
    after_help = "Examples:\n  cavalcade bench\n  cavalcade bench --depth 18 --threads 4 --hash 256"
)]
pub struct Bench {
    #[arg(long, value_name = "D", default_value_t = bench::DEFAULT_DEPTH, value_parser = value_parser!(u32).range(1..))]
    depth: u32,
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    #[arg(long, value_name = "MB", default_value_t = 16)]
    hash: usize,
    /// Use the classical evaluation instead of the network
    #[arg(long)]
    classical: bool,
}

impl Bench {
    pub fn run(self) -> Outcome {
        let mut engine = engine_with(&[
            Setting::Threads(self.threads),
            Setting::Hash(self.hash),
            Setting::UseNetwork(!self.classical),
        ])?;
        emit!(
            "Code path {}, depth {}, threads {}, hash {} MB",
            CodePath::chosen().name(),
            self.depth,
            self.threads,
            self.hash
        )?;
        let mut printed = Ok(());
        let totals = bench::run(&mut engine, self.depth, |game, analysis| {
            printed = emit!("{:>10}  {}", analysis.nodes, fen::write(game.position()));
        });
        printed?;
        emit!("{} nodes {} nps", totals.nodes, totals.nodes_per_second())?;
        Ok(true)
    }
}

/// Measure nodes a second and time to depth on 1, 2, 4... threads, to choose Threads by
#[derive(Args)]
#[command(
    after_help = "Examples:\n  cavalcade speedtest\n  cavalcade speedtest --depth 20 --hash 1024 --json"
)]
pub struct Speedtest {
    #[arg(long, value_name = "D", default_value_t = 17, value_parser = value_parser!(u32).range(1..))]
    depth: u32,
    /// The most threads to try [default: the machine's cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,
    #[arg(long, value_name = "MB", default_value_t = 64)]
    hash: usize,
    /// Print one JSON object instead of a table
    #[arg(long)]
    json: bool,
}

impl Speedtest {
    pub fn run(self) -> Outcome {
        let (most, path) = (
            self.threads.unwrap_or(core_count().min(1024) as u32),
            CodePath::chosen().name(),
        );
        let mut engine = engine_with(&[Setting::Hash(self.hash)])?;
        if !self.json {
            emit!(
                "Code path {path}, depth {}, hash {} MB",
                self.depth,
                self.hash
            )?;
            emit!("Threads  Nodes a second  Speed-up  Time to depth  Speed-up")?;
        }
        let (mut rows, mut single) = (Vec::new(), None);
        for threads in (0..)
            .map(|power| 1 << power)
            .take_while(|&threads| threads < most)
            .chain([most])
        {
            engine.set(Setting::Threads(threads as usize))?;
            let totals = bench::run(&mut engine, self.depth, |_, _| {});
            let (nps, seconds) = (totals.nodes_per_second(), totals.elapsed.as_secs_f64());
            let (single_nps, single_seconds) = *single.get_or_insert((nps, seconds));
            let (nps_speedup, depth_speedup) =
                (nps as f64 / single_nps as f64, single_seconds / seconds);
            if !self.json {
                emit!(
                    "{threads:>7}  {nps:>14}  {nps_speedup:>8.2}  {seconds:>11.2} s  {depth_speedup:>8.2}"
                )?;
            }
            rows.push(json!({
                "threads": threads, "nodes": totals.nodes, "nps": nps, "seconds": seconds,
                "nps_speedup": nps_speedup, "depth_speedup": depth_speedup,
            }));
        }
        if self.json {
            emit!(
                "{}",
                json!({ "code_path": path, "depth": self.depth, "hash_mb": self.hash, "runs": rows })
            )?;
        }
        Ok(true)
    }
}
