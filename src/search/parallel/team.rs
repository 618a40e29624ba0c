//! What the threads of one search share, beside the table.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crossbeam::utils::CachePadded;
use once_cell::sync::Lazy;

use super::best_finished::BestFinished;
use super::rounds::Rounds;
use crate::platform::core_count;

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub nodes: u64,
    pub tablebase_hits: u64,
}

pub struct Team {
    /// Each thread counts by itself and publishes here now and then, on a cache line of its own.
    counters: Box<[CachePadded<[AtomicU64; 2]>]>,
    /// In a repeatable search each thread has its own, and they are joined between rounds.
    pub(super) results: Box<[BestFinished]>,
    pub(super) rounds: Option<Rounds<Counts>>,
    /// Whether there are more threads than cores.
    pub(super) is_crowded: bool,
    /// Whether the first thread has finished. The answer may still have to wait.
    pub(super) is_dismissed: AtomicBool,
}

impl Team {
    pub fn new(threads: usize, is_repeatable: bool, lines: usize) -> Self {
        static CORES: Lazy<usize> = Lazy::new(core_count);
        let is_crowded = threads > 1 && threads > *CORES;
        let in_rounds = is_repeatable && threads > 1;
        let results = 0..if in_rounds { threads } else { 1 };
        Self {
            counters: (0..threads).map(|_| Default::default()).collect(),
            results: results.map(|_| BestFinished::new(lines)).collect(),
            rounds: in_rounds.then(|| Rounds::new(threads, is_crowded)),
            is_crowded,
            is_dismissed: AtomicBool::new(false),
        }
    }

    /// Whether each thread keeps its writes to the table to itself for a while.
    pub fn defers_writes(&self) -> bool {
        self.rounds.is_some()
    }

    /// The node count at which a thread that has searched `nodes` must next wait for the others.
    pub fn round_end(&self, nodes: u64) -> u64 {
        self.rounds
            .as_ref()
            .map_or(u64::MAX, |rounds| rounds.end_after(nodes))
    }

    /// A node limit is divided evenly, so that it holds exactly and no counter is shared.
    pub fn share_of(&self, limit: u64, thread: usize) -> u64 {
        let threads = self.counters.len() as u64;
        limit / threads + u64::from((thread as u64) < limit % threads)
    }

    pub(super) fn publish(&self, thread: usize, counts: Counts) {
        self.counters[thread][0].store(counts.nodes, Relaxed);
        self.counters[thread][1].store(counts.tablebase_hits, Relaxed);
    }

    pub fn total(&self) -> Counts {
        let sum = |which: usize| {
            self.counters
                .iter()
                .map(|own| own[which].load(Relaxed))
                .sum()
        };
        Counts {
            nodes: sum(0),
            tablebase_hits: sum(1),
        }
    }

    /// Gives every thread the best result of them all.
    pub(super) fn join_results(&self) {
        if let [first, others @ ..] = &*self.results {
            others.iter().for_each(|other| first.absorb(other));
            others.iter().for_each(|other| other.absorb(first));
        }
    }
}
