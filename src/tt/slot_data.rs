//! What a slot holds beside its key. That is a search's entry, a thread's claim on a move, or the
//! mate prover's record. A bit tells the last two from an entry, so no search can mistake them for one.

use std::hint::select_unpredictable;

use super::entry::{Bound, Entry};
use crate::chess::ShortMove;
use crate::eval::Score;

/// How many searches the age counts before it wraps.
pub const AGES: u8 = 32;
/// How many plies of depth a word's priority loses with each new search.
const AGE_PENALTY: i32 = 4;
/// How much shallower a new bound may be than the one that it replaces.
const OVERWRITE_SLACK: i32 = 3;

const CLAIM_OR_PROOF_BITS: u64 = (1 << 46) - 1;
const IS_CLAIM_OR_PROOF: u64 = 1 << 46;
const IS_ENTRY: u64 = 1 << 47;

/// | Bits | 0–15 | 16–31 | 46–47 | 48–55 | 56–57 | 58 | 59–63 |
/// |---|---|---|---|---|---|---|---|
/// | | move | score | kind | depth | bound | was PV | age |
///
/// A claim or a proof has bits 0 to 45 to itself. An empty slot is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData(pub(super) u64);

impl SlotData {
    #[inline(always)]
    pub(super) fn of_entry(entry: Entry, age: u8) -> Self {
        Self(
            u64::from(entry.best.0)
                | u64::from(entry.score.0 as u16) << 16
                | IS_ENTRY
                | u64::from(entry.depth as u8) << 48
                | (entry.bound as u64) << 56
                | u64::from(entry.was_pv) << 58
                | u64::from(age) << 59,
        )
    }

    #[inline(always)]
    pub(super) fn of_claim_or_proof(bits: u64, depth: i32, age: u8) -> Self {
        Self(
            bits & CLAIM_OR_PROOF_BITS
                | IS_CLAIM_OR_PROOF
                | u64::from(depth as u8) << 48
                | u64::from(age) << 59,
        )
    }

    #[inline(always)]
    pub fn entry(self) -> Option<Entry> {
        (self.0 & IS_ENTRY != 0).then_some(Entry {
            best: ShortMove(self.0 as u16),
            score: Score(i32::from((self.0 >> 16) as i16)),
            depth: self.depth(),
            bound: match self.0 >> 56 & 3 {
                0 => Bound::None,
                1 => Bound::Lower,
                2 => Bound::Upper,
                _ => Bound::Exact,
            },
            was_pv: self.0 >> 58 & 1 != 0,
        })
    }

    #[inline(always)]
    pub fn claim_or_proof(self) -> Option<u64> {
        (self.0 & IS_CLAIM_OR_PROOF != 0).then_some(self.0 & CLAIM_OR_PROOF_BITS)
    }

    #[inline(always)]
    pub fn depth(self) -> i32 {
        i32::from((self.0 >> 48) as u8)
    }

    #[inline(always)]
    pub(super) fn age(self) -> u8 {
        (self.0 >> 59) as u8
    }

    /// How much it would cost to lose this word, in the search of the given `age`.
    #[inline(always)]
    pub(super) fn priority(self, age: u8) -> i32 {
        let staleness = i32::from(age.wrapping_sub(self.age()) % AGES);
        select_unpredictable(self.0 == 0, -1000, self.depth() - AGE_PENALTY * staleness)
    }

    /// What is left when this is written over `old`, which has the same key or is empty. A much
    /// deeper entry of this search stays, and so does a move if there is no new one.
    #[inline(always)]
    pub fn over(self, old: Self) -> Self {
        const MOVE: u64 = 0xffff;
        let Some(new) = self.entry() else {
            return self;
        };
        let old = Self(select_unpredictable(old.0 & IS_ENTRY != 0, old.0, 0));
        let is_deeper = old.depth() > new.depth + OVERWRITE_SLACK + 2 * i32::from(new.was_pv);
        let stays = is_deeper & (new.bound != Bound::Exact) & (old.age() == self.age());
        let best = select_unpredictable(self.0 & MOVE == 0, old.0, self.0) & MOVE;
        Self(select_unpredictable(stays, old.0, self.0) & !MOVE | best)
    }
}
