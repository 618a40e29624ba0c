//! Cuts the tree into many subtrees, to share among threads and machines.

use std::str::FromStr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::{fmt, io};

use bytemuck::Pod;
use rayon::prelude::*;

use super::Counts;
use super::bulk::Walker;
use crate::chess::{Move, Position};
use crate::platform::{Baseline, Random};

/// Enough for dozens of cores to finish together.
const SUBTREES: u128 = 4096;
const SUBTREES_PER_SHARD: u128 = 256;
/// A smaller subtree costs more to hand out than to count.
const SHALLOWEST_SUBTREE: u32 = 3;

/// One of `count` parts of a perft, numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub number: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    /// Going by the key keeps transpositions in one shard, where its hash table can find them.
    fn owns(self, position: &Position) -> bool {
        Random::scramble(position.key()) % u64::from(self.count) + 1 == u64::from(self.number)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((number @ 1.., count @ ..=1_000_000)) if number <= count => {
                Ok(Self { number, count })
            }
            _ => Err("expected I/N, with I from 1 to N, and N at most 1000000"),
        }
    }
}

/// How many subtrees there are, and how many are done, for another thread to watch.
#[derive(Default)]
pub struct Progress {
    pub total: AtomicU64,
    pub done: AtomicU64,
    stopped: AtomicBool,
}

impl Progress {
    /// Makes the count end soon, with an error.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    #[inline(always)]
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }
}

/// Keeps the counts of finished subtrees, each under the moves that lead to it.
pub trait Journal: Send + Sync {
    fn recall(&self, line: &[Move]) -> Option<&[u128]>;
    fn record(&self, line: &[Move], counts: &[u128]) -> io::Result<()>;
}

/// What a subtree yields: one or more counts.
pub trait Total: Pod + Default + Send {
    fn plus(self, other: Self) -> Self;
    fn nodes(&self) -> u128;
    /// The total of the single leaf `position`, reached by `mv`, if that differs from a plain count.
    fn of_leaf(_mv: Move, _position: &Position) -> Option<Self> {
        None
    }
}

impl Total for u128 {
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }

    fn nodes(&self) -> u128 {
        *self
    }
}

pub struct Split<'a, F> {
    pub shard: Shard,
    pub is_parallel: bool,
    pub progress: &'a Progress,
    pub journal: Option<&'a dyn Journal>,
    /// Why the journal could not be written.
    pub failure: OnceLock<io::Error>,
    pub count: F,
}

impl<T: Total, F: Fn(&Position, u32) -> T + Sync> Split<'_, F> {
    pub fn run(&self, root: &Position, depth: u32) -> Counts<T> {
        if depth == 0 {
            let total = if self.shard.owns(root) {
                (self.count)(root, 0)
            } else {
                T::default()
            };
            return Counts {
                total,
                by_move: Vec::new(),
            };
        }
        let plies = self.plies_to_cut(root, depth);
        let by_move = self.map_moves(root, |mv| {
            (mv, self.descend(root, &[], mv, depth - 1, plies - 1))
        });
        Counts {
            total: by_move
                .iter()
                .fold(T::default(), |sum, &(_, part)| sum.plus(part)),
            by_move,
        }
    }

    /// The cut depends only on the position, the depth and the number of shards, so that shards
    /// run with different settings still add up.
    fn plies_to_cut(&self, root: &Position, depth: u32) -> u32 {
        let wanted = SUBTREES.max(SUBTREES_PER_SHARD * u128::from(self.shard.count));
        let mut plies = 1;
        loop {
            let subtrees =
                Walker::<_, false>::new(Baseline, None, self.progress).count(root, plies);
            if subtrees >= wanted
                || self.progress.is_stopped()
                || plies + SHALLOWEST_SUBTREE >= depth
            {
                self.progress.done.store(0, Relaxed);
                self.progress.total.store(subtrees as u64, Relaxed);
                return plies;
            }
            plies += 1;
        }
    }

    fn descend(
        &self,
        parent: &Position,
        line: &[Move],
        mv: Move,
        depth: u32,
        plies_to_cut: u32,
    ) -> T {
        let (position, line) = (parent.after(mv), [line, &[mv]].concat());
        if plies_to_cut > 0 {
            let parts = self.map_moves(&position, |mv| {
                self.descend(&position, &line, mv, depth - 1, plies_to_cut - 1)
            });
            return parts.into_iter().fold(T::default(), T::plus);
        }
        let count = || {
            let leaf = (depth == 0).then(|| T::of_leaf(mv, &position)).flatten();
            leaf.unwrap_or_else(|| (self.count)(&position, depth))
        };
        let total = self
            .shard
            .owns(&position)
            .then(|| self.recall_or(&line, count));
        self.progress.done.fetch_add(1, Relaxed);
        total.unwrap_or_default()
    }

    fn recall_or(&self, line: &[Move], count: impl FnOnce() -> T) -> T {
        let Some(journal) = self.journal else {
            return count();
        };
        if let Some(Ok(&[known])) = journal.recall(line).map(bytemuck::try_cast_slice) {
            return known;
        }
        let total = count();
        if !self.progress.is_stopped()
            && let Err(cause) = journal.record(line, bytemuck::cast_slice(&[total]))
        {
            self.failure.get_or_init(|| cause);
            self.progress.stop();
        }
        total
    }

    fn map_moves<R: Send>(&self, position: &Position, work: impl Fn(Move) -> R + Sync) -> Vec<R> {
        let moves = position.legal_moves();
        if self.is_parallel {
            moves
                .par_iter()
                .with_max_len(1)
                .map(|&mv| work(mv))
                .collect()
        } else {
            moves.into_iter().map(work).collect()
        }
    }
}
