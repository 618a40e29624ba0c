//! Sets of squares.

use std::collections::BTreeSet;

use derive_more::{BitAnd, BitOr, BitXor, Debug, Not};

use super::{Square, SquareIter};
use crate::chess as inner;

/// A set of squares, in which bit [`Square::index`] stands for each.
///
/// ```
/// use cavalcade::{Color, PieceKind, Position};
///
/// let position = Position::start();
/// let knights = position.by_kind(PieceKind::Knight) & position.by_color(Color::White);
/// assert_eq!(knights.0, 0b0100_0010);
///
/// let guards = position.attackers("f3".parse()?, Color::White);
/// let names: Vec<_> = guards.into_iter().map(|square| square.to_string()).collect();
/// assert_eq!(names, ["g1", "e2", "g2"]);
/// # Ok::<(), cavalcade::ParseSquareError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BitAnd, BitOr, BitXor, Not)]
#[debug("{:?}", BTreeSet::from_iter(*self))]
pub struct Bitboard(pub u64);

impl Bitboard {
    /// How many squares it holds.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether it holds none.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it holds `square`.
    #[inline]
    pub const fn contains(self, square: Square) -> bool {
        self.0 >> square.index() & 1 != 0
    }
}

impl From<Square> for Bitboard {
    #[inline]
    fn from(square: Square) -> Self {
        Self(1 << square.index())
    }
}

impl IntoIterator for Bitboard {
    type Item = Square;
    type IntoIter = SquareIter;

    #[inline]
    fn into_iter(self) -> SquareIter {
        inner::Bitboard(self.0).into_iter()
    }
}
