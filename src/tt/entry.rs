//! What a search learnt of a position.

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
    /// 0 for quiescence.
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
}
