//! One thread's access to the table. In a repeatable search, the thread keeps its writes to itself
//! until they are published.

use crate::tt::{Entry, SlotData, Table};

/// Twice the positions that a round can write, so that probes stay short.
const INDEX_SLOTS: usize = 1 << 14;
/// How many writes ahead a bucket is fetched while publishing.
const LOOKAHEAD: usize = 12;

/// Keys with their words, in the order in which each was first written.
pub type Writes = Vec<(u64, SlotData)>;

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
            if self.writes[place].0 == key {
                return Ok(place);
            }
            slot = (slot + 1) % INDEX_SLOTS;
        }
        Err(slot)
    }

    #[inline(never)]
    fn read(&self, table: &Table, key: u64) -> SlotData {
        self.find(key)
            .map_or_else(|_| table.read(key), |place| self.writes[place].1)
    }

    #[inline(never)]
    fn write(&mut self, table: &Table, key: u64, word: SlotData) {
        match self.find(key) {
            Ok(place) => self.writes[place].1 = word.over(self.writes[place].1),
            Err(slot) if self.writes.len() < INDEX_SLOTS / 2 => {
                self.writes.push((key, word.over(table.read(key))));
                self.index[slot] = self.writes.len() as u16;
            }
            Err(_) => {}
        }
    }
}

pub struct Access<'a> {
    shared: &'a Table,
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

    /// Moves any thread's `writes` into the memory that all threads see.
    pub fn publish(&self, writes: &mut Writes) {
        for (index, &(key, word)) in writes.iter().enumerate() {
            if let Some(&(later, _)) = writes.get(index + LOOKAHEAD) {
                self.shared.prefetch(later);
            }
            self.shared.write(key, word);
        }
        writes.clear();
    }

    #[inline(always)]
    pub fn read(&self, key: u64) -> SlotData {
        match &self.pending {
            None => self.shared.read(key),
            Some(pending) => pending.read(self.shared, key),
        }
    }

    #[inline(always)]
    fn write(&mut self, key: u64, word: SlotData) {
        match &mut self.pending {
            None => self.shared.write(key, word),
            Some(pending) => pending.write(self.shared, key, word),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, key: u64, entry: Entry) {
        self.write(key, self.shared.pack(entry));
    }

    #[inline(always)]
    pub fn write_claim_or_proof(&mut self, key: u64, bits: u64, depth: i32) {
        self.write(key, self.shared.pack_claim_or_proof(bits, depth));
    }

    #[inline(always)]
    pub fn is_fresh(&self, word: SlotData) -> bool {
        self.shared.is_fresh(word)
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        self.shared.prefetch(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::ShortMove;
    use crate::eval::Score;
    use crate::tt::Bound;

    #[test]
    fn deferred_writes_are_private_until_they_are_published() {
        let (table, mut writes) = (Table::new(1).unwrap(), Writes::default());
        let [mut first, mut second] = [(); 2].map(|()| Access::new(&table, true));
        let [deep, shallow] = [9, 1].map(|depth| Entry {
            best: ShortMove(1),
            score: Score(depth),
            depth,
            bound: Bound::Lower,
            was_pv: false,
        });
        first.write(7, table.pack(deep));
        second.write(7, table.pack(shallow));
        second.write(8, table.pack_claim_or_proof(99, 3));
        assert_eq!(
            [
                first.read(7).entry(),
                second.read(7).entry(),
                table.probe(7)
            ],
            [Some(deep), Some(shallow), None]
        );
        for access in [&mut first, &mut second] {
            access.hand_over(&mut writes);
            access.publish(&mut writes);
        }
        assert_eq!(
            (second.read(7).entry(), first.read(8).claim_or_proof()),
            (Some(deep), Some(99))
        );
    }
}
