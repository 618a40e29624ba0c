//! What a search learnt of a position.

use std::hint::select_unpredictable;

use crate::chess::ShortMove;
use crate::eval::Score;

/// What a stored score says of the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Nothing: the entry holds only a move.
    None,
    Lower = 1,
    Upper = 2,
    /// Both of those, bit for bit.
    Exact = 3,
}

impl Bound {
    /// The bound of a search that returned `score` for this window.
    #[inline(always)]
    pub fn of(score: Score, alpha: Score, beta: Score) -> Self {
        if score >= beta {
            Self::Lower
        } else if score > alpha {
            Self::Exact
        } else {
            Self::Upper
        }
    }

    #[inline(always)]
    pub fn is_lower(self) -> bool {
        matches!(self, Self::Lower | Self::Exact)
    }

    #[inline(always)]
    pub fn is_upper(self) -> bool {
        matches!(self, Self::Upper | Self::Exact)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub best: ShortMove,
    pub score: Score,
    pub depth: i32,
    pub bound: Bound,
    /// Whether the position has been on a principal variation.
    pub was_pv: bool,
}

impl Entry {
    /// Whether the entry shows which side of `threshold` the true score is on.
    #[inline(always)]
    pub fn settles(&self, threshold: Score) -> bool {
        let needed = if self.score >= threshold {
            Bound::Lower
        } else {
            Bound::Upper
        };
        self.bound as u8 & needed as u8 != 0
    }

    /// The stored estimate, if it is known to be nearer the truth than `eval`, or else `eval`.
    #[inline(always)]
    pub fn refined(&self, eval: Score) -> Score {
        let is_better = !self.score.is_decisive() & self.settles(eval);
        select_unpredictable(is_better, self.score, eval)
    }
}
