//! The transposition table, which all search threads share without locks.

mod entry;
mod slot_data;

pub use entry::{Bound, Entry};
pub use slot_data::{AGES, SlotData};

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::chess::Position;
use crate::platform::{Buckets, OutOfMemory};

/// Plies of the fifty-move counter that share a key. The first span is twice as long.
const COUNTER_SPAN: usize = 8;
/// After up to this many writes, clearing their buckets is quicker than clearing a default table.
const LOGGED_WRITES: usize = 1 << 14;

/// A score fades as the fifty-move counter runs, so a stale position is another position. Only
/// the low bits change, and a prefetch by the plain key finds the same bucket.
#[inline(always)]
pub fn table_key(position: &Position) -> u64 {
    position.key() ^ (position.halfmove_clock() / COUNTER_SPAN).saturating_sub(1) as u64
}

pub struct Table {
    buckets: Buckets,
    age: AtomicU8,
    /// The keys of the first writes since the table was cleared, and how many those are.
    log: Box<[AtomicU64; LOGGED_WRITES]>,
    logged: AtomicUsize,
}

impl Table {
    /// An empty table. [`Table::clear`] makes its memory resident.
    pub fn new(megabytes: usize) -> Result<Self, OutOfMemory> {
        Ok(Self {
            buckets: Buckets::new(megabytes)?,
            age: AtomicU8::new(0),
            log: bytemuck::zeroed_box(),
            // So the first clearing touches every page.
            logged: AtomicUsize::new(LOGGED_WRITES),
        })
    }

    /// Whether so little has been written that [`Table::clear`] takes next to no time.
    pub fn is_nearly_empty(&self) -> bool {
        self.logged.load(Relaxed) < LOGGED_WRITES
    }

    pub fn clear(&mut self) {
        if self.is_nearly_empty() {
            for key in &self.log[..self.logged.load(Relaxed)] {
                let slots = &self.buckets.at(key.load(Relaxed)).0;
                slots.iter().for_each(|slot| slot.write(0, 0));
            }
        } else {
            self.buckets.clear();
        }
        (self.age, self.logged) = Default::default();
    }

    /// Empties one of several equal `parts`. Each of its pages lies near the first thread to do so.
    pub fn clear_part(&self, part: usize, parts: usize) {
        self.buckets.clear_part(part, parts);
        self.age.store(0, Relaxed);
        self.logged.store(0, Relaxed);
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
        self.read(key).entry()
    }

    /// Every search entry, with its key and how many searches ago it was written.
    pub fn entries(&self) -> impl Iterator<Item = (u64, Entry, usize)> {
        let words = self.buckets.slots().map(|slot| slot.read());
        words.filter_map(|(key, word)| {
            Some((key, SlotData(word).entry()?, self.age_of(SlotData(word))))
        })
    }

    /// Makes every entry a fresh one: what `change` gives for it and its age.
    pub fn rewrite(&self, mut change: impl FnMut(Entry, usize) -> Entry) {
        for slot in self.buckets.slots() {
            let (key, word) = slot.read();
            if let Some(entry) = SlotData(word).entry() {
                slot.write(key, self.pack(change(entry, self.age_of(SlotData(word)))).0);
            }
        }
    }

    fn age_of(&self, word: SlotData) -> usize {
        (self.age.load(Relaxed).wrapping_sub(word.age()) % AGES).into()
    }

    #[inline(always)]
    pub fn pack(&self, entry: Entry) -> SlotData {
        SlotData::of_entry(entry, self.age.load(Relaxed))
    }

    /// Up to 46 bits of a claim or a proof, which keep their slot as well as an entry of `depth` would.
    #[inline(always)]
    pub fn pack_claim_or_proof(&self, bits: u64, depth: i32) -> SlotData {
        SlotData::of_claim_or_proof(bits, depth, self.age.load(Relaxed))
    }

    #[inline(always)]
    pub fn read(&self, key: u64) -> SlotData {
        SlotData(self.buckets.at(key).get(key))
    }

    /// Writes over the same key's word, or else in the slot that is cheapest to lose.
    #[inline(always)]
    pub fn write(&self, key: u64, word: SlotData) {
        if self.is_nearly_empty()
            && let Some(place) = self.log.get(self.logged.fetch_add(1, Relaxed))
        {
            place.store(key, Relaxed);
        }
        let (slots, mut weakest, mut old) = (&self.buckets.at(key).0, i32::MAX, 0);
        for (index, slot) in slots.iter().enumerate() {
            let (found, data) = slot.read();
            let priority =
                select_unpredictable(found == key, -2000, SlotData(data).priority(word.age()));
            weakest = weakest.min(4 * priority + index as i32);
            old = select_unpredictable(found == key, data, old);
        }
        slots[weakest as usize % 4].write(key, word.over(SlotData(old)).0);
    }

    /// Whether this search wrote `word`.
    pub fn is_fresh(&self, word: SlotData) -> bool {
        word.0 != 0 && word.age() == self.age.load(Relaxed)
    }

    /// How many of the first thousand slots this search has written.
    pub fn permille_full(&self) -> usize {
        let words = self
            .buckets
            .slots()
            .take(1000)
            .map(|slot| SlotData(slot.data()));
        words.filter(|&word| self.is_fresh(word)).count()
    }
}
