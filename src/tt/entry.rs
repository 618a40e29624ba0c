use crate::chess::ShortMove;
use crate::eval::Score;

/// What a stored score says of the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Nothing: the entry holds only an evaluation or a move.
    None,
    Lower,
    Upper,
    Exact,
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

/// What a search learnt of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub best: ShortMove,
    pub score: Score,
    /// The static evaluation, before correction. Meaningless in check.
    pub eval: Score,
    /// 0 for quiescence.
    pub depth: i32,
    pub bound: Bound,
    /// Whether the position has been on a principal variation.
    pub was_pv: bool,
}

/// How many searches the age counts before it wraps.
pub(super) const AGES: u8 = 32;

impl Entry {
    /// Whether the entry shows which side of `threshold` the true score is on.
    #[inline(always)]
    pub fn settles(&self, threshold: Score) -> bool {
        if self.score >= threshold {
            self.bound.is_lower()
        } else {
            self.bound.is_upper()
        }
    }

    /// The depth is stored plus one, so that no entry packs to zero, which marks an empty slot.
    #[inline(always)]
    pub(super) fn pack(&self, age: u8) -> u64 {
        u64::from(self.best.0)
            | u64::from(self.score.0 as u16) << 16
            | u64::from(self.eval.0 as u16) << 32
            | u64::from(self.depth as u8 + 1) << 48
            | (self.bound as u64) << 56
            | u64::from(self.was_pv) << 58
            | u64::from(age) << 59
    }

    #[inline(always)]
    pub(super) fn unpack(word: u64) -> Self {
        Self {
            best: ShortMove(word as u16),
            score: Score(i32::from((word >> 16) as i16)),
            eval: Score(i32::from((word >> 32) as i16)),
            depth: i32::from((word >> 48) as u8) - 1,
            bound: match word >> 56 & 3 {
                0 => Bound::None,
                1 => Bound::Lower,
                2 => Bound::Upper,
                _ => Bound::Exact,
            },
            was_pv: word >> 58 & 1 != 0,
        }
    }
}

/// How many searches ago a packed entry was written.
#[inline(always)]
pub(super) fn staleness(word: u64, age: u8) -> i32 {
    i32::from(age.wrapping_sub((word >> 59) as u8) % AGES)
}
