//! The sink that only counts.

use super::{MoveSink, Movement, generate};
use crate::chess::{Bitboard, Board, CheckInfo, Color, Position, Square};
use crate::platform::{Cpu, enter};

/// The number of legal moves of `us`, which should be a constant.
#[inline(always)]
pub fn count_moves(cpu: impl Cpu, board: &Board, us: Color) -> u32 {
    let (check_info, mut counter) = (CheckInfo::of(board, us), Counter(0));
    if (check_info.checkers | check_info.pins()).is_empty() {
        // Most positions have no check or pin, and get a copy of the generator without the masks.
        generate(cpu, board, us, &CheckInfo::default(), &mut counter);
    } else {
        generate(cpu, board, us, &check_info, &mut counter);
    }
    counter.0
}

impl Position {
    /// Whether there is a legal move.
    #[inline(always)]
    pub fn can_move(&self, cpu: impl Cpu) -> bool {
        !self.in_check() && self.has_free_pawn() || self.mobility(cpu) > 0
    }

    /// Whether a pawn is neither blocked nor pinned. That nearly always shows at once that the
    /// position is no stalemate.
    #[inline(always)]
    pub fn has_free_pawn(&self) -> bool {
        let us = self.side_to_move();
        let pawns = self.pawns() & self.by_color(us) & !self.check_info().pins();
        (Bitboard(pawns.0.rotate_left(us.forward() as u32)) & !self.occupied()).any()
    }

    /// The number of legal moves.
    #[inline(always)]
    pub fn mobility(&self, cpu: impl Cpu) -> u32 {
        enter!(cpu, {
            let mut counter = Counter(0);
            generate(
                cpu,
                self,
                self.side_to_move(),
                self.check_info(),
                &mut counter,
            );
            counter.0
        })
    }
}

struct Counter(u32);

impl MoveSink for Counter {
    #[inline(always)]
    fn piece_moves(&mut self, _: Movement, _: Square, targets: Bitboard) {
        self.0 += targets.len();
    }

    #[inline(always)]
    fn pawn_moves(&mut self, _: i8, targets: Bitboard) {
        self.0 += targets.len();
    }

    #[inline(always)]
    fn double_pushes(&mut self, _: i8, targets: Bitboard) {
        self.0 += targets.len();
    }

    #[inline(always)]
    fn promotions(&mut self, _: i8, targets: Bitboard) {
        self.0 += 4 * targets.len();
    }

    #[inline(always)]
    fn en_passant(&mut self, _: Square, _: Square) {
        self.0 += 1;
    }

    #[inline(always)]
    fn castle(&mut self, _: Square, _: Square) {
        self.0 += 1;
    }
}
