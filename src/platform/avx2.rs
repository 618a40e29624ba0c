//! The AVX2 token and its kernels.

use std::arch::is_x86_feature_detected as has;
use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::cpu::{Cpu, Entry, Sealed};
use super::lanes::{Lanes, MAX_LANES, bit_operators, intrinsics};

/// POPCNT, LZCNT, BMI1, BMI2, FMA and AVX2; with `PEXT`, also PEXT and PDEP that run in hardware.
#[derive(Clone, Copy, Debug)]
pub struct Avx2<const PEXT: bool, const UNPACKS: bool = false>(());

impl<const PEXT: bool> Avx2<PEXT> {
    pub(super) fn detect() -> Option<Self> {
        let bit_tricks = has!("popcnt") && has!("lzcnt") && has!("bmi1") && has!("bmi2");
        let vectors = has!("avx2") && has!("fma");
        (bit_tricks && vectors && (!PEXT || pext_is_fast())).then_some(Self(()))
    }
}

impl<const PEXT: bool, const UNPACKS: bool> Avx2<PEXT, UNPACKS> {
    #[inline(always)]
    pub(super) fn unpacking(self) -> Avx2<PEXT, PEXT> {
        Avx2(())
    }
}

fn pext_is_fast() -> bool {
    let vendor = __cpuid(0);
    let name = [vendor.ebx, vendor.edx, vendor.ecx].map(u32::to_le_bytes);
    !emulates_pext(name.as_flattened(), __cpuid(1).eax)
}

/// Before Zen 3, AMD's designs run PEXT in microcode, at up to hundreds of cycles.
fn emulates_pext(vendor: &[u8], signature: u32) -> bool {
    const ZEN_3_FAMILY: u32 = 0x19;
    let family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
    matches!(vendor, b"AuthenticAMD" | b"HygonGenuine") && family < ZEN_3_FAMILY
}

impl<const PEXT: bool, const UNPACKS: bool> Sealed for Avx2<PEXT, UNPACKS> {}

impl<const PEXT: bool, const UNPACKS: bool> Cpu for Avx2<PEXT, UNPACKS> {
    type Lanes = Words;

    #[inline(always)]
    fn lanes(self) -> Words {
        Words(must_cast([0u64; 4]))
    }

    #[inline(always)]
    fn enter<R>(self, entry: impl Entry, work: impl FnOnce() -> R) -> R {
        // SAFETY: the token exists only once these features have been detected.
        unsafe { entry.avx2(work) }
    }

    #[inline(always)]
    fn extract_bits(self, value: u64, mask: u64) -> Option<u64> {
        if !PEXT {
            return None;
        }
        // SAFETY: the token proves BMI2.
        Some(unsafe { _pext_u64(value, mask) })
    }

    #[inline(always)]
    fn with_compact_tables(self) -> impl Cpu {
        self.unpacking()
    }

    #[inline(always)]
    fn unpack_bits(self, value: u64, mask: u64) -> Option<u64> {
        if !UNPACKS {
            return None;
        }
        // SAFETY: the token proves BMI2.
        Some(unsafe { _pdep_u64(value, mask) })
    }

    /// Kogge-Stone fills, with one direction in each lane.
    #[inline(always)]
    fn fill_attacks(self, straights: u64, diagonals: u64, empty: u64) -> Option<[u64; 2]> {
        const NOT_A: u64 = !0x0101_0101_0101_0101;
        const NOT_H: u64 = !0x8080_8080_8080_8080;
        let words = |words: [u64; 4]| Words(must_cast(words));
        let steps = |times: u64| words([times, 8 * times, 7 * times, 9 * times]).0;
        macro_rules! fill {
            ($shift:ident, $landings:expr) => {{
                let mut reached = words([straights, straights, diagonals, diagonals]);
                let mut open = words([empty; 4]) & words($landings);
                // SAFETY: the token proves AVX2.
                unsafe {
                    for times in [1, 2, 4] {
                        reached = reached | open & Words($shift(reached.0, steps(times)));
                        open = open & Words($shift(open.0, steps(times)));
                    }
                    Words($shift(reached.0, steps(1))) & words($landings)
                }
            }};
        }
        let both = fill!(_mm256_sllv_epi64, [NOT_A, !0, NOT_H, NOT_A])
            | fill!(_mm256_srlv_epi64, [NOT_H, !0, NOT_A, NOT_H]);
        let [rank, file, falling, rising]: [u64; 4] = must_cast(both.0);
        Some([rank | file, falling | rising])
    }

    #[inline(always)]
    fn greatest_below(self, values: &[[i32; 16]], ceiling: i32) -> i32 {
        // The gaps to just under the ceiling, as unsigned numbers: those of values above it wrap
        // round to more than that of `i32::MIN`, which the scan starts from.
        let top = ceiling.wrapping_sub(1);
        // SAFETY: the token proves AVX2, and none of these instructions touches memory.
        unsafe {
            let tops = _mm256_set1_epi32(top);
            let mut gaps = _mm256_sub_epi32(tops, _mm256_set1_epi32(i32::MIN));
            for &sixteen in values {
                let [low, high]: [__m256i; 2] = must_cast(sixteen);
                gaps = _mm256_min_epu32(gaps, _mm256_sub_epi32(tops, low));
                gaps = _mm256_min_epu32(gaps, _mm256_sub_epi32(tops, high));
                // Or the compiler unrolls a loop that seldom runs three times.
                std::arch::asm!("", options(nomem, nostack, preserves_flags));
            }
            let four = _mm_min_epu32(
                _mm256_castsi256_si128(gaps),
                _mm256_extracti128_si256::<1>(gaps),
            );
            let two = _mm_min_epu32(four, _mm_unpackhi_epi64(four, four));
            top.wrapping_sub(_mm_cvtsi128_si32(_mm_min_epu32(
                two,
                _mm_srli_epi64::<32>(two),
            )))
        }
    }

    #[cfg(feature = "internal")]
    #[inline(always)]
    fn byte_dot(self, weights: &[[i8; 32]], values: &[[u8; 32]]) -> i32 {
        // SAFETY: the token proves AVX2, and none of these instructions touches memory.
        unsafe {
            let mut sums = _mm256_setzero_si256();
            for (&weights, &values) in weights.iter().zip(values) {
                let pairs = _mm256_maddubs_epi16(must_cast(values), must_cast(weights));
                sums = _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
            }
            must_cast::<_, [i32; 8]>(sums).iter().sum()
        }
    }

    #[inline(always)]
    fn squared_dot(
        self,
        weights: &[[i16; 32]],
        ceiling: i16,
        mut values: impl FnMut(usize) -> [i16; 32],
    ) -> i32 {
        // SAFETY: the token proves AVX2, and none of these instructions touches memory.
        unsafe {
            let (zero, ceiling) = (_mm256_setzero_si256(), _mm256_set1_epi16(ceiling));
            let mut sums = zero;
            for (group, &weights) in weights.iter().enumerate() {
                let [values, weights]: [[__m256i; 2]; 2] = must_cast([values(group), weights]);
                for half in 0..2 {
                    let clipped = _mm256_min_epi16(_mm256_max_epi16(values[half], zero), ceiling);
                    let weighted = _mm256_mullo_epi16(clipped, weights[half]);
                    sums = _mm256_add_epi32(sums, _mm256_madd_epi16(weighted, clipped));
                }
            }
            must_cast::<_, [i32; 8]>(sums).iter().sum()
        }
    }
}

/// Four words in an AVX2 register.
#[derive(Clone, Copy)]
pub struct Words(__m256i);

/// The shuffle that reverses the bytes of each word.
const SWAPPED: [[u8; 16]; 2] = [[7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8]; 2];

bit_operators!(Words: BitAnd bitand _mm256_and_si256, BitOr bitor _mm256_or_si256, BitXor bitxor _mm256_xor_si256);

impl Lanes for Words {
    const COUNT: usize = 4;

    intrinsics! {
        splat(self, word: u64) => _mm256_set1_epi64x(word as i64);
        widen(self, numbers: &[u16; MAX_LANES]) => _mm256_cvtepu16_epi64(must_cast(*numbers));
        bit(self) => _mm256_sllv_epi64(self.splat(1).0, self.0);
        plus(self, other: Self) => _mm256_add_epi64(self.0, other.0);
        times(self, other: Self) => _mm256_mul_epu32(self.0, other.0);
        minus(self, other: Self) => _mm256_sub_epi64(self.0, other.0);
        equals(self, other: Self) => _mm256_cmpeq_epi64(self.0, other.0);
        swap_bytes(self) => _mm256_shuffle_epi8(self.0, must_cast(SWAPPED));
        look_up(self, table: &[u8; 16]) => _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(must_cast(*table)), self.0);
        sum_bytes(self) => _mm256_sad_epu8(self.0, _mm256_setzero_si256());
    }

    #[inline(always)]
    fn first(self) -> u64 {
        must_cast::<_, [u64; 4]>(self.0)[0]
    }

    #[inline(always)]
    fn sum(self) -> u64 {
        must_cast::<_, [u64; 4]>(self.0).iter().sum()
    }

    #[inline(always)]
    fn intersects(self, other: Self) -> bool {
        // SAFETY: a vector proves its instructions.
        unsafe { _mm256_testz_si256(self.0, other.0) == 0 }
    }

    #[inline(always)]
    fn shift(self, bits: i32) -> Self {
        // SAFETY: a vector proves its instructions.
        Self(unsafe {
            let count = _mm_cvtsi32_si128(bits.abs());
            if bits >= 0 {
                _mm256_sll_epi64(self.0, count)
            } else {
                _mm256_srl_epi64(self.0, count)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::emulates_pext;

    #[test]
    fn pext_is_refused_before_zen_3() {
        let (zen_1, zen_2, zen_3, haswell) = (0x0080_0f11, 0x0087_0f10, 0x00a2_0f10, 0x0003_06c3);
        assert!(emulates_pext(b"AuthenticAMD", zen_1));
        assert!(emulates_pext(b"AuthenticAMD", zen_2));
        assert!(!emulates_pext(b"AuthenticAMD", zen_3));
        assert!(!emulates_pext(b"GenuineIntel", haswell));
    }
}
