//! What a search finds, and how it tells of it.

use arrayvec::ArrayVec;

use crate::chess::Move;
use crate::eval::{MAX_PLY, Score};
use crate::tt::Bound;

pub type Variation = ArrayVec<Move, MAX_PLY>;

/// A root move with its score and the play expected to follow. `moves` is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub depth: u32,
    pub selective_depth: usize,
    pub score: Score,
    pub bound: Bound,
    pub moves: Variation,
}

impl Line {
    pub fn exact(depth: u32, selective_depth: usize, score: Score, moves: &[Move]) -> Self {
        Self {
            depth,
            selective_depth,
            score,
            bound: Bound::Exact,
            moves: moves.iter().copied().collect(),
        }
    }

    pub fn best(&self) -> Move {
        self.moves[0]
    }

    /// Whether this line proves a win or a loss, and `other` none as quick.
    pub(in crate::search) fn proves_more_than(&self, other: &Self) -> bool {
        self.score.is_win() && self.bound.is_lower() && self.score > other.score
            || self.score.is_loss() && self.bound.is_upper() && self.score < other.score
    }
}

/// Puts `best` first, in place of the line that has its move, or else of the last.
pub(in crate::search) fn promote(lines: &mut [Line], best: Line) {
    let same = lines.iter().position(|line| line.best() == best.best());
    let replaced = same.unwrap_or(lines.len() - 1);
    lines[replaced] = Line {
        depth: lines[0].depth,
        ..best
    };
    lines[..=replaced].rotate_right(1);
}

/// News from a running search.
#[derive(Clone, Copy)]
pub enum Progress<'a> {
    /// An iteration has finished, with these lines, best first.
    Iteration(&'a [Line]),
    /// The score fell outside the window, which is being widened.
    Bounded(&'a Line),
    /// The root has turned to its `number`th move.
    Considering { depth: u32, mv: Move, number: usize },
}

/// An exact line of one of the opening moves.
#[cfg(test)]
pub(in crate::search) fn example(move_index: usize, depth: u32, score: Score) -> Line {
    let first = crate::chess::Position::start().legal_moves()[move_index];
    Line::exact(depth, 0, score, &[first])
}
