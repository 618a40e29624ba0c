//! What the tables say of a position.

use std::ops::Neg;

use crate::eval::Score;

/// The result with best play for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Loss,
    Draw,
    Win,
}

impl Outcome {
    /// The score of a position with this result, `ply` plies from the root.
    pub fn score_at(self, ply: usize) -> Score {
        match self {
            Self::Loss => -Score::tablebase_win_at(ply),
            Self::Draw => Score::DRAW,
            Self::Win => Score::tablebase_win_at(ply),
        }
    }
}

/// A result as the tables hold it. In a cursed win, the fifty-move rule saves the loser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wdl {
    Loss,
    BlessedLoss,
    Draw,
    CursedWin,
    Win,
}

impl Wdl {
    pub(super) const ALL: [Self; 5] = [
        Self::Loss,
        Self::BlessedLoss,
        Self::Draw,
        Self::CursedWin,
        Self::Win,
    ];

    pub fn outcome(self, has_fifty_move_rule: bool) -> Outcome {
        match self {
            Self::BlessedLoss if !has_fifty_move_rule => Outcome::Loss,
            Self::CursedWin if !has_fifty_move_rule => Outcome::Win,
            Self::Loss => Outcome::Loss,
            Self::Win => Outcome::Win,
            _ => Outcome::Draw,
        }
    }

    /// The distance of a position with this result, if its best move zeroes the count.
    pub(super) fn zeroing_distance(self) -> u32 {
        match self {
            Self::Win | Self::Loss => 1,
            Self::CursedWin | Self::BlessedLoss => 101,
            Self::Draw => 0,
        }
    }
}

impl Neg for Wdl {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ALL[Self::Win as usize - self as usize]
    }
}

/// The distance to the next capture, pawn move or mate, with best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dtz {
    /// It is 0 in a draw, and over 100 in a cursed win.
    pub plies: u32,
    /// If not, `plies` may be one too few.
    pub is_exact: bool,
}

impl Dtz {
    pub(super) fn exactly(plies: u32) -> Self {
        Self {
            plies,
            is_exact: true,
        }
    }
}
