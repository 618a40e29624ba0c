//! The AVX-512 token and its kernels.

use std::arch::is_x86_feature_detected as has;
use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::avx2::Avx2;
use super::cpu::{Cpu, Entry, Sealed, Summands};
use super::lanes::{Lanes, MAX_LANES, bit_operators, intrinsics};

const INDICES: [u8; 64] = {
    let (mut indices, mut index) = ([0; 64], 0);
    while index < 64 {
        indices[index] = index as u8;
        index += 1;
    }
    indices
};

/// AVX-512 as Ice Lake and Zen 4 have it. Earlier designs lower their clock to run it, and the
/// byte instructions that they lack are most of its gain.
#[derive(Clone, Copy, Debug)]
pub struct Avx512<const UNPACKS: bool = false>(Avx2<true, UNPACKS>);

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        let base = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
        let bytes = has!("avx512vbmi2") && has!("avx512vnni") && has!("avx512bitalg");
        Avx2::detect().filter(|_| base && bytes).map(Self)
    }
}

impl<const UNPACKS: bool> Sealed for Avx512<UNPACKS> {}

impl<const UNPACKS: bool> Cpu for Avx512<UNPACKS> {
    type Lanes = Words;

    #[inline(always)]
    fn lanes(self) -> Words {
        Words(must_cast([0u64; 8]))
    }

    #[inline(always)]
    fn enter<R>(self, entry: impl Entry, work: impl FnOnce() -> R) -> R {
        // SAFETY: the token exists only once these features have been detected.
        unsafe { entry.avx512(work) }
    }

    #[inline(always)]
    fn extract_bits(self, value: u64, mask: u64) -> Option<u64> {
        self.0.extract_bits(value, mask)
    }

    #[inline(always)]
    fn with_compact_tables(self) -> impl Cpu {
        Avx512(self.0.unpacking())
    }

    #[inline(always)]
    fn unpack_bits(self, value: u64, mask: u64) -> Option<u64> {
        self.0.unpack_bits(value, mask)
    }

    #[inline(always)]
    fn list_bits(self, set: u64, scale: u16, offset: u16, out: &mut [u16; 32]) {
        // SAFETY: the token proves AVX-512, and none of these instructions touches memory.
        *out = must_cast(unsafe {
            // Merging into the source spares Zen 4 a false dependency.
            let packed = _mm512_mask_compress_epi8(must_cast(INDICES), set, must_cast(INDICES));
            let indices = _mm512_cvtepu8_epi16(_mm512_castsi512_si256(packed));
            let scaled = _mm512_mullo_epi16(indices, _mm512_set1_epi16(scale as i16));
            _mm512_add_epi16(scaled, _mm512_set1_epi16(offset as i16))
        });
    }

    /// Sums the rows for all 64 bits, and then picks out those of the set.
    #[inline(always)]
    fn sum_for_bits(self, set: u64, summands: &Summands, out: &mut [i32; 16]) {
        let halves = |row: &[i16; 64]| must_cast::<_, [__m512i; 2]>(*row);
        let ([first, second], (chooser, [plain, chosen])) = (summands.rows, summands.blend);
        // SAFETY: the token proves AVX-512 and BMI2, and none of these instructions touches memory.
        *out = must_cast(unsafe {
            let mut rows = halves(first);
            for (half, sum) in rows.iter_mut().enumerate() {
                let mask = (chooser >> (32 * half)) as u32;
                let blend =
                    _mm512_mask_blend_epi16(mask, halves(plain)[half], halves(chosen)[half]);
                *sum = _mm512_add_epi16(_mm512_add_epi16(*sum, halves(second)[half]), blend);
            }
            let packed = _mm512_mask_compress_epi8(must_cast(INDICES), set, must_cast(INDICES));
            let indices = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
            let picked = _mm512_permutex2var_epi16(rows[0], indices, rows[1]);
            let start = _mm512_add_epi32(
                _mm512_slli_epi32::<16>(picked),
                _mm512_set1_epi32(summands.offset),
            );
            let mut sums = _mm512_dpwssd_epi32(start, indices, _mm512_set1_epi32(summands.scale));
            for (mask, term) in summands.masked {
                sums = _mm512_mask_add_epi32(
                    sums,
                    _pext_u64(mask, set) as u16,
                    sums,
                    _mm512_set1_epi32(term),
                );
            }
            sums
        });
    }

    #[inline(always)]
    fn fill_attacks(self, straights: u64, diagonals: u64, empty: u64) -> Option<[u64; 2]> {
        self.0.fill_attacks(straights, diagonals, empty)
    }

    #[inline(always)]
    fn greatest_below(self, values: &[[i32; 16]], ceiling: i32) -> i32 {
        self.0.greatest_below(values, ceiling)
    }

    #[cfg(feature = "internal")]
    #[inline(always)]
    fn byte_dot(self, weights: &[[i8; 32]], values: &[[u8; 32]]) -> i32 {
        self.0.byte_dot(weights, values)
    }

    #[inline(always)]
    fn squared_dot(
        self,
        weights: &[[i16; 32]],
        ceiling: i16,
        mut values: impl FnMut(usize) -> [i16; 32],
    ) -> i32 {
        // SAFETY: the token proves AVX-512, and none of these instructions touches memory.
        unsafe {
            let (zero, ceiling) = (_mm512_setzero_si512(), _mm512_set1_epi16(ceiling));
            let mut sums = [zero; 2];
            for (group, &weights) in weights.iter().enumerate() {
                let values = must_cast(values(group));
                let clipped = _mm512_min_epi16(_mm512_max_epi16(values, zero), ceiling);
                let weighted = _mm512_mullo_epi16(clipped, must_cast(weights));
                sums = [sums[1], _mm512_dpwssd_epi32(sums[0], weighted, clipped)];
            }
            _mm512_reduce_add_epi32(_mm512_add_epi32(sums[0], sums[1]))
        }
    }
}

/// Eight words in an AVX-512 register.
#[derive(Clone, Copy)]
pub struct Words(__m512i);

/// The shuffle that reverses the bytes of each word.
const SWAPPED: [[u8; 16]; 4] = [[7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8]; 4];

bit_operators!(Words: BitAnd bitand _mm512_and_si512, BitOr bitor _mm512_or_si512, BitXor bitxor _mm512_xor_si512);

impl Lanes for Words {
    const COUNT: usize = 8;

    intrinsics! {
        splat(self, word: u64) => _mm512_set1_epi64(word as i64);
        widen(self, numbers: &[u16; MAX_LANES]) => _mm512_cvtepu16_epi64(must_cast(*numbers));
        bit(self) => _mm512_sllv_epi64(self.splat(1).0, self.0);
        plus(self, other: Self) => _mm512_add_epi64(self.0, other.0);
        times(self, other: Self) => _mm512_mul_epu32(self.0, other.0);
        minus(self, other: Self) => _mm512_sub_epi64(self.0, other.0);
        equals(self, other: Self) => _mm512_movm_epi64(_mm512_cmpeq_epi64_mask(self.0, other.0));
        swap_bytes(self) => _mm512_shuffle_epi8(self.0, must_cast(SWAPPED));
        look_up(self, table: &[u8; 16]) => _mm512_shuffle_epi8(_mm512_broadcast_i32x4(must_cast(*table)), self.0);
        sum_bytes(self) => _mm512_sad_epu8(self.0, _mm512_setzero_si512());
        count_in_bytes(self) => _mm512_popcnt_epi8(self.0);
    }

    #[inline(always)]
    fn first(self) -> u64 {
        must_cast::<_, [u64; 8]>(self.0)[0]
    }

    #[inline(always)]
    fn sum(self) -> u64 {
        // SAFETY: a vector proves its instructions.
        unsafe { _mm512_reduce_add_epi64(self.0) as u64 }
    }

    #[inline(always)]
    fn intersects(self, other: Self) -> bool {
        // SAFETY: a vector proves its instructions.
        unsafe { _mm512_test_epi64_mask(self.0, other.0) != 0 }
    }

    #[inline(always)]
    fn shift(self, bits: i32) -> Self {
        // SAFETY: a vector proves its instructions.
        Self(unsafe {
            let count = _mm_cvtsi32_si128(bits.abs());
            if bits >= 0 {
                _mm512_sll_epi64(self.0, count)
            } else {
                _mm512_srl_epi64(self.0, count)
            }
        })
    }
}
