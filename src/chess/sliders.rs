//! Rook and bishop attacks, from tables made at compile time.
//!
//! The pieces that could block a slider are turned into a table index, by a magic multiplication
//! or by PEXT. The two number the same attack sets differently, so each has its own copy, and a
//! run touches only one. The search, whose network and histories crowd the cache, uses a third
//! copy, a quarter of the size, that PDEP unpacks.
#![allow(long_running_const_eval)]

use super::attacks::{DIAGONAL, Direction, STRAIGHT, ray};
use super::{Bitboard, Square, magic_factors};
use crate::platform::Cpu;

static ROOK: AttackTable<102_400> = AttackTable::new(&STRAIGHT, magic_factors::ROOK);
static BISHOP: AttackTable<5_248> = AttackTable::new(&DIAGONAL, magic_factors::BISHOP);

#[inline(always)]
pub fn rook(cpu: impl Cpu, from: Square, occupied: Bitboard) -> Bitboard {
    ROOK.attacks(cpu, from, occupied)
}

#[inline(always)]
pub fn bishop(cpu: impl Cpu, from: Square, occupied: Bitboard) -> Bitboard {
    BISHOP.attacks(cpu, from, occupied)
}

/// All that `straights` attack along ranks and files, and all that `diagonals` do along diagonals.
#[inline(always)]
pub fn all(
    cpu: impl Cpu,
    straights: Bitboard,
    diagonals: Bitboard,
    occupied: Bitboard,
) -> [Bitboard; 2] {
    if let Some([straight, diagonal]) = cpu.fill_attacks(straights.0, diagonals.0, !occupied.0) {
        return [Bitboard(straight), Bitboard(diagonal)];
    }
    let mut attacked = [Bitboard::EMPTY; 2];
    for from in straights {
        attacked[0] |= rook(cpu, from, occupied);
    }
    for from in diagonals {
        attacked[1] |= bishop(cpu, from, occupied);
    }
    attacked
}

/// The squares on which a piece would change a rook's attacks.
#[inline(always)]
pub fn rook_blockers(from: Square) -> Bitboard {
    Bitboard(ROOK.masks[from.index()])
}

/// The squares on which a piece would change a bishop's attacks.
#[inline(always)]
pub fn bishop_blockers(from: Square) -> Bitboard {
    Bitboard(BISHOP.masks[from.index()])
}

/// The four rays of a slider on one square: the slow way to its attacks.
pub struct Rays([u64; 4]);

impl Rays {
    const fn new(from: usize, ways: &[Direction; 4]) -> Self {
        Self([
            ray(from, ways[0], 7),
            ray(from, ways[1], 7),
            ray(from, ways[2], 7),
            ray(from, ways[3], 7),
        ])
    }

    #[cfg(feature = "internal")]
    pub const fn of(from: Square, straight: bool) -> Self {
        Self::new(from.index(), if straight { &STRAIGHT } else { &DIAGONAL })
    }

    /// The squares on which a piece changes the attacks: each ray without its last square.
    pub const fn blocker_mask(&self) -> u64 {
        let [up, other_up, down, other_down] = self.0;
        up & below_highest(up)
            | other_up & below_highest(other_up)
            | down & down.wrapping_sub(1)
            | other_down & other_down.wrapping_sub(1)
    }

    /// The same rays with the gaps between their squares closed up, as PEXT would leave them.
    const fn packed(&self) -> Self {
        let (mut packed, mut left, mut place) = ([0; 4], self.attacks(0), 0);
        while left != 0 {
            let mut way = 0;
            while self.0[way] & left & left.wrapping_neg() == 0 {
                way += 1;
            }
            packed[way] |= 1 << place;
            (left, place) = (left & (left - 1), place + 1);
        }
        Self(packed)
    }

    pub const fn attacks(&self, occupied: u64) -> u64 {
        let [up, other_up, down, other_down] = self.0;
        up & through_lowest(up & occupied)
            | other_up & through_lowest(other_up & occupied)
            | down & !below_highest(down & occupied)
            | other_down & !below_highest(other_down & occupied)
    }
}

const fn through_lowest(bits: u64) -> u64 {
    bits ^ bits.wrapping_sub(1)
}

const fn below_highest(bits: u64) -> u64 {
    (u64::MAX >> 1) >> (bits | 1).leading_zeros()
}

#[repr(C, align(64))]
struct AttackTable<const SIZE: usize> {
    masks: [u64; 64],
    offsets: [usize; 64],
    factors: [u64; 64],
    shifts: [u8; 64],
    rays: [u64; 64],
    /// `by_pext`, with one bit for each square of the rays.
    packed: [u16; SIZE],
    by_pext: [u64; SIZE],
    by_magic: [u64; SIZE],
}

impl<const SIZE: usize> AttackTable<SIZE> {
    const fn new(directions: &[Direction; 4], factors: [u64; 64]) -> Self {
        let (mut masks, mut offsets, mut shifts) = ([0; 64], [0; 64], [0; 64]);
        let (mut by_pext, mut by_magic) = ([0; SIZE], [0; SIZE]);
        let (mut all_rays, mut packed) = ([0; 64], [0; SIZE]);
        let (mut from, mut filled) = (0, 0);
        while from < 64 {
            let rays = Rays::new(from, directions);
            let mask = rays.blocker_mask();
            (masks[from], offsets[from], shifts[from]) = (mask, filled, mask.count_zeros() as u8);
            all_rays[from] = rays.attacks(0);
            let (packed_rays, packed_mask) = (rays.packed(), rays.packed().blocker_mask());
            // Subsets of the mask come in the order in which PEXT numbers them.
            let (mut blockers, mut packed_blockers) = (0u64, 0u64);
            loop {
                let attacks = rays.attacks(blockers);
                let slot =
                    offsets[from] + (blockers.wrapping_mul(factors[from]) >> shifts[from]) as usize;
                assert!(
                    by_magic[slot] == 0 || by_magic[slot] == attacks,
                    "a magic factor collides"
                );
                by_magic[slot] = attacks;
                by_pext[filled] = attacks;
                packed[filled] = packed_rays.attacks(packed_blockers) as u16;
                filled += 1;
                packed_blockers = packed_blockers.wrapping_sub(packed_mask) & packed_mask;
                blockers = blockers.wrapping_sub(mask) & mask;
                if blockers == 0 {
                    break;
                }
            }
            from += 1;
        }
        assert!(filled == SIZE);
        Self {
            masks,
            offsets,
            factors,
            shifts,
            rays: all_rays,
            packed,
            by_pext,
            by_magic,
        }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    fn attacks(&self, cpu: impl Cpu, from: Square, occupied: Bitboard) -> Bitboard {
        let (from, occupied) = (from.index(), occupied.0);
        let mask = self.masks[from];
        let (table, index) = match cpu.extract_bits(occupied, mask) {
            Some(index) => (&self.by_pext, index),
            None => (
                &self.by_magic,
                (occupied & mask).wrapping_mul(self.factors[from]) >> self.shifts[from],
            ),
        };
        let slot = self.offsets[from] + index as usize;
        // SAFETY: either index has as many bits as the mask, and `new` filled that many entries
        // from this offset. `Cpu` is sealed, so `extract_bits` is the real instruction.
        let (whole, packed) =
            unsafe { (table.get_unchecked(slot), self.packed.get_unchecked(slot)) };
        // The token decides at compile time, so only one of the two is ever loaded.
        let unpacked = cpu.unpack_bits((*packed).into(), self.rays[from]);
        Bitboard(unpacked.unwrap_or(*whole))
    }
}
