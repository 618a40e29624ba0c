use std::ops::Not;

use derive_more::Display;

/// One of the two sides.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[display("{}", ["White", "Black"][self.index()])]
pub enum Color {
    /// The side that moves first.
    White,
    /// The side that moves second.
    Black,
}

#[doc(hidden)]
impl Color {
    pub const BOTH: [Self; 2] = [Self::White, Self::Black];

    #[inline(always)]
    pub const fn white_if(white: bool) -> Self {
        if white { Self::White } else { Self::Black }
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The step by which this side's pawns advance.
    #[inline(always)]
    pub const fn forward(self) -> i8 {
        match self {
            Self::White => 8,
            Self::Black => -8,
        }
    }
}

impl Not for Color {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self::white_if(self == Self::Black)
    }
}

/// What a piece is, whatever its colour. It is displayed by name, in lower case.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[display("{}", ["pawn", "knight", "bishop", "rook", "queen", "king"][self.index()])]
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

#[doc(hidden)]
impl PieceKind {
    pub const ALL: [Self; 6] = [
        Self::Pawn,
        Self::Knight,
        Self::Bishop,
        Self::Rook,
        Self::Queen,
        Self::King,
    ];
    pub const PROMOTIONS: [Self; 4] = [Self::Queen, Self::Knight, Self::Rook, Self::Bishop];

    #[inline(always)]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The upper-case letter of algebraic notation.
    pub const fn letter(self) -> char {
        b"PNBRQK"[self.index()] as char
    }

    /// Reads a letter of either case.
    pub fn from_letter(letter: char) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|kind| kind.letter() == letter.to_ascii_uppercase())
    }
}

/// A kind and a colour in four bits: twice the kind, plus one for Black.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece(u8);

impl Piece {
    /// The length of a table that [`Piece::index`] can index without a bounds check.
    pub const SLOTS: usize = 16;
    /// Stands for an empty square inside this layer, so that tables replace branches.
    pub(super) const NONE: Self = Self(12);

    #[inline(always)]
    pub const fn new(color: Color, kind: PieceKind) -> Self {
        Self(kind as u8 * 2 + color as u8)
    }

    #[inline(always)]
    pub(super) const fn from_bits(bits: u32) -> Self {
        Self(bits as u8 & 15)
    }

    #[inline(always)]
    pub(super) fn present(self) -> Option<Self> {
        if self == Self::NONE { None } else { Some(self) }
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize & 15
    }

    #[inline(always)]
    pub const fn color(self) -> Color {
        Color::white_if(self.0 & 1 == 0)
    }

    #[inline(always)]
    pub const fn kind(self) -> PieceKind {
        match self.0 / 2 {
            0 => PieceKind::Pawn,
            1 => PieceKind::Knight,
            2 => PieceKind::Bishop,
            3 => PieceKind::Rook,
            4 => PieceKind::Queen,
            _ => PieceKind::King,
        }
    }

    /// The letter of FEN: upper case for White.
    pub const fn letter(self) -> char {
        match self.color() {
            Color::White => self.kind().letter(),
            Color::Black => self.kind().letter().to_ascii_lowercase(),
        }
    }
}
