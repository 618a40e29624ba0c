//! Colours, pieces and squares.

use std::fmt;
use std::ops::Not;
use std::str::FromStr;

use crate::chess as inner;
use crate::notation::quoted;

/// One of the two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Color {
    /// The side that moves first.
    White,
    /// The side that moves second.
    Black,
}

impl Color {
    #[inline]
    pub(super) fn wrap(color: inner::Color) -> Self {
        [Self::White, Self::Black][color.index()]
    }

    #[inline]
    pub(super) fn inner(self) -> inner::Color {
        inner::Color::white_if(self == Self::White)
    }
}

impl Not for Color {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self::wrap(!self.inner())
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.inner().to_string())
    }
}

/// What a piece is, whatever its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PieceKind {
    /// `P` in a FEN.
    Pawn,
    /// `N` in a FEN.
    Knight,
    /// `B` in a FEN.
    Bishop,
    /// `R` in a FEN.
    Rook,
    /// `Q` in a FEN.
    Queen,
    /// `K` in a FEN.
    King,
}

impl PieceKind {
    #[inline]
    pub(super) fn of(piece: inner::Piece) -> Self {
        use PieceKind::{Bishop, King, Knight, Pawn, Queen, Rook};
        [Pawn, Knight, Bishop, Rook, Queen, King][piece.kind().index()]
    }

    #[inline]
    pub(super) fn inner(self) -> inner::PieceKind {
        inner::PieceKind::ALL[self as usize]
    }
}

/// A piece of one colour. It is displayed as its letter in a FEN: upper case for White.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
            color: Color::wrap(piece.color()),
            kind: PieceKind::of(piece),
        }
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        inner::Piece::new(self.color.inner(), self.kind.inner())
            .letter()
            .fmt(out)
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

impl CastlingSide {
    #[inline]
    pub(super) fn of(king: inner::Square, rook: inner::Square) -> Self {
        if inner::castling::is_kingside(king, rook) {
            Self::Kingside
        } else {
            Self::Queenside
        }
    }
}

/// One of the 64 squares. It is parsed and displayed by name.
///
/// ```
/// use cavalcade::Square;
///
/// let square: Square = "e4".parse()?;
/// assert_eq!((square.file(), square.rank(), square.index()), (4, 3, 28));
/// assert_eq!(Square::new(4, 3), Some(square));
/// # Ok::<(), cavalcade::ParseSquareError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(u8);

impl Square {
    /// Files and ranks count from 0. None if either is above 7.
    #[inline]
    pub const fn new(file: usize, rank: usize) -> Option<Self> {
        if file < 8 && rank < 8 {
            Some(Self((rank * 8 + file) as u8))
        } else {
            None
        }
    }

    /// From 0 for the a-file to 7 for the h-file.
    #[inline]
    pub const fn file(self) -> usize {
        self.index() % 8
    }

    /// From 0 for White's back rank to 7 for Black's.
    #[inline]
    pub const fn rank(self) -> usize {
        self.index() / 8
    }

    /// 0 for a1, 1 for b1, and 63 for h8.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(super) fn wrap(square: inner::Square) -> Self {
        Self(square.index() as u8)
    }

    #[inline]
    pub(super) fn inner(self) -> inner::Square {
        inner::Square::new(self.index())
    }
}

/// The text is not the name of a square.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not a square", quoted(.0))]
pub struct ParseSquareError(String);

impl FromStr for Square {
    type Err = ParseSquareError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let square = inner::Square::from_name(&name.to_ascii_lowercase());
        square
            .map(Self::wrap)
            .ok_or_else(|| ParseSquareError(name.into()))
    }
}

impl fmt::Display for Square {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.inner().to_string())
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
