use std::fmt;

use super::Color;

/// One of the 64 squares: a1 is 0, b1 is 1, and h8 is 63.
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Square(u8);

impl Square {
    /// The square named by the low six bits of `index`.
    #[inline(always)]
    pub const fn new(index: usize) -> Self {
        Self(index as u8 & 63)
    }

    /// Files and ranks count from 0.
    #[inline(always)]
    pub const fn at(file: usize, rank: usize) -> Self {
        Self::new(rank * 8 + file)
    }

    /// The mask tells the compiler that a table of 64 needs no bounds check.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize & 63
    }

    #[inline(always)]
    pub const fn file(self) -> usize {
        self.index() % 8
    }

    #[inline(always)]
    pub const fn rank(self) -> usize {
        self.index() / 8
    }

    #[inline(always)]
    pub const fn offset(self, step: i8) -> Self {
        Self::new(self.0.wrapping_add_signed(step) as usize)
    }

    /// The square as `color` sees it, with its own back rank first.
    #[inline(always)]
    pub const fn relative_to(self, color: Color) -> Self {
        Self::new(self.index() ^ (56 * color.index()))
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
        write!(out, "{}{}", self.file_letter(), self.rank() + 1)
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
