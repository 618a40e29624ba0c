//! Statistics in bulk. The last moves are sorted by kind as sets of targets.

use arrayvec::ArrayVec;

use super::bulk::{LastPlies, list_children};
use super::checks::Checks;
use super::lanes::Queue;
use super::statistics::Statistics;
use crate::chess::movegen::{MoveSink, Movement, generate};
use crate::chess::{Bitboard, Board, CheckInfo, Color, Square};
use crate::platform::{Cpu, enter};

impl LastPlies for Statistics {
    type Total = Self;

    #[inline(always)]
    fn one_ply<const WHITE: bool>(cpu: impl Cpu, board: &Board) -> Self {
        let mut total = Self::default();
        classify::<WHITE>(cpu, board, &mut total);
        total
    }

    #[inline(always)]
    fn two_plies<const WHITE: bool>(cpu: impl Cpu, _: &mut Queue, board: &Board) -> Self {
        let (mut children, mut total) = (ArrayVec::new(), Self::default());
        list_children(cpu, board, &mut children);
        for child in &children {
            if WHITE {
                classify::<false>(cpu, child, &mut total);
            } else {
                classify::<true>(cpu, child, &mut total);
            }
        }
        total
    }
}

/// Adds the moves of White, or of Black, to `total`.
#[inline(always)]
fn classify<const WHITE: bool>(cpu: impl Cpu, board: &Board, total: &mut Statistics) {
    enter!(cpu, {
        let us = Color::white_if(WHITE);
        let check_info = CheckInfo::of(board, us);
        let mut sink = Classifier {
            prey: board.by_color(!us),
            nodes: 0,
            captures: 0,
            checks: &mut Checks::<_, WHITE>::new(cpu, board, total),
        };
        if (check_info.checkers | check_info.pins()).is_empty() {
            generate(cpu, board, us, &CheckInfo::default(), &mut sink);
        } else {
            generate(cpu, board, us, &check_info, &mut sink);
        }
        sink.checks.total.nodes += u128::from(sink.nodes);
        sink.checks.total.captures += u128::from(sink.captures);
    })
}

/// A sink that counts moves by kind, and passes them all on to `checks`.
struct Classifier<'a, 'b, C, const WHITE: bool> {
    prey: Bitboard,
    /// These are kept apart from the total, so as to stay in registers.
    nodes: u32,
    captures: u32,
    checks: &'a mut Checks<'b, C, WHITE>,
}

impl<C, const WHITE: bool> Classifier<'_, '_, C, WHITE> {
    #[inline(always)]
    fn count(&mut self, targets: Bitboard, moves_each: u32) {
        self.nodes += moves_each * targets.len();
        self.captures += moves_each * (targets & self.prey).len();
    }
}

impl<C: Cpu, const WHITE: bool> MoveSink for Classifier<'_, '_, C, WHITE> {
    #[inline(always)]
    fn piece_moves(&mut self, movement: Movement, from: Square, targets: Bitboard) {
        self.count(targets, 1);
        self.checks.piece_moves(movement, from, targets);
    }

    #[inline(always)]
    fn pawn_moves(&mut self, step: i8, targets: Bitboard) {
        self.count(targets, 1);
        self.checks.pawn_moves(step, targets);
    }

    #[inline(always)]
    fn double_pushes(&mut self, step: i8, targets: Bitboard) {
        self.count(targets, 1);
        self.checks.double_pushes(step, targets);
    }

    #[inline(always)]
    fn promotions(&mut self, step: i8, targets: Bitboard) {
        self.count(targets, 4);
        self.checks.total.promotions += u128::from(4 * targets.len());
        self.checks.promotions(step, targets);
    }

    #[inline(always)]
    fn en_passant(&mut self, from: Square, to: Square) {
        self.nodes += 1;
        self.captures += 1;
        self.checks.total.en_passant += 1;
        self.checks.en_passant(from, to);
    }

    #[inline(always)]
    fn castle(&mut self, king: Square, rook: Square) {
        self.nodes += 1;
        self.checks.total.castles += 1;
        self.checks.castle(king, rook);
    }
}
