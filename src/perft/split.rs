//! Cuts the tree into many subtrees, for threads to take and a journal to log.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::shard::{Frontier, paths};
use super::table::{Key, Table};
use super::total::Total;
use super::{Counts, PerftError, Progress};
use crate::chess::{Move, Position};

/// Keeps the counts of finished subtrees, each under the moves that lead to it.
pub trait Journal: Send + Sync {
    fn recall(&self, line: &[Move]) -> Option<&[u128]>;
    fn record(&self, line: &[Move], counts: &[u128]) -> io::Result<()>;
}

pub struct Split<'a, F> {
    pub frontier: Frontier,
    pub is_parallel: bool,
    pub table: Option<&'a Table>,
    pub progress: &'a Progress,
    pub journal: Option<&'a dyn Journal>,
    /// Why the count stopped itself.
    pub failure: OnceLock<PerftError>,
    /// Counts all of a subtree.
    pub count: F,
}

impl<T: Total, F: Fn(&Position, u32) -> T + Sync> Split<'_, F> {
    /// `depth` must be at least 1.
    pub fn run(self, root: &Position, depth: u32) -> Result<Counts<T>, PerftError> {
        let plies = self.frontier.subtree_plies;
        let subtrees = paths(root, plies, self.progress);
        self.progress.begin(subtrees as u64);
        let by_move = self.map_moves(root, |mv| {
            (mv, self.descend(root, &[], mv, depth - 1, plies - 1))
        });
        let parts = by_move.iter().map(|&(_, part)| part);
        let total = parts.fold(T::default(), T::plus);
        if let Some(cause) = self.failure.into_inner() {
            Err(cause)
        } else if self.progress.is_stopped() {
            Err(PerftError::Stopped)
        } else if total.overflows() {
            Err(PerftError::Overflow)
        } else {
            Ok(Counts { total, by_move })
        }
    }

    /// The total after `mv`, which lies `plies` above the subtrees and `depth` above the leaves.
    fn descend(&self, parent: &Position, line: &[Move], mv: Move, depth: u32, plies: u32) -> T {
        let (position, line) = (parent.after(mv), [line, &[mv]].concat());
        if plies > 0 {
            let parts = self.map_moves(&position, |mv| {
                self.descend(&position, &line, mv, depth - 1, plies - 1)
            });
            return parts.into_iter().fold(T::default(), T::plus);
        }
        let count = || match depth {
            0 => T::of_leaf(mv, &position),
            _ => self.share(&position, self.key(&position, depth), depth),
        };
        let is_owned = depth > self.frontier.depth || self.frontier.owns(parent, mv);
        let total = is_owned.then(|| self.recall_or(&line, count));
        self.progress.done.fetch_add(1, Relaxed);
        if total.is_some_and(|total| total.overflows()) {
            self.fail(PerftError::Overflow);
        }
        total.unwrap_or_default()
    }

    /// This shard's share of a subtree. The table sees to it that a position above the frontier is
    /// walked once, however many paths lead to it.
    fn share(&self, position: &Position, key: Key, depth: u32) -> T {
        let count = || {
            if depth == self.frontier.depth {
                return (self.count)(position, depth);
            } else if self.progress.is_stopped() {
                return T::default();
            }
            let (depth, mut children) = (depth - 1, Vec::new());
            for &mv in &position.legal_moves() {
                if depth > self.frontier.depth || self.frontier.owns(position, mv) {
                    let child = position.after(mv);
                    children.push((child, self.key(&child, depth)));
                }
            }
            let shares = children.iter();
            shares.fold(T::default(), |sum, (child, key)| {
                sum.plus(self.share(child, *key, depth))
            })
        };
        self.table
            .map_or_else(count, |table| table.get_or(key, self.progress, count))
    }

    /// Also starts to fetch the key's entry.
    fn key(&self, position: &Position, depth: u32) -> Key {
        let mut key = Key::new(position, depth);
        if depth > self.frontier.depth {
            key = key.salted(self.frontier.salt());
        }
        self.table.inspect(|table| table.prefetch(key));
        key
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
            && let Err(cause) = journal.record(line, total.counts())
        {
            self.fail(PerftError::Journal(cause));
        }
        total
    }

    fn fail(&self, cause: PerftError) {
        self.failure.get_or_init(|| cause);
        self.progress.stop();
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
