//! Vectors of 64-bit words, so that a kernel is written once for every instruction set.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// The most lanes that any vector has.
pub const MAX_LANES: usize = 8;

/// One word in each lane. Only a [`Cpu`](super::Cpu) token makes one, so a vector proves that its
/// instructions are there.
pub trait Lanes:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    const COUNT: usize;

    /// Another vector, with `word` in every lane.
    fn splat(self, word: u64) -> Self;
    /// Another vector, of the first of `numbers`.
    fn widen(self, numbers: &[u16; MAX_LANES]) -> Self;
    /// The bit that each lane numbers, or none for 64.
    fn bit(self) -> Self;
    fn first(self) -> u64;
    fn sum(self) -> u64;
    fn intersects(self, other: Self) -> bool;

    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    /// Both should fit in 32 bits.
    fn times(self, other: Self) -> Self;
    /// To the left, or if `bits` is negative to the right. It should be a constant.
    fn shift(self, bits: i32) -> Self;
    /// All ones in the lanes that are equal, and zero in the others.
    fn equals(self, other: Self) -> Self;
    fn swap_bytes(self) -> Self;
    /// Replaces each byte, which must be below 16, by its entry in `table`.
    fn look_up(self, table: &[u8; 16]) -> Self;
    /// The sum of each lane's bytes.
    fn sum_bytes(self) -> Self;

    /// The low and the high half of each byte.
    #[inline(always)]
    fn nibbles(self) -> [Self; 2] {
        let low = self.splat(0x0f0f_0f0f_0f0f_0f0f);
        [self & low, self.shift(-4) & low]
    }

    /// How many bits each byte has set.
    #[inline(always)]
    fn count_in_bytes(self) -> Self {
        const BITS: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
        let [low, high] = self.nibbles();
        low.look_up(&BITS).plus(high.look_up(&BITS))
    }
}

/// A single lane: what the others must agree with.
impl Lanes for u64 {
    const COUNT: usize = 1;

    fn splat(self, word: u64) -> Self {
        word
    }

    fn widen(self, numbers: &[u16; MAX_LANES]) -> Self {
        numbers[0].into()
    }

    fn bit(self) -> Self {
        1u64.unbounded_shl(self as u32)
    }

    fn first(self) -> u64 {
        self
    }

    fn sum(self) -> u64 {
        self
    }

    fn intersects(self, other: Self) -> bool {
        self & other != 0
    }

    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    fn minus(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    fn times(self, other: Self) -> Self {
        self * other
    }

    fn shift(self, bits: i32) -> Self {
        if bits >= 0 {
            self << bits
        } else {
            self >> -bits
        }
    }

    fn equals(self, other: Self) -> Self {
        u64::from(self == other).wrapping_neg()
    }

    fn swap_bytes(self) -> Self {
        u64::swap_bytes(self)
    }

    fn look_up(self, table: &[u8; 16]) -> Self {
        u64::from_le_bytes(self.to_le_bytes().map(|byte| table[usize::from(byte)]))
    }

    fn sum_bytes(self) -> Self {
        self.to_le_bytes().into_iter().map(u64::from).sum()
    }
}

/// Gives a vector type its operators, from the intrinsics for and, or and exclusive-or.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! bit_operators {
    ($vector:ident: $($operator:ident $method:ident $intrinsic:ident),*) => {
        $(impl std::ops::$operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: a vector proves its instructions.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        })*

        impl std::ops::Not for $vector {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                self ^ self.splat(!0)
            }
        }
    };
}

/// Gives a vector type a method for each row, which has the intrinsics that make the new vector.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($($method:ident($($parameters:tt)*) => $vector:expr;)*) => {
        $(#[inline(always)]
        fn $method($($parameters)*) -> Self {
            // SAFETY: a vector proves its instructions, and none of these touches memory.
            Self(unsafe { $vector })
        })*
    };
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) use {bit_operators, intrinsics};
