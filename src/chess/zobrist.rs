//! Random keys whose exclusive-or identifies a position, made at compile time.

use super::{Bitboard, Piece, Square};
use crate::platform::Random;

struct Keys {
    /// Zero for an empty square, so that a move without a capture needs no branch.
    pieces: [[u64; 64]; Piece::SLOTS],
    castling: [u64; 64],
    en_passant: [u64; 64],
}

static KEYS: Keys = {
    let mut pieces = [[0; 64]; Piece::SLOTS];
    let mut piece = 0;
    while piece < Piece::NONE.index() {
        pieces[piece] = random_row(piece as u64);
        piece += 1;
    }
    Keys {
        pieces,
        castling: random_row(20),
        en_passant: random_row(21),
    }
};

pub const BLACK_TO_MOVE: u64 = Random::new(22).bits();

const fn random_row(seed: u64) -> [u64; 64] {
    let (mut random, mut row, mut index) = (Random::new(seed), [0; 64], 0);
    while index < 64 {
        row[index] = random.bits();
        index += 1;
    }
    row
}

#[inline(always)]
pub fn piece(piece: Piece, square: Square) -> u64 {
    KEYS.pieces[piece.index()][square.index()]
}

#[inline(always)]
pub fn castling(rooks: Bitboard) -> u64 {
    let mut key = 0;
    for rook in rooks {
        key ^= KEYS.castling[rook.index()];
    }
    key
}

#[inline(always)]
pub fn en_passant(square: Option<Square>) -> u64 {
    square.map_or(0, |square| KEYS.en_passant[square.index()])
}
