//! The geometry of castling, from any starting files.

use super::{Bitboard, Color, Piece, PieceKind, Square};

/// What castling with one king and one rook asks of their rank.
#[derive(Clone, Copy)]
pub struct Path {
    pub must_be_empty: Bitboard,
    pub must_be_safe: Bitboard,
}

/// By the king's file and the rook's square.
static PATHS: [[Path; 64]; 8] = {
    let unused = Path {
        must_be_empty: Bitboard::FULL,
        must_be_safe: Bitboard::FULL,
    };
    let mut paths = [[unused; 64]; 8];
    let mut index = 0;
    while index < 8 * 64 {
        let rook = Square::from_index(index);
        let king = Square::at(index / 64, rook.rank());
        let (king_to, rook_to) = destinations(king, rook);
        let crossed = span(king, king_to) | span(rook, rook_to);
        paths[king.file()][rook.index()] = Path {
            must_be_empty: Bitboard(crossed & !king.bit().0 & !rook.bit().0),
            must_be_safe: Bitboard(span(king, king_to)),
        };
        index += 1;
    }
    paths
};

/// The squares from `one` to `other` on a rank, both included.
const fn span(one: Square, other: Square) -> u64 {
    let (one, other) = (one.bit().0, other.bit().0);
    one.abs_diff(other) | one | other
}

#[inline(always)]
pub fn path(king: Square, rook: Square) -> &'static Path {
    &PATHS[king.file()][rook.index()]
}

#[inline(always)]
pub const fn is_kingside(king: Square, rook: Square) -> bool {
    rook.index() > king.index()
}

/// Where the king and the rook end up.
#[inline(always)]
pub const fn destinations(king: Square, rook: Square) -> (Square, Square) {
    let (king_file, rook_file) = if is_kingside(king, rook) {
        (6, 5)
    } else {
        (2, 3)
    };
    (
        Square::at(king_file, king.rank()),
        Square::at(rook_file, king.rank()),
    )
}

/// For each piece, the rank whose castling rights go when it moves.
pub(super) const HOME_RANKS: [Bitboard; Piece::SLOTS] = {
    let mut ranks = [Bitboard::EMPTY; Piece::SLOTS];
    ranks[Piece::new(Color::White, PieceKind::King).index()] = Bitboard::rank(0);
    ranks[Piece::new(Color::Black, PieceKind::King).index()] = Bitboard::rank(7);
    ranks
};
