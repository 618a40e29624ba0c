//! The last moves of a count, sorted by kind as in the Chess Programming Wiki's tables.

use super::total::Total;
use crate::chess::{Bitboard, Move, Position};

/// The last moves of a count by kind, as in the Chess Programming Wiki's tables.
// The order of the fields is that of a checkpoint's records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Statistics {
    /// All the moves, which is what a plain count gives.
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
    /// Checkmates.
    pub mates: u128,
    /// Checks by one piece that did not move, unless they mate.
    pub discovered_checks: u128,
    /// Checks by two pieces, unless they mate.
    pub double_checks: u128,
}

impl Statistics {
    /// The counts with their names, in the order of the published tables.
    pub fn columns(&self) -> [(&'static str, u128); 9] {
        [
            ("nodes", self.nodes),
            ("captures", self.captures),
            ("en_passant", self.en_passant),
            ("castles", self.castles),
            ("promotions", self.promotions),
            ("checks", self.checks),
            ("discovered_checks", self.discovered_checks),
            ("double_checks", self.double_checks),
            ("mates", self.mates),
        ]
    }

    /// Counts a check, after a move that put men on `arrivals`. The tables call no mate a
    /// discovered or a double check, and no double check a discovered one.
    #[inline(always)]
    pub(super) fn add_check(&mut self, checkers: Bitboard, arrivals: Bitboard, is_mate: bool) {
        self.checks += 1;
        if is_mate {
            self.mates += 1;
        } else if checkers.several() {
            self.double_checks += 1;
        } else if (checkers & arrivals).is_empty() {
            self.discovered_checks += 1;
        }
    }
}

impl Total for Statistics {
    /// Most totals of two plies fit in one word.
    const WIDTHS: &[u32] = &[12, 9, 3, 7, 7, 8, 3, 4, 3];

    #[inline(always)]
    fn of_leaf(mv: Move, position: &Position) -> Self {
        let mut leaf = Self {
            captures: mv.captured().is_some().into(),
            en_passant: mv.is_en_passant().into(),
            castles: mv.is_castle().into(),
            promotions: mv.promotion().is_some().into(),
            ..Self::of_root()
        };
        if position.in_check() {
            // In castling, only the rook can give check.
            let (_, to) = if mv.is_castle() {
                mv.rook_changes().1
            } else {
                mv.arrival()
            };
            let checkers = position.check_info().checkers;
            leaf.add_check(checkers, to.bit(), position.is_checkmate());
        }
        leaf
    }
}
