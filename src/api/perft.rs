//! Counting move sequences.

use std::{fmt, io};

use super::{Move, Position, Settings};
use crate::perft::{self as inner, Counts, MAX_DEPTH, Progress};

/// How the last plies are counted. Every method gives the same count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PerftMethod {
    /// Count the last ply without playing it.
    #[default]
    Bulk,
    /// Play every leaf, as a search would.
    Make,
    /// As `Bulk`, and count the replies once for all the moves that cannot change them.
    Reuse,
}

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
        let method = match method {
            PerftMethod::Bulk => inner::Method::Bulk,
            PerftMethod::Make => inner::Method::Make,
            PerftMethod::Reuse => inner::Method::Reuse,
        };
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

    fn counts(&self, position: &Position, depth: u32) -> Result<Counts<u128>, PerftError> {
        self.0
            .count(&position.inner(), depth, &Progress::default())
            .map_err(PerftError::wrap)
    }
}

impl fmt::Debug for Perft {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Perft").finish_non_exhaustive()
    }
}
