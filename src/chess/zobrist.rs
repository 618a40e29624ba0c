//! Random keys whose exclusive-or identifies a position, made at compile time.

use std::ops::BitXor;

use super::{Bitboard, Piece, PieceKind, Square};
use crate::platform::Random;

/// A key, and beside it the partial keys, so that one vector operation updates them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(16))]
pub struct Keys {
    pub whole: u64,
    /// 16 bits each for the pawns, White's other pieces, Black's, and the minor pieces with the kings.
    pub partial: u64,
}

impl Keys {
    #[inline(always)]
    pub const fn whole(key: u64) -> Self {
        Self {
            whole: key,
            partial: 0,
        }
    }

    #[inline(always)]
    pub fn of(piece: Piece, square: Square) -> Self {
        PIECES[piece.index()][square.index()]
    }
}

impl BitXor for Keys {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self {
            whole: self.whole ^ other.whole,
            partial: self.partial ^ other.partial,
        }
    }
}

/// Zero for an empty square, so that a move without a capture needs no branch.
static PIECES: [[Keys; 64]; Piece::SLOTS] = {
    let (mut table, mut piece) = ([[Keys::whole(0); 64]; Piece::SLOTS], 0);
    while piece < Piece::NONE.index() {
        let own = 0xffff_0000 << (16 * (piece % 2));
        let lanes = match PieceKind::ALL[piece / 2] {
            PieceKind::Pawn => 0xffff,
            PieceKind::Rook | PieceKind::Queen => own,
            _ => own | 0xffff << 48,
        };
        let (row, mut square) = (Random::new(piece as u64).words::<64>(), 0);
        while square < 64 {
            table[piece][square] = Keys {
                whole: row[square],
                partial: row[square] & lanes,
            };
            square += 1;
        }
        piece += 1;
    }
    table
};
static CASTLING: [u64; 64] = Random::new(20).words();
static EN_PASSANT: [u64; 64] = Random::new(21).words();

pub const BLACK_TO_MOVE: u64 = Random::new(22).bits();

#[inline(always)]
pub fn piece(piece: Piece, square: Square) -> u64 {
    Keys::of(piece, square).whole
}

#[inline(always)]
pub fn castling(rooks: Bitboard) -> u64 {
    let mut key = 0;
    for rook in rooks {
        key ^= CASTLING[rook.index()];
    }
    key
}

#[inline(always)]
pub fn en_passant(square: Option<Square>) -> u64 {
    square.map_or(0, |square| EN_PASSANT[square.index()])
}
