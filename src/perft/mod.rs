//! Perft: counting the move sequences of a given length.

mod bulk;
mod checks;
mod classify;
mod commute;
mod lanes;
mod make;
mod positions;
mod progress;
mod reuse;
mod shard;
mod split;
mod statistics;
mod table;
mod total;
mod unique;

pub use positions::standard_fen;
pub use progress::Progress;
pub use shard::{Cut, Shard};
pub use split::Journal;
pub use statistics::Statistics;

use std::io;
use std::sync::Arc;

use rayon::ThreadPoolBuildError;

use crate::chess::{Move, Position};
use crate::platform::{CodePath, JoinedPool, OutOfMemory, dispatch};
use bulk::{Nodes, Walker};
use commute::Role;
use shard::Frontier;
use split::Split;
use table::Table;
use total::Total;
use unique::UniqueCount;

pub const MAX_DEPTH: u32 = 64;
/// Each ply takes tens of kilobytes of stack, and the caller may have only one megabyte.
const DEEPEST_ON_ANY_STACK: u32 = 8;
/// One thread gains nothing from cutting the tree, until there is progress to show.
const DEEPEST_UNCUT: u32 = 7;

/// How the last plies are counted. Every method gives the same count.
#[derive(Clone, Copy, Debug, Default, derive_more::Display, PartialEq, Eq, Hash)]
#[display("{}", self.name())]
#[non_exhaustive]
pub enum Method {
    /// Count the last ply without playing it
    #[default]
    Bulk,
    /// Play every leaf with the search's own moves and make-move
    Make,
    /// As bulk, and count the replies once for all the moves that cannot change them
    Reuse,
    /// As reuse, and walk only one of the orders of moves that lead to the same position
    Commute,
}

impl Method {
    /// The name that the command line uses.
    pub fn name(self) -> &'static str {
        ["bulk", "make", "reuse", "commute"][self as usize]
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PerftError {
    #[error("cannot make the hash table: {0}")]
    Hash(#[from] OutOfMemory),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] ThreadPoolBuildError),
    #[error("depth {0} is beyond the limit of {MAX_DEPTH}")]
    TooDeep(u32),
    #[error("the count does not fit in 128 bits")]
    Overflow,
    #[error("{0} MB of hash is too little for the distinct positions at that depth, even in parts")]
    TooMany(usize),
    #[error("the count was stopped")]
    Stopped,
    #[error("cannot write the checkpoint: {0}")]
    Journal(io::Error),
}

/// A total, and each first move's part of it.
pub struct Counts<T> {
    pub total: T,
    pub by_move: Vec<(Move, T)>,
}

/// A counter, with its threads and its hash table, which lasts from count to count.
pub struct Perft {
    pub method: Method,
    pub path: CodePath,
    pub shard: Shard,
    pub cut: Cut,
    /// It must belong to the position, the depth, the shard and the cut that are counted.
    pub journal: Option<Arc<dyn Journal>>,
    table: Option<Table>,
    pool: Option<JoinedPool>,
}

impl Perft {
    /// No hash table is used if `hash_megabytes` is zero.
    pub fn new(method: Method, threads: usize, hash_megabytes: usize) -> Result<Self, PerftError> {
        let table = (hash_megabytes > 0)
            .then(|| Table::new(hash_megabytes))
            .transpose()?;
        let pool = (threads > 1)
            .then(|| JoinedPool::new(threads))
            .transpose()?;
        Ok(Self {
            method,
            path: CodePath::chosen(),
            shard: Shard::WHOLE,
            cut: Cut::ByFamily,
            journal: None,
            table,
            pool,
        })
    }

    /// Whether the hash table, as far as it has been used, lies on huge pages.
    pub fn has_huge_pages(&self) -> bool {
        self.table.as_ref().is_some_and(Table::has_huge_pages)
    }

    pub fn count(
        &self,
        position: &Position,
        depth: u32,
        progress: &Progress,
    ) -> Result<Counts<u128>, PerftError> {
        let is_whole = self.table.is_none() && self.journal.is_none() && self.shard == Shard::WHOLE;
        if self.method == Method::Commute && is_whole && depth >= commute::LEAST_DEPTH {
            return self.on_own_threads(depth, || self.commute(position, depth, progress));
        }
        self.run(position, depth, progress, |position, depth| {
            self.count_whole(position, depth, progress)
        })
    }

    /// Moves commute only within a subtree, so this method cuts the tree in its own way if it may.
    fn commute(
        &self,
        root: &Position,
        depth: u32,
        progress: &Progress,
    ) -> Result<Counts<u128>, PerftError> {
        let role = match self.pool {
            Some(_) => Role::ParallelRoot,
            None => Role::Root,
        };
        let parts = dispatch!(self.path, |cpu| commute::divide(
            cpu, root, depth, progress, role
        ));
        if progress.is_stopped() {
            return Err(PerftError::Stopped);
        }
        Ok(Counts {
            total: parts.iter().sum(),
            by_move: root.legal_moves().into_iter().zip(parts).collect(),
        })
    }

    /// One subtree, uncut and on this thread.
    pub fn count_whole(&self, position: &Position, depth: u32, progress: &Progress) -> u128 {
        let table = self.table.as_ref();
        dispatch!(self.path, |cpu| match self.method {
            Method::Bulk =>
                Walker::<_, Nodes<false>>::new(cpu, table, progress).count(position, depth),
            // A hash table finds the same transpositions, and more.
            Method::Commute if table.is_none() =>
                commute::count(&mut Walker::new(cpu, None, progress), position, depth),
            Method::Reuse | Method::Commute =>
                Walker::<_, Nodes<true>>::new(cpu, table, progress).count(position, depth),
            Method::Make => make::count(cpu, table, progress, position, depth),
        })
    }

    /// Sorts the last moves by kind. Every method but `Make` does so in bulk.
    pub fn statistics(
        &self,
        position: &Position,
        depth: u32,
        progress: &Progress,
    ) -> Result<Counts<Statistics>, PerftError> {
        let table = self.table.as_ref();
        self.run(position, depth, progress, |position, depth| {
            dispatch!(self.path, |cpu| match self.method {
                Method::Make => make::count(cpu, table, progress, position, depth),
                _ => Walker::<_, Statistics>::new(cpu, table, progress).count(position, depth),
            })
        })
    }

    /// How many distinct positions there are at `depth`. This uses `megabytes` of its own, and
    /// neither the hash table nor the shard.
    pub fn unique(
        &self,
        position: &Position,
        depth: u32,
        megabytes: usize,
        progress: &Progress,
    ) -> Result<u128, PerftError> {
        let count = UniqueCount {
            path: self.path,
            is_parallel: self.pool.is_some(),
            megabytes,
            progress,
        };
        self.on_own_threads(depth, || count.run(position, depth))
    }

    fn run<T: Total>(
        &self,
        position: &Position,
        depth: u32,
        progress: &Progress,
        count: impl Fn(&Position, u32) -> T + Send + Sync,
    ) -> Result<Counts<T>, PerftError> {
        if depth == 0 {
            let total = self.shard.owns_key(position).then(T::of_root);
            return Ok(Counts {
                total: total.unwrap_or_default(),
                by_move: Vec::new(),
            });
        }
        self.on_own_threads(depth, || {
            let is_alone = self.pool.is_none() && self.journal.is_none();
            let frontier = if is_alone && self.shard == Shard::WHOLE && depth <= DEEPEST_UNCUT {
                Frontier::uncut(depth)
            } else {
                Frontier::new(position, depth, self.shard, self.cut, progress)
            };
            let split = Split {
                frontier,
                is_parallel: self.pool.is_some(),
                table: self.table.as_ref(),
                progress,
                journal: self.journal.as_deref(),
                failure: Default::default(),
                count,
            };
            split.run(position, depth)
        })
    }

    fn on_own_threads<R: Send>(
        &self,
        depth: u32,
        work: impl FnOnce() -> Result<R, PerftError> + Send,
    ) -> Result<R, PerftError> {
        match &self.pool {
            _ if depth > MAX_DEPTH => Err(PerftError::TooDeep(depth)),
            Some(pool) => pool.install(work),
            None if depth > DEEPEST_ON_ANY_STACK => JoinedPool::new(1)?.install(work),
            None => work(),
        }
    }
}
