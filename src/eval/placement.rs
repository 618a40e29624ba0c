//! Material and piece-square tables: the part of the classical evaluation that a move updates.

use derive_more::{Add, AddAssign, Mul, Sub, Sum};

use crate::chess::{Change, Color, Move, Piece, PieceKind, Position, Square};

/// Centipawns in the middlegame and in the endgame.
#[derive(Clone, Copy, Add, AddAssign, Mul, Sub, Sum, bytemuck::Zeroable)]
pub struct Tapered(pub i32, pub i32);

/// For White, by piece and square.
static TABLE: [[Tapered; 64]; Piece::SLOTS] = {
    let mut table = [[Tapered(0, 0); 64]; Piece::SLOTS];
    let mut index = 0;
    while index < 6 * 64 {
        let (kind, square) = (PieceKind::ALL[index / 64], Square::from_index(index));
        let white = worth(kind, square);
        let mirrored = square.relative_to(Color::Black);
        table[Piece::new(Color::White, kind).index()][square.index()] = white;
        table[Piece::new(Color::Black, kind).index()][mirrored.index()] =
            Tapered(-white.0, -white.1);
        index += 1;
    }
    table
};

/// A white piece's worth: its material, plus a term for its file and one for its rank.
const fn worth(kind: PieceKind, square: Square) -> Tapered {
    const CENTRE: [i32; 8] = [-3, -1, 1, 2, 2, 1, -1, -3];
    let (file, rank) = (square.file(), square.rank());
    let central = CENTRE[file] + CENTRE[rank];
    match kind {
        PieceKind::Pawn => Tapered(
            80 + CENTRE[file] * [0, -1, 1, 5, 5, 5, 4, 0][rank] + [0, 0, 2, 4, 10, 22, 40, 0][rank],
            110 + [0, 0, -2, 2, 10, 28, 50, 0][rank],
        ),
        PieceKind::Knight => Tapered(
            330 + 5 * central + [-6, -4, 0, 4, 12, 18, 8, -20][rank],
            340 + 5 * central,
        ),
        PieceKind::Bishop => Tapered(
            345 + 2 * central + [-8, 6, 4, 0, 0, 4, -4, -10][rank],
            355 + 2 * central,
        ),
        PieceKind::Rook => Tapered(
            460 + 3 * CENTRE[file] + [0, -8, -8, -6, 2, 10, 20, 12][rank],
            600 + [0, -2, -2, 2, 8, 10, 16, 10][rank],
        ),
        PieceKind::Queen => Tapered(
            980 + [4, 6, 2, -2, -4, 0, -6, 0][rank],
            1130 + 4 * central + 5 * rank as i32,
        ),
        PieceKind::King => Tapered(
            [22, 36, 10, -18, -6, -10, 36, 22][file] + [0, -10, -36, -56, -66, -70, -70, -70][rank],
            7 * central + [-6, 0, 0, 4, 12, 20, 20, 6][rank],
        ),
    }
}

#[inline(always)]
fn value((piece, square): Change) -> Tapered {
    TABLE[piece.index()][square.index()]
}

/// The sum over all pieces, for White.
pub fn total(position: &Position) -> Tapered {
    position.placed_pieces().map(value).sum()
}

/// What `mv` adds to [`total`].
#[inline(always)]
pub fn change(mv: Move) -> Tapered {
    let moved = value(mv.arrival()) - value(mv.departure());
    if mv.is_castle() {
        let (departure, arrival) = mv.rook_changes();
        return moved + value(arrival) - value(departure);
    }
    match mv.captured() {
        Some(victim) => moved - value((victim, mv.capture_square())),
        None => moved,
    }
}
