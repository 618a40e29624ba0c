//! The AArch64 token and its kernels.

use std::arch::aarch64::*;

use bytemuck::must_cast;

use super::cpu::{Cpu, Entry, Sealed};
use super::lanes::{Lanes, MAX_LANES, bit_operators, intrinsics};

/// NEON, which the target promises. This path differs from the baseline only by its kernels.
#[derive(Clone, Copy, Debug)]
pub struct Neon;

const _: () = assert!(cfg!(target_feature = "neon"));

impl Sealed for Neon {}

impl Cpu for Neon {
    type Lanes = Words;

    #[inline(always)]
    fn enter<R>(self, entry: impl Entry, work: impl FnOnce() -> R) -> R {
        entry.baseline(work)
    }

    #[inline(always)]
    fn lanes(self) -> Words {
        Words(must_cast([0u64; 2]))
    }

    #[inline(always)]
    fn squared_dot(
        self,
        weights: &[[i16; 32]],
        ceiling: i16,
        mut values: impl FnMut(usize) -> [i16; 32],
    ) -> i32 {
        // SAFETY: the target has NEON, and none of these instructions touches memory.
        unsafe {
            let (zero, ceiling) = (vdupq_n_s16(0), vdupq_n_s16(ceiling));
            let mut sums = [vdupq_n_s32(0); 4];
            for (group, &weights) in weights.iter().enumerate() {
                let [values, weights]: [[int16x8_t; 4]; 2] = must_cast([values(group), weights]);
                for (part, sum) in sums.iter_mut().enumerate() {
                    let clipped = vminq_s16(vmaxq_s16(values[part], zero), ceiling);
                    let weighted = vmulq_s16(clipped, weights[part]);
                    *sum = vmlal_s16(*sum, vget_low_s16(weighted), vget_low_s16(clipped));
                    *sum = vmlal_high_s16(*sum, weighted, clipped);
                }
            }
            vaddvq_s32(vaddq_s32(
                vaddq_s32(sums[0], sums[1]),
                vaddq_s32(sums[2], sums[3]),
            ))
        }
    }
}

/// Two words in a NEON register.
#[derive(Clone, Copy)]
pub struct Words(uint64x2_t);

bit_operators!(Words: BitAnd bitand vandq_u64, BitOr bitor vorrq_u64, BitXor bitxor veorq_u64);

impl Lanes for Words {
    const COUNT: usize = 2;

    intrinsics! {
        splat(self, word: u64) => vdupq_n_u64(word);
        bit(self) => vshlq_u64(self.splat(1).0, must_cast(self.0));
        plus(self, other: Self) => vaddq_u64(self.0, other.0);
        times(self, other: Self) => vmull_u32(vmovn_u64(self.0), vmovn_u64(other.0));
        minus(self, other: Self) => vsubq_u64(self.0, other.0);
        shift(self, bits: i32) => vshlq_u64(self.0, vdupq_n_s64(bits.into()));
        equals(self, other: Self) => vceqq_u64(self.0, other.0);
        swap_bytes(self) => must_cast(vrev64q_u8(must_cast(self.0)));
        look_up(self, table: &[u8; 16]) => must_cast(vqtbl1q_u8(must_cast(*table), must_cast(self.0)));
        sum_bytes(self) => vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(must_cast(self.0))));
        count_in_bytes(self) => must_cast(vcntq_u8(must_cast(self.0)));
    }

    #[inline(always)]
    fn widen(self, numbers: &[u16; MAX_LANES]) -> Self {
        Self(must_cast([u64::from(numbers[0]), u64::from(numbers[1])]))
    }

    #[inline(always)]
    fn first(self) -> u64 {
        // SAFETY: a vector proves its instructions.
        unsafe { vgetq_lane_u64::<0>(self.0) }
    }

    #[inline(always)]
    fn sum(self) -> u64 {
        // SAFETY: a vector proves its instructions.
        unsafe { vaddvq_u64(self.0) }
    }

    #[inline(always)]
    fn intersects(self, other: Self) -> bool {
        // SAFETY: a vector proves its instructions.
        unsafe { vmaxvq_u32(must_cast((self & other).0)) != 0 }
    }
}
