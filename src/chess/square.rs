use std::fmt;

use super::Color;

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
#[derive(
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    bytemuck::Pod,
    bytemuck::Zeroable,
    derive_more::Debug,
)]
#[debug("{self}")]
#[repr(transparent)]
pub struct Square(u8);

impl Square {
    /// Files and ranks count from 0. None if either is above 7.
    #[inline]
    pub const fn new(file: usize, rank: usize) -> Option<Self> {
        if file < 8 && rank < 8 {
            Some(Self::at(file, rank))
        } else {
            None
        }
    }

    /// 0 for a1, 1 for b1, and 63 for h8.
    #[inline(always)]
    pub const fn index(self) -> usize {
        // The mask tells the compiler that a table of 64 needs no bounds check.
        self.0 as usize & 63
    }

    /// From 0 for the a-file to 7 for the h-file.
    #[inline(always)]
    pub const fn file(self) -> usize {
        self.index() % 8
    }

    /// From 0 for White's back rank to 7 for Black's.
    #[inline(always)]
    pub const fn rank(self) -> usize {
        self.index() / 8
    }
}

#[doc(hidden)]
impl Square {
    /// The square named by the low six bits of `index`.
    #[inline(always)]
    pub const fn from_index(index: usize) -> Self {
        Self(index as u8 & 63)
    }

    /// Files and ranks count from 0.
    #[inline(always)]
    pub const fn at(file: usize, rank: usize) -> Self {
        Self::from_index(rank * 8 + file)
    }

    #[inline(always)]
    pub const fn offset(self, step: i8) -> Self {
        Self::from_index(self.0.wrapping_add_signed(step) as usize)
    }

    /// The square as `color` sees it, with its own back rank first.
    #[inline(always)]
    pub const fn relative_to(self, color: Color) -> Self {
        Self::from_index(self.index() ^ (56 * color.index()))
    }

    /// The number of king steps to `other`.
    #[inline(always)]
    pub fn distance(self, other: Self) -> usize {
        self.file()
            .abs_diff(other.file())
            .max(self.rank().abs_diff(other.rank()))
    }

    pub const fn file_letter(self) -> char {
        (b'a' + self.file() as u8) as char
    }

    /// Reads a name such as `e4`.
    pub fn from_name(name: &str) -> Option<Self> {
        match *name.as_bytes() {
            [file @ b'a'..=b'h', rank @ b'1'..=b'8'] => {
                Some(Self::at(usize::from(file - b'a'), usize::from(rank - b'1')))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Square {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{}{}", self.file_letter(), self.rank() + 1))
    }
}
