//! Counting move sequences.

use std::io;

use super::{Move, PerftMethod, PerftStatistics, Position, Settings};
use crate::perft::{self as inner, Counts, MAX_DEPTH, Progress};

/// Why there is no count.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PerftError {
    /// The number of threads is outside [`Settings::THREADS`].
    #[error("the threads must be from 1 to {most}, not {0}", most = Settings::THREADS.end())]
    ThreadCount(usize),
    /// The system would not give the hash table or the threads.
    #[error("{0}")]
    Refused(io::Error),
    /// The depth is above [`Perft::MAX_DEPTH`].
    #[error("depth {0} is beyond the limit of {MAX_DEPTH}")]
    TooDeep(u32),
    /// The count does not fit in 128 bits.
    #[error("the count does not fit in 128 bits")]
    Overflow,
}

impl PerftError {
    fn wrap(cause: inner::PerftError) -> Self {
        match cause {
            inner::PerftError::TooDeep(depth) => Self::TooDeep(depth),
            inner::PerftError::Overflow => Self::Overflow,
            inner::PerftError::Hash(_) => {
                Self::Refused(io::Error::new(io::ErrorKind::OutOfMemory, cause))
            }
            _ => Self::Refused(io::Error::other(cause)),
        }
    }
}

/// Counts the sequences of legal moves of a given length. Its threads and its hash table last from
/// count to count.
///
/// ```
/// use cavalcade::{Perft, PerftMethod, Position};
///
/// let (threads, hash_megabytes) = (2, 16);
/// let perft = Perft::new(PerftMethod::Bulk, threads, hash_megabytes)?;
/// assert_eq!(perft.count(&Position::start(), 5)?, 4_865_609);
/// # Ok::<(), cavalcade::PerftError>(())
/// ```
#[derive(derive_more::Debug)]
#[debug("Perft {{ .. }}")]
pub struct Perft(inner::Perft);

impl Perft {
    /// The greatest depth that can be counted.
    pub const MAX_DEPTH: u32 = MAX_DEPTH;

    /// A counter. It has no hash table if `hash_megabytes` is zero.
    ///
    /// # Errors
    /// If `threads` is out of range, or the system refuses them or the memory.
    pub fn new(
        method: PerftMethod,
        threads: usize,
        hash_megabytes: usize,
    ) -> Result<Self, PerftError> {
        if !Settings::THREADS.contains(&threads) {
            return Err(PerftError::ThreadCount(threads));
        }

        inner::Perft::new(method, threads, hash_megabytes)
            .map(Self)
            .map_err(PerftError::wrap)
    }

    /// How many sequences of `depth` moves there are. At depth 0 there is one.
    ///
    /// # Errors
    /// If the depth or the count is too great.
    pub fn count(&self, position: &Position, depth: u32) -> Result<u128, PerftError> {
        Ok(self.counts(position, depth)?.total)
    }

    /// Each first move with its part of the count. At depth 0 there are none.
    ///
    /// # Errors
    /// If the depth or the count is too great.
    pub fn divide(&self, position: &Position, depth: u32) -> Result<Vec<(Move, u128)>, PerftError> {
        let parts = self.counts(position, depth)?.by_move.into_iter();
        Ok(parts.map(|(mv, count)| (Move::wrap(mv), count)).collect())
    }

    /// How many of the sequences of `depth` moves end in a capture, a check, a mate and so on.
    ///
    /// ```
    /// use cavalcade::{Perft, PerftMethod, Position};
    ///
    /// let perft = Perft::new(PerftMethod::Bulk, 1, 0)?;
    /// let stats = perft.statistics(&Position::start(), 5)?;
    /// assert_eq!((stats.nodes, stats.captures), (4_865_609, 82_719));
    /// assert_eq!((stats.checks, stats.discovered_checks, stats.mates), (27_351, 6, 347));
    /// # Ok::<(), cavalcade::PerftError>(())
    /// ```
    ///
    /// # Errors
    /// If the depth or the count is too great.
    pub fn statistics(
        &self,
        position: &Position,
        depth: u32,
    ) -> Result<PerftStatistics, PerftError> {
        let counts = (self.0).statistics(&position.inner(), depth, &Progress::default());
        Ok(counts.map_err(PerftError::wrap)?.total)
    }

    fn counts(&self, position: &Position, depth: u32) -> Result<Counts<u128>, PerftError> {
        self.0
            .count(&position.inner(), depth, &Progress::default())
            .map_err(PerftError::wrap)
    }
}
