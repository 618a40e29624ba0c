//! The transposition table, which all search threads share without locks.

mod entry;

pub use entry::{Bound, Entry};

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::chess::ShortMove;
use crate::platform::{Buckets, OutOfMemory};
use entry::{AGES, staleness};

/// How many plies of depth an entry's claim to its slot loses with each new search.
const AGE_PENALTY: i32 = 4;
/// How much shallower a new bound may be than the one that it replaces.
const OVERWRITE_SLACK: i32 = 3;

pub struct Table {
    buckets: Buckets,
    age: AtomicU8,
}

impl Table {
    /// An empty table. [`Table::clear`] makes its memory resident.
    pub fn new(megabytes: usize) -> Result<Self, OutOfMemory> {
        Ok(Self {
            buckets: Buckets::new(megabytes)?,
            age: AtomicU8::new(0),
        })
    }

    pub fn clear(&mut self) {
        self.buckets.clear();
        self.age = AtomicU8::new(0);
    }

    pub fn has_huge_pages(&self) -> bool {
        self.buckets.has_huge_pages()
    }

    /// Ages every entry by one search.
    pub fn begin_search(&self) {
        self.age.store((self.age.load(Relaxed) + 1) % AGES, Relaxed);
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        self.buckets.prefetch(key);
    }

    #[inline(always)]
    pub fn probe(&self, key: u64) -> Option<Entry> {
        let (_, word) = self.buckets.at(key).find(key)?;
        (word != 0).then(|| Entry::unpack(word))
    }

    /// Stores a position that a probe has just missed, in the slot that is cheapest to lose: an
    /// empty one, or else the bucket's shallowest and oldest.
    #[inline(always)]
    pub fn insert(&self, key: u64, entry: Entry) {
        let (age, slots) = (self.age.load(Relaxed), &self.buckets.at(key).0);
        let (mut victim, mut weakest_claim) = (&slots[0], i32::MAX);
        for slot in slots {
            let word = slot.data();
            if word == 0 {
                victim = slot;
                break;
            }
            let claim = Entry::unpack(word).depth - AGE_PENALTY * staleness(word, age);
            if claim < weakest_claim {
                (victim, weakest_claim) = (slot, claim);
            }
        }
        victim.write(key, entry.pack(age));
    }

    /// Stores over the same position's entry, if there is one.
    #[inline(always)]
    pub fn store(&self, key: u64, mut entry: Entry) {
        let Some((slot, word)) = self.buckets.at(key).find(key) else {
            return self.insert(key, entry);
        };
        let (age, old) = (self.age.load(Relaxed), Entry::unpack(word));
        let is_deeper = old.depth > entry.depth + OVERWRITE_SLACK + 2 * i32::from(entry.was_pv);
        if entry.best == ShortMove::default() {
            entry.best = old.best;
        }
        if is_deeper && entry.bound != Bound::Exact && staleness(word, age) == 0 {
            entry = Entry {
                best: entry.best,
                ..old
            };
        }
        slot.write(key, entry.pack(age));
    }

    /// How many of the first thousand slots this search has written.
    pub fn permille_full(&self) -> usize {
        let age = self.age.load(Relaxed);
        let words = self.buckets.slots().take(1000).map(|slot| slot.data());
        words
            .filter(|&word| word != 0 && staleness(word, age) == 0)
            .count()
    }
}
