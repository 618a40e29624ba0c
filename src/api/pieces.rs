//! Pieces, the sides of castling, and the names of squares.

use std::str::FromStr;

use crate::chess::{self as inner, Color, PieceKind, Square};
use crate::notation::quoted;

/// A piece of one colour. It is displayed as its letter in a FEN: upper case for White.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display)]
#[display("{}", self.inner().letter())]
pub struct Piece {
    /// Whose it is.
    pub color: Color,
    /// What it is.
    pub kind: PieceKind,
}

impl Piece {
    #[inline]
    pub(super) fn wrap(piece: inner::Piece) -> Self {
        Self {
            color: piece.color(),
            kind: piece.kind(),
        }
    }

    pub(super) fn inner(self) -> inner::Piece {
        inner::Piece::new(self.color, self.kind)
    }
}

/// The side of the board that a king castles to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastlingSide {
    /// `O-O`: the king ends on the g-file.
    Kingside,
    /// `O-O-O`: the king ends on the c-file.
    Queenside,
}

/// The text is not the name of a square.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not a square", quoted(.0))]
pub struct ParseSquareError(String);

impl FromStr for Square {
    type Err = ParseSquareError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::from_name(&name.to_ascii_lowercase()).ok_or_else(|| ParseSquareError(name.into()))
    }
}
