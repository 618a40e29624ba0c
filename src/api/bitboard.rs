//! Sets of squares.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitXor, Not};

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
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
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

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Bitboard {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}
operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Bitboard {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl From<Square> for Bitboard {
    #[inline]
    fn from(square: Square) -> Self {
        Self(1 << square.index())
    }
}

impl fmt::Debug for Bitboard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_set().entries(*self).finish()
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
