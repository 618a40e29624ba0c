//! A position with nothing that only a search wants, for the library's users.

use super::castling::HOME_RANKS;
use super::movegen::{BarePacker, count_moves, generate};
use super::{
    Bitboard, Board, Change, CheckInfo, Color, Move, Piece, PieceKind, Position, Square, attacks,
    zobrist,
};
use crate::platform::{Baseline, Cpu};

/// The empty squares come after the kinds of piece, as the victim of a move that takes nothing.
const EMPTY: usize = PieceKind::ALL.len();
const OURS: usize = EMPTY + 1;

/// All that a FEN says. Making a move on it takes half the work that it does on a [`Position`], and
/// gains little from a code path, so a caller can inline it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BarePosition {
    /// The squares of each kind of piece, the empty ones, and those of the side to move.
    sets: [Bitboard; 8],
    castling: Bitboard,
    pub side: Color,
    pub en_passant: Option<Square>,
    pub halfmove_clock: u16,
    pub fullmove_number: u32,
}

impl BarePosition {
    pub fn of(position: &Position) -> Self {
        let side = position.side_to_move();
        let set = |index| match index {
            EMPTY => !position.occupied(),
            OURS => position.by_color(side),
            kind => position.by_kind(PieceKind::ALL[kind]),
        };
        Self {
            sets: std::array::from_fn(set),
            castling: position.castling_rooks(),
            side,
            en_passant: position.en_passant(),
            halfmove_clock: position.halfmove_clock,
            fullmove_number: position.fullmove_number,
        }
    }

    pub fn to_position(self) -> Position {
        let board = self.board();
        let pieces = std::array::from_fn(|index| board.find_piece(Square::from_index(index)));
        let mut position = Position::assemble(&pieces, self.side, self.castling, self.en_passant);
        (position.halfmove_clock, position.fullmove_number) =
            (self.halfmove_clock, self.fullmove_number);
        position
    }

    #[inline(always)]
    pub fn board(&self) -> Board {
        let [pawns, knights, bishops, rooks, queens, kings, empty, _] = self.sets;
        let white = self.by_color(Color::White);
        Board {
            movers: [pawns, knights, bishops | queens, rooks | queens],
            colors: [white, !(white | empty)],
            castling: self.castling,
            kings: [(kings & white).first(), (kings & !white).first()],
            en_passant: self.en_passant,
            side: self.side,
        }
    }

    /// [`Position::key`], from scratch.
    pub fn key(&self) -> u64 {
        let mut key = zobrist::castling(self.castling) ^ zobrist::en_passant(self.en_passant);
        for color in Color::BOTH {
            for kind in PieceKind::ALL {
                for square in self.sets[kind.index()] & self.by_color(color) {
                    key ^= zobrist::piece(Piece::new(color, kind), square);
                }
            }
        }
        key ^ (zobrist::BLACK_TO_MOVE * self.side.index() as u64)
    }

    /// Hands every legal move to `take`, which is compiled into the generator.
    #[inline(always)]
    pub fn for_each_move(&self, cpu: impl Cpu, take: impl FnMut(Move)) {
        let (board, us) = (&self.board(), self.side);
        generate(
            cpu,
            board,
            us,
            &CheckInfo::of(board, us),
            &mut BarePacker { board, take },
        );
    }

    #[inline(always)]
    pub fn count_moves(&self, cpu: impl Cpu) -> u32 {
        count_moves(cpu, &self.board(), self.side)
    }

    pub fn in_check(&self) -> bool {
        CheckInfo::of(&self.board(), self.side).checkers.any()
    }

    /// The position after the legal move `mv`.
    #[inline(always)]
    pub fn after(&self, mv: Move) -> Self {
        let (from, to) = (mv.from().bit(), mv.to().bit());
        let mut next = Self {
            sets: self.sets,
            castling: self.castling & !(from | to | HOME_RANKS[mv.piece().index()]),
            side: !self.side,
            en_passant: None,
            halfmove_clock: self.halfmove_clock.saturating_add(1) * u16::from(!mv.is_zeroing()),
            fullmove_number: self
                .fullmove_number
                .saturating_add(self.side.index() as u32),
        };
        if mv.is_castle() || mv.is_en_passant() || mv.promotion().is_some() {
            next.sets = self.sets_after_rare_move(mv);
            return next;
        }
        // Each set carries its own bit across. Choosing the set by index would stall the next copy.
        let step = mv.to().index().wrapping_sub(mv.from().index()) as u32;
        for set in &mut next.sets[..EMPTY] {
            *set = *set & !(from | to) | Bitboard((*set & from).0.rotate_left(step));
        }
        next.sets[EMPTY] = self.sets[EMPTY] & !to | from;
        next.sets[OURS] = self.theirs() & !to;
        if mv.is_double_push() {
            let crossed = mv.from().offset(self.side.forward());
            let takers = attacks::pawn(self.side, crossed)
                & self.sets[PieceKind::Pawn.index()]
                & self.theirs();
            if takers.any() && can_take_en_passant(next.board(), takers, crossed) {
                next.en_passant = Some(crossed);
            }
        }
        next
    }

    #[inline(never)]
    fn sets_after_rare_move(&self, mv: Move) -> [Bitboard; 8] {
        let mut sets = self.sets;
        sets[OURS] = self.theirs() & !mv.capture_square().bit();
        let mut toggle = |(piece, square): Change| {
            sets[piece.index() / 2] ^= square.bit();
            sets[EMPTY] ^= square.bit();
        };
        toggle(mv.departure());
        toggle((mv.victim(), mv.capture_square()));
        toggle(mv.arrival());
        if mv.is_castle() {
            let (departure, arrival) = mv.rook_changes();
            toggle(departure);
            toggle(arrival);
        }
        sets
    }

    #[inline(always)]
    fn theirs(&self) -> Bitboard {
        !(self.sets[OURS] | self.sets[EMPTY])
    }

    #[inline(always)]
    fn by_color(&self, color: Color) -> Bitboard {
        if color == self.side {
            self.sets[OURS]
        } else {
            self.theirs()
        }
    }
}

#[inline(never)]
fn can_take_en_passant(board: Board, takers: Bitboard, to: Square) -> bool {
    takers
        .into_iter()
        .any(|from| board.en_passant_is_safe(Baseline, board.side, from, to))
}
