//! The x86-64 token and its kernels.

use std::arch::is_x86_feature_detected as has;
use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::cpu::{Cpu, Sealed};

/// POPCNT, LZCNT, BMI1, BMI2, FMA and AVX2; with `PEXT`, also a PEXT that runs in hardware.
#[derive(Clone, Copy, Debug)]
pub struct Avx2<const PEXT: bool>(());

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

#[target_feature(enable = "popcnt,lzcnt,bmi1,bmi2,fma,avx2")]
#[inline(never)]
fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

impl<const PEXT: bool> Sealed for Avx2<PEXT> {}

impl<const PEXT: bool> Cpu for Avx2<PEXT> {
    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        // SAFETY: the token exists only once these features have been detected.
        unsafe { with_avx2(work) }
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
