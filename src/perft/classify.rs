//! Statistics in bulk. The last moves are sorted by kind as sets of targets, and the only ones that
//! are played are those that may mate or uncover a check.

use arrayvec::ArrayVec;

use super::bulk::{LastPlies, list_children};
use super::lanes::Queue;
use super::statistics::Statistics;
use crate::chess::movegen::{MoveSink, Movement, Successors, count_moves, generate};
use crate::chess::{
    Bitboard, Board, CheckInfo, Color, PieceKind, Square, attacks, castling, sliders,
};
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
            cpu,
            board,
            us,
            king: KingLines::of(cpu, board, us),
            counts: [0; 3],
            total,
        };
        if (check_info.checkers | check_info.pins()).is_empty() {
            generate(cpu, board, us, &CheckInfo::default(), &mut sink);
        } else {
            generate(cpu, board, us, &check_info, &mut sink);
        }
        let [nodes, captures, checks] = sink.counts.map(u128::from);
        total.nodes += nodes;
        total.captures += captures;
        total.checks += checks;
    })
}

/// How the opponent's king can be reached.
struct KingLines {
    square: Square,
    diagonal: Bitboard,
    straight: Bitboard,
    /// The men that alone stand between it and one of our sliders.
    discoverers: Bitboard,
    /// Its men that no move of ours can pin.
    defenders: Bitboard,
}

impl KingLines {
    #[inline(always)]
    fn of(cpu: impl Cpu, board: &Board, us: Color) -> Self {
        let (square, occupied) = (board.king(!us), board.occupied());
        let aligned = attacks::diagonal_rays(square) & board.diagonals()
            | attacks::straight_rays(square) & board.straights();
        let (mut discoverers, mut defenders) = (Bitboard::EMPTY, board.by_color(!us));
        for slider in aligned & board.by_color(us) {
            let blockers = attacks::between(square, slider) & occupied;
            defenders &= !blockers;
            if !blockers.several() {
                discoverers |= blockers;
            }
        }
        Self {
            square,
            diagonal: sliders::bishop(cpu, square, occupied),
            straight: sliders::rook(cpu, square, occupied),
            discoverers,
            defenders,
        }
    }
}

struct Classifier<'a, C> {
    cpu: C,
    board: &'a Board,
    us: Color,
    king: KingLines,
    /// Moves, captures and checks, which are kept apart from `total` so as to stay in registers.
    counts: [u32; 3],
    total: &'a mut Statistics,
}

impl<C: Cpu> Classifier<'_, C> {
    #[inline(always)]
    fn count(&mut self, targets: Bitboard, moves_each: u32) {
        self.counts[0] += moves_each * targets.len();
        self.counts[1] += moves_each * (targets & self.board.by_color(!self.us)).len();
    }

    /// Counts those of these direct checks that a defender plainly answers, and returns the others.
    #[inline(always)]
    fn count_answered(&mut self, checks: Bitboard) -> Bitboard {
        let (cpu, board, mut others) = (self.cpu, self.board, Bitboard::EMPTY);
        for to in checks {
            let (defenders, occupied) = (self.king.defenders & !to.bit(), board.occupied());
            let takers = attacks::pawn(self.us, to) & board.pawns()
                | attacks::knight(to) & board.knights()
                | sliders::bishop(cpu, to, occupied) & board.diagonals()
                | sliders::rook(cpu, to, occupied) & board.straights();
            let line = attacks::between(self.king.square, to);
            let blockers = line.shift(self.us.forward()) & board.pawns();
            if ((takers | blockers) & defenders).any() {
                self.counts[2] += 1;
            } else {
                others |= to.bit();
            }
        }
        others
    }

    /// A sink that plays its moves, and counts those that give check.
    #[inline(always)]
    fn player(&mut self) -> impl MoveSink {
        let (cpu, board, us, total) = (self.cpu, self.board, self.us, &mut *self.total);
        Successors::new(
            board,
            us,
            #[inline(always)]
            move |child: &Board| match us {
                Color::White => examine::<true>(cpu, board, child, total),
                Color::Black => examine::<false>(cpu, board, child, total),
            },
        )
    }

    /// Counts pawn moves, and returns those that must be played.
    #[inline(always)]
    fn sift_pawn_moves(&mut self, step: i8, targets: Bitboard) -> Bitboard {
        self.count(targets, 1);
        let uncovering = targets & self.king.discoverers.shift(step);
        let direct = targets & !uncovering & attacks::pawn(!self.us, self.king.square);
        uncovering | self.count_answered(direct)
    }
}

impl<C: Cpu> MoveSink for Classifier<'_, C> {
    #[inline(always)]
    fn piece_moves(&mut self, movement: Movement, from: Square, targets: Bitboard) {
        self.count(targets, 1);
        let direct = match movement {
            Movement::Knight => attacks::knight(self.king.square),
            Movement::King => Bitboard::EMPTY,
            _ if self.board.by_kind(PieceKind::Queen).contains(from) => {
                self.king.diagonal | self.king.straight
            }
            Movement::Diagonal => self.king.diagonal,
            Movement::Straight => self.king.straight,
        };
        let doubtful = if self.king.discoverers.contains(from) {
            targets
        } else {
            self.count_answered(targets & direct)
        };
        self.player().piece_moves(movement, from, doubtful);
    }

    #[inline(always)]
    fn pawn_moves(&mut self, step: i8, targets: Bitboard) {
        let doubtful = self.sift_pawn_moves(step, targets);
        self.player().pawn_moves(step, doubtful);
    }

    #[inline(always)]
    fn double_pushes(&mut self, step: i8, targets: Bitboard) {
        let doubtful = self.sift_pawn_moves(step, targets);
        self.player().double_pushes(step, doubtful);
    }

    #[inline(always)]
    fn promotions(&mut self, step: i8, targets: Bitboard) {
        self.count(targets, 4);
        self.total.promotions += u128::from(4 * targets.len());
        // A pawn that the king sees may uncover a slider, or its own promoted self.
        let seen = self.king.diagonal | self.king.straight;
        let doubtful = targets & (seen | seen.shift(step) | attacks::knight(self.king.square));
        self.player().promotions(step, doubtful);
    }

    #[inline(always)]
    fn en_passant(&mut self, from: Square, to: Square) {
        self.count(to.offset(-self.us.forward()).bit(), 1);
        self.total.en_passant += 1;
        self.player().en_passant(from, to);
    }

    #[inline(always)]
    fn castle(&mut self, king: Square, rook: Square) {
        self.count(king.bit(), 1);
        self.total.castles += 1;
        let (_, rook_to) = castling::destinations(king, rook);
        if attacks::straight_rays(self.king.square).contains(rook_to) {
            self.player().castle(king, rook);
        }
    }
}

/// Counts the check, if there is one, that a move of White or of Black has given.
#[inline(always)]
fn examine<const WHITE: bool>(
    cpu: impl Cpu,
    parent: &Board,
    child: &Board,
    total: &mut Statistics,
) {
    enter!(cpu, {
        let us = Color::white_if(WHITE);
        let checkers = CheckInfo::of(child, !us).checkers;
        if checkers.any() {
            // In Chess960, a rook may castle to where its king stood.
            let arrivals = !parent.by_color(us) | parent.king(us).bit();
            total.add_check(checkers, arrivals, count_moves(cpu, child, !us) == 0);
        }
    })
}
