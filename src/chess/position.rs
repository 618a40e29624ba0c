use std::ops::Deref;

use super::{
    Bitboard, Board, Change, CheckInfo, Color, Move, Piece, PieceKind, Square, attacks, zobrist,
};
use crate::platform::{Baseline, Cpu};

/// Which partial key a piece belongs to: all pawns, White's other pieces, or Black's.
const KEY_GROUP: [u8; Piece::SLOTS] = [0, 0, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 3, 3, 3, 3];

/// A [`Board`] with all that play and search want to know of it. Moves are made on a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Position {
    board: Board,
    squares: [Piece; 64],
    /// Zobrist keys of the pieces in each [`KEY_GROUP`]. The fourth is always zero.
    group_keys: [u64; 4],
    key: u64,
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
    /// A position from its parts, which [`Setup`](super::Setup) has checked.
    pub(super) fn assemble(
        pieces: &[Option<Piece>; 64],
        side: Color,
        castling: Bitboard,
        en_passant: Option<Square>,
    ) -> Self {
        let board = Board {
            movers: [Bitboard::EMPTY; 4],
            colors: [Bitboard::EMPTY; 2],
            castling,
            kings: [Square::new(0); 2],
            en_passant: None,
            side,
        };
        let mut position = Self {
            board,
            squares: [Piece::NONE; 64],
            group_keys: [0; 4],
            key: zobrist::castling(castling) ^ (zobrist::BLACK_TO_MOVE * side.index() as u64),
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

    #[inline(always)]
    pub(super) fn occupant(&self, square: Square) -> Piece {
        self.squares[square.index()]
    }

    /// Equal for positions that count as the same under the repetition rule.
    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.key
    }

    #[inline(always)]
    pub fn pawn_key(&self) -> u64 {
        self.group_keys[0]
    }

    #[inline(always)]
    pub fn non_pawn_key(&self, color: Color) -> u64 {
        self.group_keys[1 + color.index()]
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
        self.key ^ zobrist::BLACK_TO_MOVE ^ moved ^ zobrist::piece(mv.victim(), mv.to())
    }

    /// The position after the legal move `mv`, for code that is not in a hurry.
    #[must_use]
    pub fn after(&self, mv: Move) -> Self {
        let mut next = *self;
        next.play(Baseline, mv);
        next
    }

    /// The position after a null move in a game record, which counts towards the fifty-move rule.
    #[must_use]
    pub fn after_null_move(&self) -> Self {
        let mut next = *self;
        next.halfmove_clock = next.halfmove_clock.saturating_add(1);
        next.pass();
        next
    }

    /// Makes the legal move `mv`.
    #[inline(always)]
    pub fn play(&mut self, cpu: impl Cpu, mv: Move) {
        let us = self.board.side;
        self.halfmove_clock = if mv.is_zeroing() {
            0
        } else {
            self.halfmove_clock.saturating_add(1)
        };
        if mv.is_castle() {
            let (rook_departure, rook_arrival) = mv.rook_changes();
            self.rearrange(
                [mv.departure(), rook_departure],
                [mv.arrival(), rook_arrival],
            );
        } else {
            self.rearrange(
                [mv.departure(), (mv.victim(), mv.capture_square())],
                [mv.arrival()],
            );
        }

        let is_king = mv.piece() == Piece::new(us, PieceKind::King);
        let home = if is_king {
            Bitboard::relative_rank(us, 0)
        } else {
            Bitboard::EMPTY
        };
        let lost_rights = self.board.castling & (mv.from().bit() | mv.to().bit() | home);
        self.board.castling ^= lost_rights;
        self.key ^= zobrist::castling(lost_rights);
        self.board.kings[us.index()] = if is_king {
            mv.arrival().1
        } else {
            self.king(us)
        };

        self.end_turn();
        if mv.is_double_push() {
            self.offer_en_passant(cpu, mv.from().offset(us.forward()));
        }
    }

    /// Lets the opponent move twice. The side to move must not be in check.
    #[inline(always)]
    pub fn pass(&mut self) {
        self.end_turn();
    }

    #[inline(always)]
    fn end_turn(&mut self) {
        self.key ^= zobrist::BLACK_TO_MOVE ^ zobrist::en_passant(self.board.en_passant.take());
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
                self.key ^= zobrist::en_passant(Some(square));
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
            self.note(piece, square, Piece::NONE);
        }
        for (piece, square) in on {
            board.toggle(piece, square.bit());
            self.note(piece, square, piece);
        }
        (self.board.movers, self.board.colors) = (board.movers, board.colors);
    }

    #[inline(always)]
    fn note(&mut self, changed: Piece, square: Square, occupant: Piece) {
        let key = zobrist::piece(changed, square);
        self.key ^= key;
        self.group_keys[usize::from(KEY_GROUP[changed.index()] & 3)] ^= key;
        self.squares[square.index()] = occupant;
    }
}
