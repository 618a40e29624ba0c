//! The network's inputs, for the engine and the trainer alike: a piece on a square, as one side
//! sees it from where its king stands.

use super::format::{KingBuckets, PIECE_SQUARES};
use crate::chess::{Change, Color, Square};

/// How one side sees the board: its own pieces as White's, and its king on files a to d.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct View {
    /// Exclusive-or this turns a piece and its square to the side's point of view.
    turn: u32,
    /// The first input of the king's bucket.
    first: u32,
}

impl View {
    #[inline(always)]
    pub fn new(buckets: &KingBuckets, side: Color, king: Square) -> Self {
        let mirror = if king.file() < 4 { 0 } else { 7 };
        let turn = (side.index() * (64 | 56)) | mirror;
        let seen = Square::new(king.index() ^ turn);
        let bucket = buckets.0[seen.rank() * 4 + seen.file() % 4];
        Self {
            turn: turn as u32,
            first: u32::from(bucket) * PIECE_SQUARES as u32,
        }
    }

    /// How many views there are with these buckets.
    pub fn count(buckets: &KingBuckets) -> usize {
        4 * buckets.count()
    }

    /// Which of those this is.
    #[inline(always)]
    pub fn index(self) -> usize {
        4 * (self.first as usize / PIECE_SQUARES) + (self.turn / 64 * 2 + self.turn % 2) as usize
    }

    /// The input that a piece on a square switches on.
    #[inline(always)]
    pub fn input(self, (piece, square): Change) -> usize {
        self.first as usize + ((piece.index() * 64 + square.index()) ^ self.turn as usize)
    }
}
