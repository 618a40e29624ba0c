use std::ops::{Add, Sub};

/// The deepest ply that a search reaches.
pub const MAX_PLY: usize = 128;

/// The worth of a position to the side to move.
///
/// From the top down come mates, tablebase wins and estimates. A proven result loses a point for
/// each ply from the root, so that the nearer one is preferred.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, derive_more::Neg)]
pub struct Score(pub i32);

impl Score {
    pub const DRAW: Self = Self(0);
    pub const INFINITE: Self = Self(32_001);
    const MATE: i32 = 32_000;
    /// A mate learnt from the table can lie beyond the deepest ply.
    const SLOWEST_MATE: i32 = Self::MATE - 1000;
    const TABLEBASE_WIN: i32 = Self::SLOWEST_MATE - 1;
    const SLOWEST_WIN: i32 = Self::TABLEBASE_WIN - 1000;
    const LARGEST_ESTIMATE: i32 = 19_000;

    /// An evaluation, kept well clear of the proven scores.
    #[inline(always)]
    pub fn estimate(value: i32) -> Self {
        Self(value.clamp(-Self::LARGEST_ESTIMATE, Self::LARGEST_ESTIMATE))
    }

    #[inline(always)]
    pub const fn mate_at(ply: usize) -> Self {
        Self(Self::MATE - ply as i32)
    }

    #[inline(always)]
    pub const fn tablebase_win_at(ply: usize) -> Self {
        Self(Self::TABLEBASE_WIN - ply as i32)
    }

    #[inline(always)]
    pub const fn is_win(self) -> bool {
        self.0 >= Self::SLOWEST_WIN
    }

    #[inline(always)]
    pub const fn is_loss(self) -> bool {
        self.0 <= -Self::SLOWEST_WIN
    }

    #[inline(always)]
    pub const fn is_decisive(self) -> bool {
        self.0.abs() >= Self::SLOWEST_WIN
    }

    /// The plies to mate, whichever side gives it.
    #[inline(always)]
    pub fn mate_plies(self) -> Option<usize> {
        let size = self.0.abs();
        (Self::SLOWEST_MATE..=Self::MATE)
            .contains(&size)
            .then(|| (Self::MATE - size) as usize)
    }

    /// The plies to a tablebase win, whichever side has it.
    pub fn tablebase_plies(self) -> Option<i32> {
        let size = self.0.abs();
        (Self::SLOWEST_WIN..=Self::TABLEBASE_WIN)
            .contains(&size)
            .then_some(Self::TABLEBASE_WIN - size)
    }

    /// The moves to mate: negative if the side to move is mated.
    pub fn mate_moves(self) -> Option<i32> {
        self.mate_plies()
            .map(|plies| self.0.signum() * plies.div_ceil(2) as i32)
    }

    /// The same result, with its distance counted from `plies` further down the line.
    #[inline(always)]
    pub fn recounted(self, plies: i32) -> Self {
        if self.is_decisive() {
            self + self.0.signum() * plies
        } else {
            self
        }
    }

    /// Halfway to `other`, unless either is proven: an average of proofs proves nothing.
    #[inline(always)]
    pub fn softened(self, other: Self) -> Self {
        if self.is_decisive() || other.is_decisive() {
            self
        } else {
            Self((self.0 + other.0) / 2)
        }
    }
}

impl Add<i32> for Score {
    type Output = Self;

    #[inline(always)]
    fn add(self, margin: i32) -> Self {
        Self(self.0 + margin)
    }
}

impl Sub<i32> for Score {
    type Output = Self;

    #[inline(always)]
    fn sub(self, margin: i32) -> Self {
        Self(self.0 - margin)
    }
}

impl Sub for Score {
    type Output = i32;

    #[inline(always)]
    fn sub(self, other: Self) -> i32 {
        self.0 - other.0
    }
}
