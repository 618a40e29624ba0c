//! Which men a table is about.

use std::fmt;

use crate::chess::{Color, Piece, PieceKind, Position};

/// The format has no tables with more.
pub const MOST_MEN: usize = 7;

/// A count of each piece in four bits, with Black's in the high half of each byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Material(u64);

impl Material {
    /// There must be fewer than sixteen of each piece.
    pub fn of(pieces: impl Iterator<Item = Piece>) -> Self {
        Self(pieces.map(|piece| 1 << (4 * piece.index())).sum())
    }

    pub fn on_board(position: &Position) -> Self {
        Self::of(position.placed_pieces().map(|(piece, _)| piece))
    }

    /// Reads a name such as `KRPvKR`, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        let (white, black) = name.split_once(['v', 'V'])?;
        let mut pieces = Vec::new();
        for (color, letters) in Color::BOTH.into_iter().zip([white, black]) {
            for letter in letters.chars() {
                pieces.push(Piece::new(color, PieceKind::from_letter(letter)?));
            }
        }
        let material = (3..=MOST_MEN)
            .contains(&pieces.len())
            .then(|| Self::of(pieces.into_iter()))?;
        (material.of_kind(PieceKind::King) == [1, 1]).then_some(material)
    }

    /// White's and Black's.
    pub fn of_kind(self, kind: PieceKind) -> [usize; 2] {
        Color::BOTH.map(|color| (self.0 >> (4 * Piece::new(color, kind).index()) & 15) as usize)
    }

    pub fn men(self) -> usize {
        let counts = PieceKind::ALL.map(|kind| self.of_kind(kind));
        counts.as_flattened().iter().sum()
    }

    pub fn has_pawns(self) -> bool {
        self.of_kind(PieceKind::Pawn) != [0, 0]
    }

    pub fn with_colors_swapped(self) -> Self {
        const WHITE: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        Self((self.0 & WHITE) << 4 | self.0 >> 4 & WHITE)
    }

    pub fn is_symmetric(self) -> bool {
        self == self.with_colors_swapped()
    }

    /// The same whichever side is White, as one table serves both.
    pub fn canonical(self) -> Self {
        self.min(self.with_colors_swapped())
    }

    /// As the published files have it: the side with more men, or else the greater ones, is White.
    pub fn as_published(self) -> Self {
        let strength = |color: Color| {
            let mut counts = PieceKind::ALL.map(|kind| self.of_kind(kind)[color.index()]);
            counts.reverse();
            (counts.iter().sum::<usize>(), counts)
        };
        if strength(Color::White) >= strength(Color::Black) {
            self
        } else {
            self.with_colors_swapped()
        }
    }
}

impl fmt::Display for Material {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let side = |color: Color| -> String {
            let letters = |kind: PieceKind| {
                std::iter::repeat_n(kind.letter(), self.of_kind(kind)[color.index()])
            };
            PieceKind::ALL.into_iter().rev().flat_map(letters).collect()
        };
        write!(out, "{}v{}", side(Color::White), side(Color::Black))
    }
}
