//! The transposition table, which all search threads share without locks.

mod access;
mod claims;
mod entry;

pub use access::{Access, Writes};
pub use claims::Claim;
pub use entry::{Bound, Entry};

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::chess::{Position, ShortMove};
use crate::platform::{Buckets, OutOfMemory};
use entry::{AGES, staleness};

/// How many plies of depth an entry's claim to its slot loses with each new search.
const AGE_PENALTY: i32 = 4;
/// How much shallower a new bound may be than the one that it replaces.
const OVERWRITE_SLACK: i32 = 3;

/// Plies of the fifty-move counter that share a key. The first span is twice as long.
const COUNTER_SPAN: usize = 8;

/// A score fades as the fifty-move counter runs, so a stale position is another position. Only
/// the low bits change, and a prefetch by the plain key finds the same bucket.
#[inline(always)]
pub fn table_key(position: &Position) -> u64 {
    position.key() ^ (position.halfmove_clock() / COUNTER_SPAN).saturating_sub(1) as u64
}

/// Makes one entry of a packed old one and a new one.
trait Merge: Fn(&Table, u64, Entry) -> Entry {}

impl<F: Fn(&Table, u64, Entry) -> Entry> Merge for F {}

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

    /// Empties one of several equal `parts`. Each of its pages lies near the first thread to do so.
    pub fn clear_part(&self, part: usize, parts: usize) {
        self.buckets.clear_part(part, parts);
        self.age.store(0, Relaxed);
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
        self.word(key).map(Entry::unpack)
    }

    #[inline(always)]
    fn word(&self, key: u64) -> Option<u64> {
        let (_, word) = self.buckets.at(key).find(key)?;
        (word != 0).then_some(word)
    }

    /// Stores a position that a probe has just missed, in the slot that is cheapest to lose: an
    /// empty one, or else the bucket's shallowest and oldest.
    #[inline(always)]
    pub fn insert(&self, key: u64, entry: Entry) {
        let (age, slots) = (self.age.load(Relaxed), &self.buckets.at(key).0);
        let mut weakest = i32::MAX;
        for (index, slot) in slots.iter().enumerate() {
            let word = slot.data();
            if word == 0 {
                return slot.write(key, entry.pack(age));
            }
            let claim = Entry::unpack(word).depth - AGE_PENALTY * staleness(word, age);
            weakest = weakest.min(4 * claim + index as i32);
        }
        slots[weakest as usize % 4].write(key, entry.pack(age));
    }

    /// Stores over the same position's entry, if there is one.
    #[cfg(feature = "internal")]
    pub fn store(&self, key: u64, entry: Entry) {
        self.update(key, entry, Self::merge);
    }

    /// Stores `entry`, or if the position has one already, what `merge` makes of the two.
    #[inline(always)]
    fn update(&self, key: u64, entry: Entry, merge: impl Merge) {
        match self.buckets.at(key).find(key) {
            Some((slot, old)) => slot.write(key, self.pack(merge(self, old, entry))),
            None => self.insert(key, entry),
        }
    }

    /// A much deeper result of this search stays, and so does a move if there is no new one.
    #[inline(always)]
    fn merge(&self, word: u64, new: Entry) -> Entry {
        let old = Entry::unpack(word);
        let is_deeper = old.depth > new.depth + OVERWRITE_SLACK + 2 * i32::from(new.was_pv);
        let stays = is_deeper && new.bound != Bound::Exact && self.is_fresh(word);
        Entry {
            best: if new.best == ShortMove::default() {
                old.best
            } else {
                new.best
            },
            ..if stays { old } else { new }
        }
    }

    /// Whether this search wrote a packed entry.
    #[inline(always)]
    fn is_fresh(&self, word: u64) -> bool {
        staleness(word, self.age.load(Relaxed)) == 0
    }

    #[inline(always)]
    fn pack(&self, entry: Entry) -> u64 {
        entry.pack(self.age.load(Relaxed))
    }

    /// How many of the first thousand slots this search has written.
    pub fn permille_full(&self) -> usize {
        let words = self.buckets.slots().take(1000).map(|slot| slot.data());
        words
            .filter(|&word| word != 0 && self.is_fresh(word))
            .count()
    }
}
