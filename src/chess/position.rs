use std::hint::select_unpredictable;
use std::ops::Deref;

use super::zobrist::Keys;
use super::{
    Bitboard, Board, Change, CheckInfo, Color, Move, Piece, PieceKind, Square, attacks, castling,
    zobrist,
};
use crate::platform::{Baseline, Cpu, enter};

/// A [`Board`] with all that play and search want to know of it. Moves are made on a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Position {
    board: Board,
    squares: [Piece; 64],
    keys: Keys,
    check_info: CheckInfo,
    pub(super) halfmove_clock: u16,
    pub(super) fullmove_number: u32,
}

impl Deref for Position {
    type Target = Board;

    #[inline(always)]
    fn deref(&self) -> &Board {
        &self.board
    }
}

impl Position {
    /// A position from its parts, which must be such as [`Setup`](super::Setup) accepts.
    pub fn assemble(
        pieces: &[Option<Piece>; 64],
        side: Color,
        castling: Bitboard,
        en_passant: Option<Square>,
    ) -> Self {
        let board = Board {
            movers: [Bitboard::EMPTY; 4],
            colors: [Bitboard::EMPTY; 2],
            castling,
            kings: [Square::from_index(0); 2],
            en_passant: None,
            side,
        };
        let mut position = Self {
            board,
            squares: [Piece::NONE; 64],
            keys: Keys::whole(
                zobrist::castling(castling) ^ (zobrist::BLACK_TO_MOVE * side.index() as u64),
            ),
            check_info: CheckInfo::default(),
            halfmove_clock: 0,
            fullmove_number: 1,
        };
        for square in Bitboard::FULL {
            let Some(piece) = pieces[square.index()] else {
                continue;
            };
            position.rearrange([], [(piece, square)]);
            if piece.kind() == PieceKind::King {
                position.board.kings[piece.color().index()] = square;
            }
        }
        if let Some(square) = en_passant {
            position.offer_en_passant(Baseline, square);
        }
        position.check_info = CheckInfo::of(&position.board, side);
        position
    }

    #[inline(always)]
    pub fn piece_on(&self, square: Square) -> Option<Piece> {
        self.occupant(square).present()
    }

    /// Every piece with its square.
    #[inline(always)]
    pub fn placed_pieces(&self) -> impl Iterator<Item = (Piece, Square)> {
        self.occupied()
            .into_iter()
            .map(|square| (self.occupant(square), square))
    }

    /// The piece on a square that is known to have one.
    #[inline(always)]
    pub fn occupant(&self, square: Square) -> Piece {
        self.squares[square.index()]
    }

    /// Equal for positions that count as the same under the repetition rule.
    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.keys.whole
    }

    /// Hashes of the pawns, of each side's other pieces, and of the minor pieces with the kings.
    #[inline(always)]
    pub fn partial_keys(&self) -> [u16; 4] {
        bytemuck::must_cast(self.keys.partial)
    }

    #[inline(always)]
    pub fn check_info(&self) -> &CheckInfo {
        &self.check_info
    }

    #[inline(always)]
    pub fn in_check(&self) -> bool {
        self.check_info.checkers.any()
    }

    /// Plies since the last capture or pawn move.
    #[inline(always)]
    pub fn halfmove_clock(&self) -> usize {
        self.halfmove_clock.into()
    }

    pub fn fullmove_number(&self) -> u32 {
        self.fullmove_number
    }

    pub fn is_checkmate(&self) -> bool {
        self.in_check() && self.legal_moves().is_empty()
    }

    /// The key after `mv`, unless it is one of the rarer kinds: good enough to prefetch with.
    #[inline(always)]
    pub fn likely_key_after(&self, mv: Move) -> u64 {
        let moved = zobrist::piece(mv.piece(), mv.from()) ^ zobrist::piece(mv.piece(), mv.to());
        self.keys.whole ^ zobrist::BLACK_TO_MOVE ^ moved ^ zobrist::piece(mv.victim(), mv.to())
    }

    /// The key after `mv`. Only the rarer kinds of move have to be made to learn it.
    #[inline(always)]
    pub fn key_after(&self, cpu: impl Cpu, mv: Move) -> u64 {
        if self.rights_lost_by(mv).any()
            || self.en_passant().is_some()
            || mv.is_double_push()
            || mv.promotion().is_some()
        {
            let mut child = *self;
            child.play(cpu, self, mv);
            return child.key();
        }
        self.likely_key_after(mv)
    }

    /// The position after the legal move `mv`, for code that is not in a hurry.
    #[must_use]
    pub fn after(&self, mv: Move) -> Self {
        let mut child = *self;
        child.play(Baseline, self, mv);
        child
    }

    /// The position after a null move in a game record, which counts towards the fifty-move rule.
    #[must_use]
    pub fn after_null_move(&self) -> Self {
        let mut next = *self;
        next.halfmove_clock = next.halfmove_clock.saturating_add(1);
        next.pass();
        next
    }

    /// Makes the legal move `mv` on a copy of `parent`. It reads only from the parent, since reading
    /// from a fresh copy would stall.
    #[inline(always)]
    pub fn play(&mut self, cpu: impl Cpu, parent: &Self, mv: Move) {
        let (us, piece, from, to) = (parent.board.side, mv.piece(), mv.from(), mv.to());
        debug_assert!(parent.occupant(from) == piece && piece.color() == us);
        let moved = Keys::of(piece, from) ^ Keys::of(piece, to) ^ Keys::of(mv.victim(), to);
        self.keys = parent.keys ^ moved ^ Keys::whole(zobrist::BLACK_TO_MOVE);
        self.halfmove_clock = parent.clock_after(mv);
        self.fullmove_number = parent.fullmove_number.saturating_add(us.index() as u32);
        (self.squares[from.index()], self.squares[to.index()]) = (Piece::NONE, piece);
        self.board.step(parent, mv);
        let needs_more =
            !mv.is_ordinary() | parent.rights_lost_by(mv).any() | parent.en_passant().is_some();
        if needs_more | mv.is_double_push() & parent.is_beside_their_pawn(to) {
            let this = &mut *self;
            enter!(cpu, this.complete(cpu, parent, mv));
        }
        self.check_info = CheckInfo::of(&self.board, !us);
    }

    #[inline(always)]
    fn is_beside_their_pawn(&self, square: Square) -> bool {
        let pawns = self.pieces(!self.board.side, PieceKind::Pawn);
        (pawns.shift(1) | pawns.shift(-1)).contains(square)
    }

    /// Does the rest of a move from `parent` that is more than a step from one square to another.
    #[inline(always)]
    fn complete(&mut self, cpu: impl Cpu, parent: &Self, mv: Move) {
        let (us, lost_rights) = (parent.board.side, parent.rights_lost_by(mv));
        self.board.castling ^= lost_rights;
        self.keys.whole ^=
            zobrist::castling(lost_rights) ^ zobrist::en_passant(parent.en_passant());
        let stepped = (mv.piece(), mv.to());
        if mv.is_double_push() {
            self.offer_en_passant(cpu, mv.from().offset(us.forward()));
        } else if mv.is_castle() {
            let (rook_departure, rook_arrival) = mv.rook_changes();
            self.rearrange([stepped, rook_departure], [mv.arrival(), rook_arrival]);
            self.board.kings[us.index()] = mv.arrival().1;
        } else if mv.is_en_passant() {
            // The step took the pawn from the wrong square, which put one there.
            self.rearrange(
                [(mv.victim(), mv.to()), (mv.victim(), mv.capture_square())],
                [],
            );
            self.squares[mv.to().index()] = mv.piece();
        } else if mv.promotion().is_some() {
            self.rearrange([stepped], [mv.arrival()]);
        }
    }

    #[inline(always)]
    fn clock_after(&self, mv: Move) -> u16 {
        select_unpredictable(mv.is_zeroing(), 0, self.halfmove_clock.saturating_add(1))
    }

    #[inline(always)]
    fn rights_lost_by(&self, mv: Move) -> Bitboard {
        self.board.castling
            & (mv.from().bit() | mv.to().bit() | castling::HOME_RANKS[mv.piece().index()])
    }

    /// Lets the opponent move twice. The side to move must not be in check.
    #[inline(always)]
    pub fn pass(&mut self) {
        self.keys.whole ^= zobrist::BLACK_TO_MOVE;
        if self.board.en_passant.is_some() {
            std::hint::cold_path();
            self.keys.whole ^= zobrist::en_passant(self.board.en_passant.take());
        }
        self.fullmove_number = self
            .fullmove_number
            .saturating_add(self.board.side.index() as u32);
        self.board.side = !self.board.side;
        self.check_info = CheckInfo::of(&self.board, self.board.side);
    }

    /// Records `square` only if a pawn can legally capture there, as the repetition rule asks.
    #[inline(always)]
    fn offer_en_passant(&mut self, cpu: impl Cpu, square: Square) {
        let us = self.board.side;
        for from in attacks::pawn(!us, square) & self.pieces(us, PieceKind::Pawn) {
            if self.en_passant_is_safe(cpu, us, from, square) {
                self.board.en_passant = Some(square);
                self.keys.whole ^= zobrist::en_passant(Some(square));
                return;
            }
        }
    }

    /// Takes pieces off and then puts pieces on. Taking [`Piece::NONE`] from an empty square
    /// changes nothing.
    #[inline(always)]
    fn rearrange<const OFF: usize, const ON: usize>(
        &mut self,
        off: [Change; OFF],
        on: [Change; ON],
    ) {
        // A copy stays in registers, where the original would be stored and reloaded each time.
        let mut board = self.board;
        for (piece, square) in off {
            board.toggle(piece, square.bit());
            self.update_square(piece, square, Piece::NONE);
        }
        for (piece, square) in on {
            board.toggle(piece, square.bit());
            self.update_square(piece, square, piece);
        }
        (self.board.movers, self.board.colors) = (board.movers, board.colors);
    }

    #[inline(always)]
    fn update_square(&mut self, changed: Piece, square: Square, occupant: Piece) {
        self.keys = self.keys ^ Keys::of(changed, square);
        self.squares[square.index()] = occupant;
    }
}
