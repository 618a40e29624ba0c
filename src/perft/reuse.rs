//! Reply reuse. Most quiet moves leave the opponent with as many replies as if we had passed, so
//! those replies are counted once. This finds the squares on which a move could change them. A piece
//! that leaves such a square often has many moves that differ no more from lifting it off the board.

use std::hint::select_unpredictable;

use super::lanes::{Lines, ReplySink};
use crate::chess::movegen::{MoveSink, Movement};
use crate::chess::{Bitboard, Board, Color, PieceKind, Square, attacks, castling, sliders};
use crate::platform::Cpu;

/// A sink that counts the moves which cannot change the replies, and passes on the rest.
pub struct Filter<'a, S> {
    inner: &'a mut S,
    idle_moves: u32,
    queens: Bitboard,
    /// Squares that matter whichever piece leaves or enters them.
    any_piece: Bitboard,
    /// Squares from which one kind of piece would attack or pin something that matters.
    pawn: Bitboard,
    knight: Bitboard,
    diagonal: Bitboard,
    straight: Bitboard,
    king: Bitboard,
    /// Squares on which a pawn that has just advanced two could be taken en passant.
    beside_pawns: Bitboard,
    /// What a piece that slides along a line could uncover, or still attack: by rank or file, and
    /// by diagonal.
    on_lines: [Bitboard; 2],
}

impl<'a, S: ReplySink> Filter<'a, S> {
    #[inline(always)]
    pub fn new(cpu: impl Cpu, board: &Board, us: Color, inner: &'a mut S) -> Self {
        let (them, occupied) = (!us, board.occupied());
        let (king, theirs) = (board.king(them), board.by_color(them));
        let pawns = board.pieces(them, PieceKind::Pawn);

        // Their king's moves depend on our attacks on these squares, and all their moves on check.
        let mut zone = attacks::king(king) & !theirs | king.bit();
        let mut any_piece = theirs | traffic(cpu, board, them);
        for rook in board.castling_rooks() & theirs {
            let path = castling::path(king, rook);
            if (path.must_be_empty & theirs).is_empty() {
                zone |= path.must_be_safe;
                any_piece |= path.must_be_empty;
            }
        }

        // From their king, lines run on through one of their pieces, which could be pinned.
        let through_shields = |lines: Bitboard| occupied ^ (lines & theirs);
        let mut diagonal = sliders::bishop(
            cpu,
            king,
            through_shields(sliders::bishop(cpu, king, occupied)),
        );
        let mut straight = sliders::rook(
            cpu,
            king,
            through_shields(sliders::rook(cpu, king, occupied)),
        );
        let (mut knight, mut near) = (attacks::knight(king), attacks::king(king));
        for square in zone ^ king.bit() {
            diagonal |= sliders::bishop(cpu, square, occupied);
            straight |= sliders::rook(cpu, square, occupied);
            knight |= attacks::knight(square);
            near |= attacks::king(square);
        }

        for slider in board.diagonals() & board.by_color(us) {
            any_piece |= lines_of_fire(board, slider, attacks::diagonal_rays(slider) & zone, them);
        }
        for slider in board.straights() & board.by_color(us) {
            any_piece |= lines_of_fire(board, slider, attacks::straight_rays(slider) & zone, them);
        }
        Self {
            inner,
            idle_moves: 0,
            queens: board.by_kind(PieceKind::Queen),
            any_piece,
            pawn: attacks::pawns(them, zone),
            knight,
            diagonal,
            straight,
            king: near,
            beside_pawns: pawns.shift(1) | pawns.shift(-1),
            on_lines: [
                zone | board.straights() & theirs,
                zone | board.diagonals() & theirs,
            ],
        }
    }

    /// How many moves were held back, each with as many replies as a pass.
    #[inline(always)]
    pub fn idle_moves(&self) -> u32 {
        self.idle_moves
    }

    /// Counts the `idle` targets, and returns the others.
    #[inline(always)]
    fn hold_back(&mut self, targets: Bitboard, idle: Bitboard) -> Bitboard {
        self.idle_moves += (targets & idle).len();
        targets & !idle
    }

    /// The rank and file, or the diagonals, on which a move from `from` differs from a lifting.
    #[inline(always)]
    fn busy_lines(&self, from: Square, is_diagonal: bool) -> Bitboard {
        let way = usize::from(is_diagonal);
        let busy = |line: usize| {
            let line = Bitboard(Lines::through(from).masks[2 * way + line]);
            select_unpredictable((line & self.on_lines[way]).any(), line, Bitboard::EMPTY)
        };
        busy(0) | busy(1)
    }

    #[inline(always)]
    fn idle_pawn_targets(&self, step: i8) -> Bitboard {
        let harmless = !(self.any_piece | self.pawn);
        harmless & harmless.shift(step)
    }
}

/// The squares on which one of our pieces would change how many moves their pawns and sliders have.
#[inline(always)]
fn traffic(cpu: impl Cpu, board: &Board, them: Color) -> Bitboard {
    let (theirs, occupied) = (board.by_color(them), board.occupied());
    let pawns = board.pawns() & theirs;
    let ahead = pawns.shift(them.forward());
    let two_ahead = (ahead & !theirs & Bitboard::relative_rank(them, 2)).shift(them.forward());
    let mut squares = ahead | two_ahead | attacks::pawns(them, pawns);
    // A slider has a move to the last square of a line whether or not we stand there.
    for from in board.diagonals() & theirs {
        squares |= sliders::bishop(cpu, from, occupied) & sliders::bishop_blockers(from);
    }
    for from in board.straights() & theirs {
        squares |= sliders::rook(cpu, from, occupied) & sliders::rook_blockers(from);
    }
    squares
}

/// The lines from our `slider` to those `targets` that one of our moves could open or close. One to
/// the king of `them` may also hold a man of theirs, which it could pin.
#[inline(always)]
fn lines_of_fire(board: &Board, slider: Square, targets: Bitboard, them: Color) -> Bitboard {
    let mut lines = Bitboard::EMPTY;
    for target in targets {
        let line = attacks::between(slider, target);
        let shields = u32::from(target == board.king(them));
        let matters = ((line & board.by_color(them)).len() <= shields)
            & !(line & board.by_color(!them)).several();
        lines |= select_unpredictable(matters, line, Bitboard::EMPTY);
    }
    lines
}

impl<S: ReplySink> MoveSink for Filter<'_, S> {
    #[inline(always)]
    fn piece_moves(&mut self, movement: Movement, from: Square, targets: Bitboard) {
        let sensitive = self.any_piece
            | match movement {
                Movement::Knight => self.knight,
                Movement::King => self.king,
                _ if self.queens.contains(from) => self.diagonal | self.straight,
                Movement::Diagonal => self.diagonal,
                Movement::Straight => self.straight,
            };
        let rest = if sensitive.contains(from) {
            let busy = match movement {
                Movement::Knight => Bitboard::EMPTY,
                Movement::King => Bitboard::FULL,
                Movement::Diagonal => self.busy_lines(from, true),
                Movement::Straight => self.busy_lines(from, false),
            };
            self.inner
                .alike_moves(from, targets, targets & !(sensitive | busy))
        } else {
            self.hold_back(targets, !sensitive)
        };
        self.inner.piece_moves(movement, from, rest);
    }

    #[inline(always)]
    fn pawn_moves(&mut self, step: i8, targets: Bitboard) {
        let is_push = step % 8 == 0;
        let rest = if is_push {
            self.hold_back(targets, self.idle_pawn_targets(step))
        } else {
            targets
        };
        self.inner.pawn_moves(step, rest);
    }

    #[inline(always)]
    fn double_pushes(&mut self, step: i8, targets: Bitboard) {
        let rest = self.hold_back(targets, self.idle_pawn_targets(step) & !self.beside_pawns);
        self.inner.double_pushes(step, rest);
    }

    #[inline(always)]
    fn promotions(&mut self, step: i8, targets: Bitboard) {
        self.inner.promotions(step, targets);
    }

    #[inline(always)]
    fn en_passant(&mut self, from: Square, to: Square) {
        self.inner.en_passant(from, to);
    }

    #[inline(always)]
    fn castle(&mut self, king: Square, rook: Square) {
        self.inner.castle(king, rook);
    }
}
