//! Seeded random numbers that are the same on every system, and at compile time.

use std::hash::{BuildHasher, RandomState};

/// A counter passed through two rounds of multiply-and-fold.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    /// The fractional bits of the square roots of 3, 7 and 11, made odd.
    const STEP: u64 = 0xbb67_ae85_84ca_a73b;
    const FACTORS: [u64; 2] = [0xa54f_f53a_5f1d_36f1, 0x510e_527f_ade6_82d1];

    pub const fn new(seed: u64) -> Self {
        Self(Self::scramble(seed))
    }

    /// A generator that differs from run to run.
    pub fn unpredictable() -> Self {
        Self::new(RandomState::new().hash_one(0))
    }

    /// Spreads every bit of `value` over the whole result.
    #[inline(always)]
    pub const fn scramble(value: u64) -> u64 {
        let first = value as u128 * Self::FACTORS[0] as u128;
        let second = (first as u64 ^ (first >> 64) as u64) as u128 * Self::FACTORS[1] as u128;
        second as u64 ^ (second >> 64) as u64
    }

    pub const fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(Self::STEP);
        Self::scramble(self.0)
    }

    pub const fn words<const N: usize>(&mut self) -> [u64; N] {
        let (mut words, mut index) = ([0; N], 0);
        while index < N {
            words[index] = self.bits();
            index += 1;
        }
        words
    }

    /// A number in `0..limit`.
    pub const fn below(&mut self, limit: usize) -> usize {
        ((self.bits() as u128 * limit as u128) >> 64) as usize
    }

    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }
}
