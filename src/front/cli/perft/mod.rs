//! `perft`: its flags, and the count of one position.

mod against;
mod checkpoint;
mod merge;
mod other_engine;
mod perftree;
mod process;
mod progress;
mod suite;
mod table;
mod tally;

pub use perftree::Perftree;

use std::fmt::Display;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use serde::Serialize;
use serde_json::{Value, json};

use super::Outcome;
use super::shared::{Start, emit, emit_json, open, seconds};
use crate::chess::Position;
use crate::eval::network;
use crate::front::Fallible;
use crate::front::benchmark::{Runs, TrialFlags};
use crate::front::json::joined;
use crate::front::log::Log;
use crate::front::machine::Machine;
use crate::notation::fen;
use crate::perft::{Cut, MAX_DEPTH, Method, Perft, Shard, Statistics};
use checkpoint::Checkpoint;
use progress::watched;
use tally::{Named, Tally, named, per_second};

/// The memory of `--unique`, unless `--hash` gives it.
const UNIQUE_MEGABYTES: usize = 256;

/// Count the move sequences of a given length, or check a suite of such counts
#[derive(Args)]
#[command(after_help = "\
Examples:
  cavalcade perft 6
  cavalcade perft 3 --moves e2e4 e7e5 --divide
  cavalcade perft 5 kiwipete --stats --table
  cavalcade perft 5 kiwipete --against ./my-engine
  cavalcade perft 7 --method commute
  cavalcade perft 8 --method reuse --hash 256 --threads 2
  cavalcade perft 10 --method reuse --hash 4096 --checkpoint ten.perft
  cavalcade perft --merge shard-1.json shard-2.json
  cavalcade perft --suite standard --max-depth 5
  cavalcade perft --suite special-moves --max-depth 4 --against ./my-engine")]
pub struct Arguments {
    /// How many plies to count
    #[arg(value_parser = value_parser!(u32).range(0..=i64::from(MAX_DEPTH)))]
    depth: Option<u32>,
    /// The position, as --fen takes it
    #[arg(conflicts_with = "fen")]
    position: Vec<String>,
    #[command(flatten)]
    start: Start,
    /// Write castling as the king taking its rook, even where it is also classical
    #[arg(long, conflicts_with = "merge")]
    chess960: bool,
    /// Give each first move's count
    #[arg(long)]
    divide: bool,
    /// Check the counts in an EPD file, such as ";D1 20 ;D2 400", or in the built-in standard, special-moves or chess960. "-" is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["runs", "compare", "depth", "fen", "moves", "divide", "stats", "shard"])]
    suite: Option<PathBuf>,
    /// Leave out a suite's deeper counts
    #[arg(long, value_name = "D", conflicts_with = "depth")]
    max_depth: Option<u32>,
    #[arg(long, default_value_t, value_parser = method_parser())]
    method: Method,
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// The size of the hash table, or 0 for none. For --unique, 0 means 256
    #[arg(long, value_name = "MB", default_value_t = 0)]
    hash: usize,
    /// Count only part I of N. The parts add up to the whole
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Keep finished work in this file, and carry on from it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["suite", "runs", "compare"])]
    checkpoint: Option<PathBuf>,
    /// Add up the --json results of all the shards of a count
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["depth", "fen", "moves", "divide", "suite", "max_depth", "method", "threads", "hash", "shard", "checkpoint", "stats", "runs", "compare"])]
    merge: Vec<PathBuf>,
    /// Also count captures, en passant, castles, promotions, checks of three kinds and mates
    #[arg(long)]
    stats: bool,
    /// Print a row for each depth from 1
    #[arg(long, conflicts_with_all = ["divide", "suite", "shard", "checkpoint", "merge", "runs", "compare"])]
    table: bool,
    /// Count the distinct positions at the depth
    #[arg(long, conflicts_with_all = ["divide", "suite", "method", "shard", "checkpoint", "merge", "stats", "runs", "compare"])]
    unique: bool,
    /// Run this UCI engine or perftree script, and find the move at which its counts go wrong
    #[arg(long, value_name = "PROGRAM", conflicts_with_all = ["divide", "shard", "checkpoint", "merge", "stats", "table", "unique", "runs", "compare"])]
    against: Option<String>,
    /// How long that program may take to answer, beyond ten times what its speed so far suggests
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, requires = "against")]
    timeout: Duration,
    #[command(flatten)]
    trial: TrialFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn method_parser() -> impl TypedValueParser<Value = Method> {
    const METHODS: [(Method, &str); 4] = [
        (Method::Bulk, "Count the last ply without playing it"),
        (
            Method::Make,
            "Play every leaf with the search's own moves and make-move",
        ),
        (
            Method::Reuse,
            "As bulk, and count the replies once for all the moves that cannot change them",
        ),
        (
            Method::Commute,
            "As reuse, and walk only one of the orders of moves that lead to the same position",
        ),
    ];
    let names = METHODS.map(|(method, help)| PossibleValue::new(method.name()).help(help));
    PossibleValuesParser::new(names).try_map(|name| {
        let mut methods = METHODS.into_iter().map(|(method, _)| method);
        methods
            .find(|method| method.name() == name)
            .ok_or("no such method")
    })
}

/// How a count was made, which goes with every figure.
#[derive(derive_more::Display, Serialize)]
#[display("{machine}\nMethod {method}, threads {threads}, hash {hash_mb} MB, code path {}", machine.code_path)]
struct Conditions {
    #[serde(flatten)]
    machine: Machine,
    method: &'static str,
    threads: u16,
    hash_mb: usize,
    huge_pages: bool,
}

#[derive(Serialize)]
struct CountJson {
    #[serde(flatten)]
    conditions: Conditions,
    #[serde(flatten)]
    tally: Tally,
    /// Of the nodes that this run counted.
    nps: u128,
    #[serde(skip_serializing_if = "Option::is_none")]
    resumed_nodes: Option<u128>,
}

impl Arguments {
    pub fn run(mut self) -> Outcome {
        if !self.merge.is_empty() {
            return merge::run(&self.merge, self.json);
        } else if let Some(path) = &self.suite {
            return suite::run(&self.counter()?, path, &self);
        }
        let depth = self.depth()?;
        if self.stats && self.method != Method::Make {
            self.method = Method::Bulk;
        } else if self.unique && self.hash == 0 {
            self.hash = UNIQUE_MEGABYTES;
        }
        if !self.position.is_empty() {
            self.start.fen = Some(self.position.join(" "));
        }
        let game = self.start.game(self.chess960)?;
        if let Some(program) = &self.against {
            against::run(&self.counter()?, &game, depth, program, &self)
        } else if self.table || self.unique {
            table::run(&self.counter()?, game.position(), depth, &self)
        } else {
            self.report(game.position(), depth)
        }
    }

    /// `--moves` takes every word after it, so a depth that comes last is found among them.
    fn depth(&mut self) -> Fallible<u32> {
        if let Some(depth) = self.depth {
            return Ok(depth);
        }
        let last = self.start.moves.pop();
        let depth = last.and_then(|word| word.parse().ok());
        Ok(depth.ok_or("the depth is missing: give it as in 'perft 5'")?)
    }

    fn counter(&self) -> Fallible<Perft> {
        let hash = if self.unique { 0 } else { self.hash };
        let mut perft = Perft::new(self.method, self.threads.into(), hash)?;
        perft.shard = self.shard.unwrap_or(Shard::WHOLE);
        Ok(perft)
    }

    fn report(&self, position: &Position, depth: u32) -> Outcome {
        let shard = self.shard.map(|shard| shard.to_string());
        let planned = json!({ "fen": fen::write(position), "depth": depth, "shard": shard });
        let command = if self.stats { "perft --stats" } else { "perft" };
        let trial = self.trial.begin(open, command, &planned)?;
        let run = |_| self.measure(position, depth);
        let runs = Runs::measure(trial.runs.unwrap_or(1), run, |count| count.nps)?;
        if !self.json {
            let (count, resumed) = (&runs.median, runs.median.resumed_nodes);
            let mut heading = count.conditions.to_string();
            heading.extend(shard.map(|shard| format!(", shard {shard}")));
            heading.extend(resumed.map(|nodes| format!(", {nodes} nodes from the checkpoint")));
            count.tally.print(&heading)?;
            emit!("Speed: {} nps", count.nps)?;
            runs.summary().map_or(Ok(()), |line| emit!("{line}"))?;
        }
        trial.conclude(json!(runs), self.json, &Log::default())?;
        Ok(true)
    }

    /// Each run has a hash table of its own, or a later one would only look its answer up.
    fn measure(&self, position: &Position, depth: u32) -> Fallible<CountJson> {
        let mut perft = self.counter()?;
        let resumed_nodes = self.resume(&mut perft, position, depth)?;
        let tally = self.count(&perft, position, depth)?;
        let fresh_nodes = tally.nodes.saturating_sub(resumed_nodes.unwrap_or(0));
        Ok(CountJson {
            conditions: self.conditions(&perft),
            nps: per_second(fresh_nodes, tally.seconds),
            tally,
            resumed_nodes,
        })
    }

    /// Gives `perft` the checkpoint, if there is one, and returns the nodes that it holds.
    fn resume(&self, perft: &mut Perft, position: &Position, depth: u32) -> Fallible<Option<u128>> {
        let Some(path) = &self.checkpoint else {
            return Ok(None);
        };
        let start = fen::without_counters(&fen::write(position));
        let what = if self.stats { "stats" } else { "nodes" };
        let checkpoint = Checkpoint::open(path, &format!("{what} {depth} {} {start}", perft.shard))
            .map_err(|cause| format!("the checkpoint {}: {cause}", path.display()))?;
        let nodes = checkpoint.earlier_nodes();
        if checkpoint.version == 1 {
            perft.cut = Cut::ByKey;
        }
        perft.journal = Some(Arc::new(checkpoint));
        Ok(Some(nodes))
    }

    fn count(&self, perft: &Perft, position: &Position, depth: u32) -> Fallible<Tally> {
        let (started, chess960) = (Instant::now(), self.chess960 || position.needs_chess960());
        let (nodes, divide, stats) = if self.stats {
            let counts = watched(|progress| perft.statistics(position, depth, progress))?;
            // The cut shows a checkpoint of version 1, which has not kept the kinds of check.
            let is_known = |name: &str| perft.cut != Cut::ByKey || !name.ends_with("_checks");
            let columns = |stats: Statistics| -> Named {
                let columns = stats.columns().into_iter().skip(1);
                let columns = columns.filter(|(name, _)| is_known(name));
                columns.map(|(name, count)| (name.into(), count)).collect()
            };
            let parts = counts.by_move.iter();
            let divide = named(parts.clone().map(|&(mv, part)| (mv, part.nodes)), chess960);
            let by_move = named(parts.map(|&(mv, part)| (mv, columns(part))), chess960);
            let stats = (columns(counts.total), by_move);
            (counts.total.nodes, divide, Some(stats))
        } else {
            let counts = watched(|progress| perft.count(position, depth, progress))?;
            (counts.total, named(counts.by_move, chess960), None)
        };
        let (stats, divide_stats) = stats.unzip();
        Ok(Tally {
            seconds: started.elapsed().as_secs_f64(),
            fen: fen::write(position),
            depth,
            nodes,
            divide: self.divide.then_some(divide),
            stats,
            divide_stats: divide_stats.filter(|_| self.divide),
            shard: self.shard.map(|shard| shard.to_string()),
            cut: self.shard.map(|_| perft.cut as u32),
            chess960: self.chess960,
        })
    }

    /// Prints a line for people, unless JSON is wanted.
    fn show(&self, line: impl Display) -> io::Result<()> {
        if self.json { Ok(()) } else { emit!("{line}") }
    }

    fn emit_json(&self, perft: &Perft, result: Value) -> io::Result<()> {
        emit_json(&joined(&[json!(self.conditions(perft)), result]))
    }

    fn conditions(&self, perft: &Perft) -> Conditions {
        Conditions {
            machine: Machine::this(Some(network::FILE)),
            method: self.method.name(),
            threads: self.threads,
            hash_mb: self.hash,
            huge_pages: perft.has_huge_pages(),
        }
    }
}
