//! Counts the checks and mates among a board's moves. Most checks are seen on sets of targets, and
//! the only moves that are played are those that may mate or uncover a check.

use std::hint::{cold_path, select_unpredictable};

use super::statistics::Statistics;
use crate::chess::movegen::{MoveSink, Movement, Successors, count_moves};
use crate::chess::{
    Bitboard, Board, CheckInfo, Color, PieceKind, Square, attacks, castling, sliders,
};
use crate::platform::{Cpu, enter};

/// A sink for the moves of White, or of Black. Whatever it does with a move that may give check is
/// out of line, which leaves the generator its registers.
pub struct Checks<'a, C, const WHITE: bool> {
    cpu: C,
    board: &'a Board,
    /// The opponent's king, and the squares that it sees.
    king: Square,
    diagonal: Bitboard,
    straight: Bitboard,
    /// The men that alone stand between it and one of our sliders.
    discoverers: Bitboard,
    /// Its men that no move of ours can pin.
    defenders: Bitboard,
    pub total: &'a mut Statistics,
}

impl<'a, C: Cpu, const WHITE: bool> Checks<'a, C, WHITE> {
    const US: Color = Color::white_if(WHITE);
    const THEM: Color = Color::white_if(!WHITE);

    #[inline(always)]
    pub fn new(cpu: C, board: &'a Board, total: &'a mut Statistics) -> Self {
        let (king, occupied) = (board.king(Self::THEM), board.occupied());
        let aligned = attacks::diagonal_rays(king) & board.diagonals()
            | attacks::straight_rays(king) & board.straights();
        let (mut discoverers, mut defenders) = (Bitboard::EMPTY, board.by_color(Self::THEM));
        for slider in aligned & board.by_color(Self::US) {
            let blockers = attacks::between(king, slider) & occupied;
            defenders &= !blockers;
            if !blockers.several() {
                discoverers |= blockers;
            }
        }
        Self {
            cpu,
            board,
            king,
            diagonal: sliders::bishop(cpu, king, occupied),
            straight: sliders::rook(cpu, king, occupied),
            discoverers,
            defenders,
            total,
        }
    }

    /// Counts those of these direct checks that a defender plainly answers, and returns the others.
    #[inline(always)]
    fn count_answered(&mut self, checks: Bitboard) -> Bitboard {
        let (cpu, board, mut others) = (self.cpu, self.board, Bitboard::EMPTY);
        for to in checks {
            let (defenders, occupied) = (self.defenders & !to.bit(), board.occupied());
            let takers = attacks::pawn(Self::US, to) & board.pawns()
                | attacks::knight(to) & board.knights()
                | sliders::bishop(cpu, to, occupied) & board.diagonals()
                | sliders::rook(cpu, to, occupied) & board.straights();
            let line = attacks::between(self.king, to);
            let blockers = line.shift(Self::US.forward()) & board.pawns();
            if ((takers | blockers) & defenders).is_empty() {
                others |= to.bit();
            }
        }
        self.total.checks += u128::from((checks ^ others).len());
        others
    }

    #[inline(always)]
    fn pawn_steps(&mut self, step: i8, targets: Bitboard, is_double: bool) {
        let uncovering = targets & self.discoverers.shift(step);
        let direct = targets & attacks::pawn(Self::THEM, self.king);
        if (uncovering | direct).any() {
            cold_path();
            enter!(self.cpu, {
                let suspects = uncovering | self.count_answered(direct & !uncovering);
                if is_double {
                    self.player().double_pushes(step, suspects);
                } else {
                    self.player().pawn_moves(step, suspects);
                }
            });
        }
    }

    /// A sink that plays its moves, and counts those that give check.
    #[inline(always)]
    fn player(&mut self) -> impl MoveSink {
        let (cpu, board, total) = (self.cpu, self.board, &mut *self.total);
        Successors::new(
            board,
            Self::US,
            #[inline(always)]
            move |child: &Board| Self::examine(cpu, board, child, total),
        )
    }

    /// Counts the check, if there is one, that a move has given.
    #[inline(always)]
    fn examine(cpu: C, parent: &Board, child: &Board, total: &mut Statistics) {
        enter!(cpu, {
            let checkers = CheckInfo::of(child, Self::THEM).checkers;
            if checkers.is_empty() {
                return;
            }
            let king = child.king(Self::THEM);
            let attacked = child.attacked_by(cpu, Self::US, attacks::approaches(king));
            let flights = attacks::king(king) & !child.by_color(Self::THEM) & !attacked;
            let is_mate = flights.is_empty() && count_moves(cpu, child, Self::THEM) == 0;
            // In Chess960, a rook may castle to where its king stood.
            let arrivals = !parent.by_color(Self::US) | parent.king(Self::US).bit();
            total.add_check(checkers, arrivals, is_mate);
        })
    }
}

impl<C: Cpu, const WHITE: bool> MoveSink for Checks<'_, C, WHITE> {
    #[inline(always)]
    fn piece_moves(&mut self, movement: Movement, from: Square, targets: Bitboard) {
        let direct = match movement {
            Movement::Knight => attacks::knight(self.king),
            Movement::King => Bitboard::EMPTY,
            _ if self.board.by_kind(PieceKind::Queen).contains(from) => {
                self.diagonal | self.straight
            }
            Movement::Diagonal => self.diagonal,
            Movement::Straight => self.straight,
        };
        let may_uncover = self.discoverers.contains(from);
        let mut suspects = select_unpredictable(may_uncover, targets, targets & direct);
        if suspects.any() {
            cold_path();
            enter!(self.cpu, {
                if !may_uncover {
                    suspects = self.count_answered(suspects);
                }
                self.player().piece_moves(movement, from, suspects);
            });
        }
    }

    #[inline(always)]
    fn pawn_moves(&mut self, step: i8, targets: Bitboard) {
        self.pawn_steps(step, targets, false);
    }

    #[inline(always)]
    fn double_pushes(&mut self, step: i8, targets: Bitboard) {
        self.pawn_steps(step, targets, true);
    }

    #[inline(always)]
    fn promotions(&mut self, step: i8, targets: Bitboard) {
        // A pawn that the king sees may uncover a slider, or its own promoted self.
        let seen = self.diagonal | self.straight;
        let suspects = targets & (seen | seen.shift(step) | attacks::knight(self.king));
        if suspects.any() {
            cold_path();
            enter!(self.cpu, self.player().promotions(step, suspects));
        }
    }

    #[inline(always)]
    fn en_passant(&mut self, from: Square, to: Square) {
        cold_path();
        enter!(self.cpu, self.player().en_passant(from, to));
    }

    #[inline(always)]
    fn castle(&mut self, king: Square, rook: Square) {
        let (_, rook_to) = castling::destinations(king, rook);
        if attacks::straight_rays(self.king).contains(rook_to) {
            cold_path();
            enter!(self.cpu, self.player().castle(king, rook));
        }
    }
}
