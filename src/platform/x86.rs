//! The x86-64 token and its kernels.

use std::arch::is_x86_feature_detected as has;
use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::cpu::{Cpu, Entry, Sealed};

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
        Avx2::<PEXT, PEXT>(())
    }

    #[inline(always)]
    fn unpack_bits(self, value: u64, mask: u64) -> Option<u64> {
        if !UNPACKS {
            return None;
        }
        // SAFETY: the token proves BMI2.
        Some(unsafe { _pdep_u64(value, mask) })
    }

    #[inline(always)]
    fn greatest(self, values: &[[i32; 8]]) -> i32 {
        // SAFETY: the token proves AVX2, and none of these instructions touches memory.
        unsafe {
            let mut most = _mm256_set1_epi32(i32::MIN);
            for &eight in values {
                most = _mm256_max_epi32(most, must_cast(eight));
            }
            let four = _mm_max_epi32(
                _mm256_castsi256_si128(most),
                _mm256_extracti128_si256::<1>(most),
            );
            let two = _mm_max_epi32(four, _mm_unpackhi_epi64(four, four));
            _mm_cvtsi128_si32(_mm_max_epi32(two, _mm_srli_epi64::<32>(two)))
        }
    }

    #[inline(always)]
    fn squared_dot<const N: usize>(
        self,
        values: &[i16; N],
        weights: &[i16; N],
        ceiling: i16,
    ) -> i32 {
        let (values, weights) = (values.as_chunks::<16>().0, weights.as_chunks::<16>().0);
        // SAFETY: the token proves AVX2, and none of these instructions touches memory.
        unsafe {
            let (zero, ceiling) = (_mm256_setzero_si256(), _mm256_set1_epi16(ceiling));
            let mut sums = zero;
            for index in 0..N / 16 {
                let clipped =
                    _mm256_min_epi16(_mm256_max_epi16(must_cast(values[index]), zero), ceiling);
                let weighted = _mm256_mullo_epi16(clipped, must_cast(weights[index]));
                sums = _mm256_add_epi32(sums, _mm256_madd_epi16(weighted, clipped));
            }
            must_cast::<_, [i32; 8]>(sums).iter().sum()
        }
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
