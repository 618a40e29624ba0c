//! The work that is timed, which can be stopped, and its figures.

use std::io;
use std::time::{Duration, Instant};

use crossbeam::channel::{RecvTimeoutError, bounded};
use derive_more::Display;
use serde::Serialize;

use crate::chess::{Game, Position};

use crate::engine::{Engine, POLL_INTERVAL, per_second};
use crate::front::machine::Machine;
use crate::perft::{Counts, Method, Perft, Progress};
use crate::search::Limits;

const PERFT_STACK: usize = 8 << 20;

/// How much is done with each position.
#[derive(Clone, Copy, Display, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    #[display("depth {_0}")]
    Depth(u32),
    #[serde(rename = "node_limit")]
    #[display("nodes {_0}")]
    Nodes(u64),
    /// In milliseconds.
    #[display("movetime {_0} ms")]
    MoveTime(u64),
    #[display("perft {_0}")]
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
    ) -> Result<Speed, String> {
        let (mut nodes, mut elapsed) = (0_u64, Duration::ZERO);
        for game in games {
            let (more, time) = self.run_one(engine, game, must_stop)?;
            observer(game, more);
            (nodes, elapsed) = (nodes.saturating_add(more), elapsed + time);
        }
        Ok(Speed {
            threads: engine.settings().threads,
            nodes,
            nps: per_second(nodes, elapsed),
            seconds: elapsed.as_secs_f64(),
        })
    }

    fn run_one(
        self,
        engine: &mut Engine,
        game: &Game,
        must_stop: &mut dyn FnMut() -> bool,
    ) -> Result<(u64, Duration), String> {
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
                let nodes = counts.total.try_into().unwrap_or(u64::MAX);
                return Ok((nodes, started.elapsed()));
            }
        }
        engine.new_game();
        let answer = engine.search_unless(game, limits, must_stop);
        let analysis = answer.ok_or("stopped")?.analysis;
        Ok((analysis.nodes, analysis.elapsed))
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

/// How figures were measured.
#[derive(Serialize)]
pub struct Conditions {
    #[serde(flatten)]
    machine: Machine,
    #[serde(flatten)]
    limit: Limit,
    hash_mb: usize,
    huge_pages: bool,
}

impl Conditions {
    pub fn new(engine: &Engine, limit: Limit) -> Self {
        let has_table = !matches!(limit, Limit::Perft(_));
        Self {
            machine: Machine::this(engine.network_file()),
            limit,
            hash_mb: engine.settings().hash_megabytes * usize::from(has_table),
            huge_pages: has_table && engine.has_huge_pages(),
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

/// It is displayed in the form that OpenBench reads.
#[derive(Clone, Copy, Display, Serialize)]
#[display("{nodes} nodes {nps} nps")]
pub struct Speed {
    pub threads: usize,
    pub nodes: u64,
    pub nps: u64,
    pub seconds: f64,
}
