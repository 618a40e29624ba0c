//! `bench` and `speedtest`.

use clap::{Args, value_parser};
use serde::Serialize;

use super::Outcome;
use super::shared::{Machine, NetworkFlag, emit, emit_json, engine_with};
use crate::engine::bench::{self, Totals};
use crate::engine::{Engine, Setting};
use crate::notation::fen;
use crate::platform::{CodePath, core_count};

/// What both commands say of how they searched.
#[derive(Serialize)]
struct Report<T> {
    #[serde(flatten)]
    machine: Machine,
    depth: u32,
    hash_mb: usize,
    huge_pages: bool,
    #[serde(flatten)]
    figures: T,
}

impl<T> Report<T> {
    fn new(engine: &Engine, depth: u32, figures: T) -> Self {
        Self {
            machine: Machine::this(),
            depth,
            hash_mb: engine.settings().hash_megabytes,
            huge_pages: engine.has_huge_pages(),
            figures,
        }
    }
}

#[derive(Clone, Copy, Serialize)]
struct Speed {
    threads: usize,
    nodes: u64,
    nps: u64,
    seconds: f64,
}

impl Speed {
    fn new(threads: usize, totals: Totals) -> Self {
        Self {
            threads,
            nodes: totals.nodes,
            nps: totals.nodes_per_second(),
            seconds: totals.elapsed.as_secs_f64(),
        }
    }
}

/// Search a fixed set of positions. On one thread, the node count is the same on every machine
#[derive(Args)]
#[command(
    after_help = "Examples:\n  cavalcade bench\n  cavalcade bench --depth 18 --threads 4 --hash 256"
)]
pub struct Bench {
    /// DEPTH, or as Stockfish takes them, HASH THREADS [DEPTH]
    #[arg(value_name = "NUMBER", num_args = 1..=3, value_parser = value_parser!(u32).range(1..), conflicts_with_all = ["depth", "threads", "hash"])]
    numbers: Vec<u32>,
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
        let (hash, threads, depth) = match self.numbers[..] {
            [] => (self.hash, self.threads, self.depth),
            [depth] => (self.hash, self.threads, depth),
            [hash, threads] => (hash as usize, threads as usize, self.depth),
            [hash, threads, depth] => (hash as usize, threads as usize, depth),
            _ => return Err("bench takes at most three numbers".into()),
        };
        let mut engine = engine_with(&[
            Setting::Threads(threads),
            Setting::Hash(hash),
            Setting::UseNetwork(!self.classical),
            Setting::Repeatable(self.repeatable),
            self.network.setting(),
        ])?;
        if self.json {
            let speed = Speed::new(threads, bench::run(&mut engine, depth, |_, _| {}));
            let figures = BenchFigures {
                speed,
                repeatable: self.repeatable,
            };
            emit_json(&Report::new(&engine, depth, figures))?;
            return Ok(true);
        }
        emit!(
            "Code path {}, depth {depth}, threads {threads}, hash {hash} MB",
            CodePath::chosen().name()
        )?;
        let mut printed = Ok(());
        let totals = bench::run(&mut engine, depth, |game, analysis| {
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

#[derive(Serialize)]
struct Run {
    #[serde(flatten)]
    speed: Speed,
    nps_speedup: f64,
    depth_speedup: f64,
}

#[derive(Serialize)]
struct Runs {
    runs: Vec<Run>,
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
        let (mut runs, mut single) = (Vec::new(), None);
        for threads in (0..)
            .map(|power| 1 << power)
            .take_while(|&threads| threads < most)
            .chain([most])
        {
            engine.set(Setting::Threads(threads as usize))?;
            let speed = Speed::new(
                threads as usize,
                bench::run(&mut engine, self.depth, |_, _| {}),
            );
            let (Speed { nps, seconds, .. }, single) = (speed, *single.get_or_insert(speed));
            let (nps_speedup, depth_speedup) =
                (nps as f64 / single.nps as f64, single.seconds / seconds);
            if !self.json {
                emit!(
                    "{threads:>7}  {nps:>14}  {nps_speedup:>8.2}  {seconds:>11.2} s  {depth_speedup:>8.2}"
                )?;
            }
            runs.push(Run {
                speed,
                nps_speedup,
                depth_speedup,
            });
        }
        if self.json {
            emit_json(&Report::new(&engine, self.depth, Runs { runs }))?;
        }
        Ok(true)
    }
}
