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
    pub fn of(wdl: Wdl, has_fifty_move_rule: bool) -> Self {
        match wdl {
            Wdl::BlessedLoss if !has_fifty_move_rule => Self::Loss,
            Wdl::CursedWin if !has_fifty_move_rule => Self::Win,
            Wdl::Loss => Self::Loss,
            Wdl::Win => Self::Win,
            _ => Self::Draw,
        }
    }

    /// The score of a position with this result, `ply` plies from the root.
    pub fn score_at(self, ply: usize) -> Score {
        match self {
            Self::Loss => -Score::tablebase_win_at(ply),
            Self::Draw => Score::DRAW,
            Self::Win => Score::tablebase_win_at(ply),
        }
    }
}

/// The result of best play for the side to move, if the fifty-move count is zero. Worse is less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wdl {
    /// A loss.
    Loss,
    /// A loss but for the fifty-move rule.
    BlessedLoss,
    /// A draw.
    Draw,
    /// A win but for the fifty-move rule.
    CursedWin,
    /// A win.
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
