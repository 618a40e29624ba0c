//! The work that is timed, which can be stopped, and its figures.

use std::time::{Duration, Instant};
use std::{fmt, io};

use crossbeam::channel::{RecvTimeoutError, bounded};
use serde::Serialize;

use crate::chess::{Game, Position};
use crate::engine::bench::{self, Totals};
use crate::engine::{Engine, POLL_INTERVAL};
use crate::front::machine::Machine;
use crate::perft::{Counts, Method, Perft, Progress};
use crate::search::Limits;

const PERFT_STACK: usize = 8 << 20;

/// How much is done with each position.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    Depth(u32),
    #[serde(rename = "node_limit")]
    Nodes(u64),
    /// In milliseconds.
    MoveTime(u64),
    Perft(u32),
}

impl Limit {
    /// Works on each game from a clean start, and shows `observer` the nodes that it took.
    pub fn run(
        self,
        engine: &mut Engine,
        games: &[Game],
        mut observer: impl FnMut(&Game, u64),
        must_stop: &mut dyn FnMut() -> bool,
    ) -> Result<Totals, String> {
        let mut totals = Totals::default();
        for game in games {
            let part = self.run_one(engine, game, must_stop)?;
            observer(game, part.nodes);
            totals.nodes = totals.nodes.saturating_add(part.nodes);
            totals.elapsed += part.elapsed;
        }
        Ok(totals)
    }

    fn run_one(
        self,
        engine: &mut Engine,
        game: &Game,
        must_stop: &mut dyn FnMut() -> bool,
    ) -> Result<Totals, String> {
        let mut limits = Limits::default();
        match self {
            Self::Depth(depth) => limits.depth = Some(depth),
            Self::Nodes(nodes) => limits.nodes = Some(nodes),
            // No client is waiting, so the search has the whole time.
            Self::MoveTime(time) => {
                limits.move_time =
                    Some(Duration::from_millis(time) + engine.settings().move_overhead)
            }
            Self::Perft(depth) => {
                let (threads, started) = (engine.settings().threads, Instant::now());
                let counts = count_leaves(game.position(), depth, threads, must_stop)?;
                return Ok(Totals {
                    nodes: counts.total.try_into().unwrap_or(u64::MAX),
                    elapsed: started.elapsed(),
                });
            }
        }
        bench::search(engine, game, limits, must_stop).ok_or("stopped".into())
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Depth(depth) => write!(out, "depth {depth}"),
            Self::Nodes(nodes) => write!(out, "nodes {nodes}"),
            Self::MoveTime(time) => write!(out, "movetime {time} ms"),
            Self::Perft(depth) => write!(out, "perft {depth}"),
        }
    }
}

/// Perft in bulk, with no hash. It runs on other threads, so that this one can ask `must_stop`.
pub fn count_leaves(
    position: &Position,
    depth: u32,
    threads: usize,
    must_stop: &mut dyn FnMut() -> bool,
) -> Result<Counts<u128>, String> {
    let (progress, (sender, result)) = (Progress::default(), bounded(1));
    let count = || Perft::new(Method::Bulk, threads, 0)?.count(position, depth, &progress);
    let counts = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(PERFT_STACK);
        thread.spawn_scoped(scope, move || _ = sender.send(count()))?;
        loop {
            if must_stop() {
                progress.stop();
            }
            match result.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => {}
                result => return result.map_err(io::Error::other),
            }
        }
    });
    let counts = counts.map_err(|cause| format!("cannot start a thread: {cause}"))?;
    counts.map_err(|cause| cause.to_string())
}

/// Figures, with how they were measured.
#[derive(Serialize)]
pub struct Report<T> {
    #[serde(flatten)]
    machine: Machine,
    #[serde(flatten)]
    limit: Limit,
    hash_mb: usize,
    huge_pages: bool,
    #[serde(flatten)]
    figures: T,
}

impl<T> Report<T> {
    pub fn new(engine: &Engine, limit: Limit, figures: T) -> Self {
        let has_table = !matches!(limit, Limit::Perft(_));
        Self {
            machine: Machine::this(engine.network_file()),
            limit,
            hash_mb: engine.settings().hash_megabytes * usize::from(has_table),
            huge_pages: has_table && engine.has_huge_pages(),
            figures,
        }
    }

    /// The lines that come before the figures. `threads` is None if they vary.
    pub fn heading(&self, threads: Option<usize>) -> String {
        let threads = threads.map_or(String::new(), |threads| format!(" threads {threads},"));
        format!(
            "Code path {}, {},{threads} hash {} MB\n{}",
            self.machine.code_path, self.limit, self.hash_mb, self.machine
        )
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct Speed {
    pub threads: usize,
    pub nodes: u64,
    pub nps: u64,
    pub seconds: f64,
}

impl Speed {
    pub fn new(engine: &Engine, totals: Totals) -> Self {
        Self {
            threads: engine.settings().threads,
            nodes: totals.nodes,
            nps: totals.nodes_per_second(),
            seconds: totals.elapsed.as_secs_f64(),
        }
    }

    /// As [`super::Runs`] takes it.
    pub fn sample(self) -> (Self, u128) {
        (self, self.nps.into())
    }
}

/// In the form that OpenBench reads.
impl fmt::Display for Speed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} nodes {} nps", self.nodes, self.nps)
    }
}
