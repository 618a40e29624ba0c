//! What hot code may ask of an instruction set.
//!
//! Hot code is generic over a zero-sized [`Cpu`] token that only detection can make. A function
//! gets the token's instructions by running inside `enter!`, with its helpers forced inline:
//! anything left out of line is compiled for the baseline.

use super::Lanes;

/// Keeps [`Cpu`] from being implemented outside this layer.
pub trait Sealed {}

/// One out-of-line function for each instruction set.
pub trait Entry {
    fn baseline<R>(self, work: impl FnOnce() -> R) -> R;

    /// # Safety
    /// The processor must have what the `Avx2` token stands for.
    #[cfg(target_arch = "x86_64")]
    unsafe fn avx2<R>(self, work: impl FnOnce() -> R) -> R;

    /// # Safety
    /// The processor must have what the `Avx512` token stands for.
    #[cfg(target_arch = "x86_64")]
    unsafe fn avx512<R>(self, work: impl FnOnce() -> R) -> R;
}

/// Evaluates `$body` in one out-of-line function that may use the instructions of `$cpu`. That
/// function is declared on the spot, so that a profile names it after the one around it.
#[doc(hidden)]
#[cfg_attr(feature = "internal", macro_export)]
macro_rules! enter_code_path {
    ($cpu:expr, $body:expr $(,)?) => {{
        struct Hot;
        #[allow(unsafe_code)]
        impl $crate::platform::Entry for Hot {
            #[inline(never)]
            fn baseline<R>(self, work: impl FnOnce() -> R) -> R {
                work()
            }

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "popcnt,lzcnt,bmi1,bmi2,fma,avx2")]
            #[inline(never)]
            unsafe fn avx2<R>(self, work: impl FnOnce() -> R) -> R {
                work()
            }

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "popcnt,lzcnt,bmi1,bmi2,fma,avx2")]
            #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
            #[target_feature(enable = "avx512vbmi2,avx512vnni,avx512bitalg")]
            #[inline(never)]
            unsafe fn avx512<R>(self, work: impl FnOnce() -> R) -> R {
                work()
            }
        }
        $crate::platform::Cpu::enter(
            $cpu,
            Hot,
            #[inline(always)]
            move || $body,
        )
    }};
}

/// What [`Cpu::sum_for_bits`] adds up for the bit at each index. All its sums wrap.
pub struct Summands<'a> {
    /// These are added in the high 16 bits.
    pub rows: [&'a [i16; 64]; 2],
    /// So is one of these: the second where the mask has the bit.
    pub blend: (u64, &'a [[i16; 64]; 2]),
    /// Each counts where its mask has the bit.
    pub masked: [(u64, i32); 3],
    /// The last term is `scale × index + offset`.
    pub scale: i32,
    pub offset: i32,
}

/// Proof that the processor has a set of instructions.
pub trait Cpu: Sealed + Copy + Send + Sync + 'static {
    type Lanes: Lanes;

    /// A vector of zeroes, from which others are made.
    fn lanes(self) -> Self::Lanes;

    /// Runs `work` in the function of `entry` that has this token's instructions. See `enter!`.
    fn enter<R>(self, entry: impl Entry, work: impl FnOnce() -> R) -> R;

    /// The bits of `value` under `mask`, packed at the low end, where PEXT is present and fast.
    #[inline(always)]
    fn extract_bits(self, _value: u64, _mask: u64) -> Option<u64> {
        None
    }

    /// The token that unpacks slider attacks from smaller tables, which pays when the cache is full.
    #[inline(always)]
    fn with_compact_tables(self) -> impl Cpu {
        self
    }

    /// The low bits of `value`, spread out under `mask`: only with fast PDEP, and compact tables.
    #[inline(always)]
    fn unpack_bits(self, _value: u64, _mask: u64) -> Option<u64> {
        None
    }

    /// Writes `scale × index + offset` for each bit of `set`, which has at most 32. The rest of
    /// `out` may be overwritten.
    #[inline(always)]
    fn list_bits(self, mut set: u64, scale: u16, offset: u16, out: &mut [u16; 32]) {
        // Most sets end within the first four, so the loop's end is seldom mispredicted.
        for four in out.as_chunks_mut::<4>().0 {
            for word in four {
                *word = (scale * set.trailing_zeros() as u16).wrapping_add(offset);
                set &= set.wrapping_sub(1);
            }
            if set == 0 {
                break;
            }
        }
    }

    /// Writes the sum of `summands` for each bit of `set`, which has at most 16. The rest of `out`
    /// may be overwritten.
    #[inline(always)]
    fn sum_for_bits(self, mut set: u64, summands: &Summands, out: &mut [i32; 16]) {
        let ([first, second], (chooser, blend)) = (summands.rows, summands.blend);
        let mut place = 0;
        while set != 0 {
            let index = set.trailing_zeros() as usize % 64;
            let has = |mask: u64| (mask >> index & 1) as i32;
            let chosen = blend[has(chooser) as usize][index];
            let rows = first[index]
                .wrapping_add(second[index])
                .wrapping_add(chosen);
            let mut sum = (i32::from(rows) << 16).wrapping_add(summands.scale * index as i32);
            for (mask, term) in summands.masked {
                sum = sum.wrapping_add(-has(mask) & term);
            }
            out[place % 16] = sum.wrapping_add(summands.offset);
            (set, place) = (set & (set - 1), place + 1);
        }
    }

    /// All that sliders attack along ranks and files, and along diagonals, where vectors are
    /// quicker at that than tables.
    #[inline(always)]
    fn fill_attacks(self, _straights: u64, _diagonals: u64, _empty: u64) -> Option<[u64; 2]> {
        None
    }

    /// The greatest of `values` that is below `ceiling`, or `i32::MIN` if there is none.
    #[inline(always)]
    fn greatest_below(self, values: &[[i32; 16]], ceiling: i32) -> i32 {
        let mut most = i32::MIN;
        for &value in values.as_flattened() {
            most = most.max(if value < ceiling { value } else { i32::MIN });
        }
        most
    }

    /// The dot product of `weights` and `values` of at most 127, for the teacher's layers.
    #[cfg(feature = "internal")]
    #[inline(always)]
    fn byte_dot(self, weights: &[[i8; 32]], values: &[[u8; 32]]) -> i32 {
        let pairs = weights.as_flattened().iter().zip(values.as_flattened());
        pairs.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
    }

    /// SCReLU: the sum of `clamp(value, 0, ceiling)² × weight`. `ceiling × weight` must fit in 16 bits.
    /// It asks for the `values` of each group of weights in turn, so they can be made in the same pass.
    #[inline(always)]
    fn squared_dot(
        self,
        weights: &[[i16; 32]],
        ceiling: i16,
        mut values: impl FnMut(usize) -> [i16; 32],
    ) -> i32 {
        let mut sum = 0;
        for (group, weights) in weights.iter().enumerate() {
            let values = values(group);
            for index in 0..32 {
                // A 16-bit product, then a widening one: SSE2 has both.
                let clipped = values[index].max(0).min(ceiling);
                sum += i32::from(clipped * weights[index]) * i32::from(clipped);
            }
        }
        sum
    }
}

/// The instructions that every processor of the target has.
#[derive(Clone, Copy, Debug)]
pub struct Baseline;

impl Sealed for Baseline {}

impl Cpu for Baseline {
    type Lanes = u64;

    fn lanes(self) -> u64 {
        0
    }

    #[inline(always)]
    fn enter<R>(self, entry: impl Entry, work: impl FnOnce() -> R) -> R {
        entry.baseline(work)
    }
}
