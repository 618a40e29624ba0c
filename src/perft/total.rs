//! What a subtree yields.

use std::hint::black_box;
use std::slice;

use bytemuck::Pod;

use crate::chess::{Move, Position};

/// One or more 128-bit counts, of which the first is the number of nodes.
pub trait Total: Pod + Default + Send {
    /// How many bits of each count one word of the hash table holds. They add up to 56.
    const WIDTHS: &[u32];

    /// The total of the single leaf `position`, which `mv` led to.
    fn of_leaf(mv: Move, position: &Position) -> Self;

    #[inline(always)]
    fn counts(&self) -> &[u128] {
        bytemuck::must_cast_slice(slice::from_ref(self))
    }

    #[inline(always)]
    fn counts_mut(&mut self) -> &mut [u128] {
        bytemuck::must_cast_slice_mut(slice::from_mut(self))
    }

    /// The total at depth 0, where there is a node but no move.
    #[inline(always)]
    fn of_root() -> Self {
        let mut total = Self::default();
        total.counts_mut()[0] = 1;
        total
    }

    #[inline(always)]
    fn plus(mut self, other: Self) -> Self {
        for (count, more) in self.counts_mut().iter_mut().zip(other.counts()) {
            *count = count.saturating_add(*more);
        }
        self
    }

    /// Sums saturate, so an overflow anywhere shows in the total.
    #[inline(always)]
    fn overflows(&self) -> bool {
        self.counts()[0] == u128::MAX
    }
}

impl Total for u128 {
    const WIDTHS: &[u32] = &[56];

    #[inline(always)]
    fn of_leaf(_: Move, position: &Position) -> Self {
        // Without this, the compiler would see that a leaf is never read, and skip making it.
        black_box(position);
        1
    }
}
