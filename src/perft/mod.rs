//! Perft: counting the move sequences of a given length.

mod bulk;
mod lanes;
mod make;
mod reuse;
mod split;
mod statistics;
mod table;

pub use split::{Journal, Progress, Shard};
pub use statistics::Statistics;

use std::sync::Arc;
use std::{fmt, io};

use rayon::ThreadPoolBuildError;

use crate::chess::{Move, Position};
use crate::platform::{CodePath, JoinedPool, OutOfMemory, dispatch};
use bulk::Walker;
use split::{Split, Total};
use table::Table;

pub const MAX_DEPTH: u32 = 64;
/// Each ply takes tens of kilobytes of stack, and the caller may have only one megabyte.
const DEEPEST_ON_ANY_STACK: u32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Count the last ply without playing it
    #[default]
    Bulk,
    /// Play every leaf with the search's own moves and make-move
    Make,
    /// As bulk, and count the replies once for all the moves that cannot change them
    Reuse,
}

impl Method {
    /// The name that the command line uses.
    pub fn name(self) -> &'static str {
        ["bulk", "make", "reuse"][self as usize]
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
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
    /// It must belong to the position, the depth and the shard that are counted.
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
        self.run(position, depth, progress, |position, depth| {
            self.count_whole(position, depth, progress)
        })
    }

    /// One subtree, uncut and on this thread.
    pub fn count_whole(&self, position: &Position, depth: u32, progress: &Progress) -> u128 {
        let table = self.table.as_ref();
        dispatch!(self.path, |cpu| match self.method {
            Method::Bulk => Walker::<_, false>::new(cpu, table, progress).count(position, depth),
            Method::Reuse => Walker::<_, true>::new(cpu, table, progress).count(position, depth),
            Method::Make => make::count(cpu, table, progress, position, depth),
        })
    }

    /// Classifies the last moves. Every one is played, whatever the method, and nothing is hashed.
    pub fn statistics(
        &self,
        position: &Position,
        depth: u32,
        progress: &Progress,
    ) -> Result<Counts<Statistics>, PerftError> {
        self.run(position, depth, progress, |position, depth| {
            dispatch!(self.path, |cpu| statistics::gather(
                cpu, progress, position, depth
            ))
        })
    }

    fn run<T: Total>(
        &self,
        position: &Position,
        depth: u32,
        progress: &Progress,
        count: impl Fn(&Position, u32) -> T + Sync,
    ) -> Result<Counts<T>, PerftError> {
        if depth > MAX_DEPTH {
            return Err(PerftError::TooDeep(depth));
        }
        let split = Split {
            shard: self.shard,
            is_parallel: self.pool.is_some(),
            progress,
            journal: self.journal.as_deref(),
            failure: Default::default(),
            count,
        };
        let counts = match &self.pool {
            Some(pool) => pool.install(|| split.run(position, depth)),
            None if depth > DEEPEST_ON_ANY_STACK => {
                JoinedPool::new(1)?.install(|| split.run(position, depth))
            }
            None => split.run(position, depth),
        };
        if let Some(cause) = split.failure.into_inner() {
            Err(PerftError::Journal(cause))
        } else if progress.is_stopped() {
            Err(PerftError::Stopped)
        } else if counts.total.nodes() == u128::MAX {
            // Sums saturate, so an overflow anywhere shows in the total.
            Err(PerftError::Overflow)
        } else {
            Ok(counts)
        }
    }
}
