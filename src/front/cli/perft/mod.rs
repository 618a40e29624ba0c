//! `perft`: its flags, and the count of one position.

mod checkpoint;
mod merge;
mod perftree;
mod progress;
mod suite;
mod tally;

pub use perftree::Perftree;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use serde::Serialize;

use super::Outcome;
use super::shared::{Fallible, Machine, Start, emit, emit_json};
use crate::chess::Position;
use crate::notation::fen;
use crate::perft::{MAX_DEPTH, Method, Perft, Shard, Statistics};
use checkpoint::Checkpoint;
use progress::watched;
use tally::{Named, Tally, named, per_second, without_counters};

/// Count the move sequences of a given length, or check a suite of such counts
#[derive(Args)]
#[command(after_help = "\
Examples:
  cavalcade perft 6
  cavalcade perft 3 --moves e2e4 e7e5 --divide
  cavalcade perft 8 --method reuse --hash 256 --threads 2
  cavalcade perft 10 --method reuse --hash 4096 --checkpoint ten.perft
  cavalcade perft --merge shard-1.json shard-2.json
  cavalcade perft --suite perft-suites/standard.epd --max-depth 5")]
pub struct Arguments {
    #[arg(required_unless_present_any = ["suite", "merge"], value_parser = value_parser!(u32).range(0..=i64::from(MAX_DEPTH)))]
    depth: Option<u32>,
    #[command(flatten)]
    start: Start,
    /// Give each first move's count
    #[arg(long)]
    divide: bool,
    /// Check the counts in an EPD file, such as ";D1 20 ;D2 400". "-" is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["depth", "fen", "moves", "divide", "stats", "shard"])]
    suite: Option<PathBuf>,
    /// Leave out a suite's deeper counts
    #[arg(long, value_name = "D", conflicts_with = "depth")]
    max_depth: Option<u32>,
    #[arg(long, default_value_t, value_parser = method_parser())]
    method: Method,
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// The size of the hash table, or 0 for none
    #[arg(long, value_name = "MB", default_value_t = 0)]
    hash: usize,
    /// Count only part I of N. The parts add up to the whole
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Keep finished work in this file, and carry on from it
    #[arg(long, value_name = "FILE", conflicts_with = "suite")]
    checkpoint: Option<PathBuf>,
    /// Add up the --json results of all the shards of a count
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["depth", "fen", "moves", "divide", "suite", "max_depth", "method", "threads", "hash", "shard", "checkpoint", "stats"])]
    merge: Vec<PathBuf>,
    /// Also count captures, en passant, castles, promotions, checks and mates. Uses make, and no hash
    #[arg(long)]
    stats: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn method_parser() -> impl TypedValueParser<Value = Method> {
    const METHODS: [(Method, &str); 3] = [
        (Method::Bulk, "Count the last ply without playing it"),
        (
            Method::Make,
            "Play every leaf with the search's own moves and make-move",
        ),
        (
            Method::Reuse,
            "As bulk, and count the replies once for all the moves that cannot change them",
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
#[derive(Serialize)]
struct Conditions {
    #[serde(flatten)]
    machine: Machine,
    method: &'static str,
    threads: u16,
    hash_mb: usize,
    huge_pages: bool,
}

impl fmt::Display for Conditions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            method,
            threads,
            hash_mb,
            ..
        } = self;
        let path = self.machine.code_path;
        write!(
            out,
            "Method {method}, threads {threads}, hash {hash_mb} MB, code path {path}"
        )
    }
}

#[derive(Serialize)]
struct Report {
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
        } else if self.stats {
            (self.method, self.hash) = (Method::Make, 0);
        }
        let position = *self.start.game()?.position();
        let mut perft = Perft::new(self.method, self.threads.into(), self.hash)?;
        perft.shard = self.shard.unwrap_or(Shard::WHOLE);
        if let Some(path) = &self.suite {
            return suite::run(&perft, path, &self);
        }
        let resumed_nodes = self.resume(&mut perft, &position)?;
        let tally = self.count(&perft, &position)?;
        let fresh_nodes = tally.nodes.saturating_sub(resumed_nodes.unwrap_or(0));
        let (conditions, nps) = (
            self.conditions(&perft),
            per_second(fresh_nodes, tally.seconds),
        );
        if self.json {
            emit_json(&Report {
                conditions,
                tally,
                nps,
                resumed_nodes,
            })?;
            return Ok(true);
        }
        let mut heading = conditions.to_string();
        heading.extend(self.shard.map(|shard| format!(", shard {shard}")));
        heading.extend(resumed_nodes.map(|nodes| format!(", {nodes} nodes from the checkpoint")));
        tally.print(&heading)?;
        emit!("Speed: {nps} nps")?;
        Ok(true)
    }

    /// Gives `perft` the checkpoint, if there is one, and returns the nodes that it holds.
    fn resume(&self, perft: &mut Perft, position: &Position) -> Fallible<Option<u128>> {
        let (Some(path), Some(depth)) = (&self.checkpoint, self.depth) else {
            return Ok(None);
        };
        let (start, what) = (
            without_counters(&fen::write(position)),
            if self.stats { "stats" } else { "nodes" },
        );
        let checkpoint = Checkpoint::open(path, &format!("{what} {depth} {} {start}", perft.shard))
            .map_err(|cause| format!("the checkpoint {}: {cause}", path.display()))?;
        let nodes = checkpoint.earlier_nodes();
        perft.journal = Some(Arc::new(checkpoint));
        Ok(Some(nodes))
    }

    fn count(&self, perft: &Perft, position: &Position) -> Fallible<Tally> {
        let (depth, chess960) = (self.depth.unwrap_or_default(), position.needs_chess960());
        let started = Instant::now();
        let (nodes, divide, stats) = if self.stats {
            let counts = watched(|progress| perft.statistics(position, depth, progress))?;
            let by_move = counts.by_move.into_iter().map(|(mv, part)| (mv, part.0[0]));
            let names = Statistics::NAMES.map(String::from).into_iter();
            let stats: Named = names.zip(counts.total.0).skip(1).collect();
            (counts.total.0[0], named(by_move, chess960), Some(stats))
        } else {
            let counts = watched(|progress| perft.count(position, depth, progress))?;
            (counts.total, named(counts.by_move, chess960), None)
        };
        Ok(Tally {
            seconds: started.elapsed().as_secs_f64(),
            fen: fen::write(position),
            depth,
            nodes,
            divide: self.divide.then_some(divide),
            stats,
            shard: self.shard.map(|shard| shard.to_string()),
        })
    }

    fn conditions(&self, perft: &Perft) -> Conditions {
        Conditions {
            machine: Machine::this(),
            method: self.method.name(),
            threads: self.threads,
            hash_mb: self.hash,
            huge_pages: perft.has_huge_pages(),
        }
    }
}
