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
    /// As `Reuse`, and walk only one of the orders of moves that lead to the same position.
    Commute,
}

/// The last moves of a count by kind, as in the Chess Programming Wiki's tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PerftStatistics {
    /// All the moves, which is what [`Perft::count`] gives.
    pub nodes: u128,
    /// Captures, those en passant included.
    pub captures: u128,
    /// Captures en passant.
    pub en_passant: u128,
    /// Castling moves.
    pub castles: u128,
    /// Promotions, with one for each piece that may be chosen.
    pub promotions: u128,
    /// Checks of every kind, mates included.
    pub checks: u128,
    /// Checks by one piece that did not move, unless they mate.
    pub discovered_checks: u128,
    /// Checks by two pieces, unless they mate.
    pub double_checks: u128,
    /// Checkmates.
    pub mates: u128,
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
            PerftMethod::Commute => inner::Method::Commute,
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
        let total = counts.map_err(PerftError::wrap)?.total;
        Ok(PerftStatistics {
            nodes: total.nodes,
            captures: total.captures,
            en_passant: total.en_passant,
            castles: total.castles,
            promotions: total.promotions,
            checks: total.checks,
            discovered_checks: total.discovered_checks,
            double_checks: total.double_checks,
            mates: total.mates,
        })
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
