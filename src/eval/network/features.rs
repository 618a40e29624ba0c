//! The network's inputs, for the engine and the trainer alike: a piece on a square, as one side
//! sees it from where its king stands.

use super::format::{KingBuckets, PIECE_SQUARES};
use crate::chess::{Change, Color, Move, Square};

/// How one side sees the board: its own pieces as White's, and its king on files a to d.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct View(u32);

/// The bits of a view that turn a piece and its square to the side's point of view, by
/// exclusive-or. The rest are the first input of the king's bucket.
const TURN: u32 = 127;

impl View {
    #[inline(always)]
    pub fn new(buckets: &KingBuckets, side: Color, king: Square) -> Self {
        let mirror = if king.file() < 4 { 0 } else { 7 };
        let turn = (side.index() * (64 | 56)) | mirror;
        let seen = Square::from_index(king.index() ^ turn);
        let bucket = buckets.0[seen.rank() * 4 + seen.file() % 4];
        Self((usize::from(bucket) * PIECE_SQUARES + turn) as u32)
    }

    /// How many views there are with these buckets.
    pub fn count(buckets: &KingBuckets) -> usize {
        4 * buckets.count()
    }

    /// Which of those this is.
    #[inline(always)]
    pub fn index(self) -> usize {
        4 * (self.0 as usize / PIECE_SQUARES) + (self.0 / 64 % 2 * 2 + self.0 % 2) as usize
    }

    /// The inputs that `mv` switches on and off, and its victim's if it has one. This does not hold
    /// for castling.
    #[inline(always)]
    pub fn changes(self, mv: Move) -> [usize; 3] {
        [
            self.input((mv.promotion().unwrap_or(mv.piece()), mv.to())),
            self.input(mv.departure()),
            self.input((mv.victim(), mv.capture_square())),
        ]
    }

    /// The input that a piece on a square switches on.
    #[inline(always)]
    pub fn input(self, (piece, square): Change) -> usize {
        (self.0 & !TURN) as usize
            + ((piece.index() * 64 + square.index()) ^ (self.0 & TURN) as usize)
    }
}
