//! One thread's access to the table. In a repeatable search, the thread keeps its writes to itself
//! until they are published.

use super::{Bound, Entry, Merge, Table};

/// The bits of an entry that the choice of a slot does not read.
const PAYLOAD_MASK: u64 = (1 << 48) - 1;
/// Twice the positions that a round can write, so that probes stay short.
const INDEX_SLOTS: usize = 1 << 14;
/// How many writes ahead a bucket is fetched while publishing.
const LOOKAHEAD: usize = 12;

/// Keys with their packed entries, in the order in which each was first written.
#[derive(Default)]
pub struct Writes(Vec<(u64, u64)>);

impl Writes {
    /// Moves them into `table`.
    pub fn publish(&mut self, table: &Table) {
        for (index, &(key, word)) in self.0.iter().enumerate() {
            if let Some(&(later, _)) = self.0.get(index + LOOKAHEAD) {
                table.prefetch(later);
            }
            table.update(
                key,
                Entry::unpack(word),
                |table: &Table, old, new: Entry| {
                    match (Entry::unpack(old).bound, new.bound) {
                        (Bound::None, _) => new,
                        // Another thread has searched what this one only evaluated.
                        (_, Bound::None) => Entry::unpack(old),
                        _ => table.merge(old, new),
                    }
                },
            );
        }
        self.0.clear();
    }
}

struct Pending {
    writes: Writes,
    /// An open-addressed index of the writes, numbered from 1.
    index: [u16; INDEX_SLOTS],
}

impl Pending {
    /// The place of `key` among the writes, or else its free slot in the index.
    #[inline(always)]
    fn find(&self, key: u64) -> Result<usize, usize> {
        let mut slot = key as usize % INDEX_SLOTS;
        while let Some(place) = usize::from(self.index[slot]).checked_sub(1) {
            if self.writes.0[place].0 == key {
                return Ok(place);
            }
            slot = (slot + 1) % INDEX_SLOTS;
        }
        Err(slot)
    }

    #[inline(never)]
    fn word(&self, table: &Table, key: u64) -> Option<u64> {
        self.find(key)
            .map_or_else(|_| table.word(key), |place| Some(self.writes.0[place].1))
    }

    #[inline(never)]
    fn update(&mut self, table: &Table, key: u64, entry: Entry, merge: impl Merge) {
        let merged =
            |old: Option<u64>| table.pack(old.map_or(entry, |old| merge(table, old, entry)));
        match self.find(key) {
            Ok(place) => self.writes.0[place].1 = merged(Some(self.writes.0[place].1)),
            Err(slot) if self.writes.0.len() < INDEX_SLOTS / 2 => {
                self.writes.0.push((key, merged(table.word(key))));
                self.index[slot] = self.writes.0.len() as u16;
            }
            Err(_) => {}
        }
    }
}

pub struct Access<'a> {
    pub shared: &'a Table,
    pending: Option<Box<Pending>>,
}

impl<'a> Access<'a> {
    pub fn new(shared: &'a Table, defers_writes: bool) -> Self {
        let pending = defers_writes.then(|| {
            Box::new(Pending {
                writes: Writes::default(),
                index: [0; _],
            })
        });
        Self { shared, pending }
    }

    /// Swaps the deferred writes for an `empty` list.
    pub fn hand_over(&mut self, empty: &mut Writes) {
        if let Some(pending) = &mut self.pending {
            std::mem::swap(&mut pending.writes, empty);
            pending.index.fill(0);
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        self.shared.prefetch(key);
    }

    #[inline(always)]
    pub fn probe(&self, key: u64) -> Option<Entry> {
        self.word(key).map(Entry::unpack)
    }

    /// See [`Table::insert`].
    #[inline(always)]
    pub fn insert(&mut self, key: u64, entry: Entry) {
        match &mut self.pending {
            None => self.shared.insert(key, entry),
            Some(pending) => pending.update(self.shared, key, entry, Table::merge),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, key: u64, entry: Entry) {
        self.update(key, entry, Table::merge);
    }

    /// The 48 bits that `store_payload` put under `key`.
    #[inline(always)]
    pub fn probe_payload(&self, key: u64) -> Option<u64> {
        Some(self.word(key)? & PAYLOAD_MASK)
    }

    /// Lends the table to other work, whose keys must differ from the search's. The payload has
    /// the claim to its slot of an entry of `depth`.
    #[inline(always)]
    pub fn store_payload(&mut self, key: u64, payload: u64, depth: i32) {
        let entry = Entry {
            depth,
            ..Entry::unpack(payload)
        };
        self.update(key, entry, |_: &Table, old, new: Entry| Entry {
            depth: new.depth.max(Entry::unpack(old).depth),
            ..new
        });
    }

    #[inline(always)]
    pub(super) fn word(&self, key: u64) -> Option<u64> {
        match &self.pending {
            None => self.shared.word(key),
            Some(pending) => pending.word(self.shared, key),
        }
    }

    #[inline(always)]
    pub(super) fn update(&mut self, key: u64, entry: Entry, merge: impl Merge) {
        match &mut self.pending {
            None => self.shared.update(key, entry, merge),
            Some(pending) => pending.update(self.shared, key, entry, merge),
        }
    }
}
