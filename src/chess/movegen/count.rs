//! The sink that only counts.

use super::{Gait, MoveSink, generate};
use crate::chess::{Bitboard, Board, CheckInfo, Color, Square};
use crate::platform::Cpu;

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

struct Counter(u32);

impl MoveSink for Counter {
    #[inline(always)]
    fn piece_moves(&mut self, _: Gait, _: Square, targets: Bitboard) {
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
