//! One thread's access to what all of them write: the table and the corrections. In a repeatable
//! search, the thread keeps its writes to itself until they are published.

use std::ops::Deref;

use crate::search::ordering::correction::{Corrections, Lesson};
use crate::tt::{Table, Word};

/// Twice the positions that a round can write, so that probes stay short.
const INDEX_SLOTS: usize = 1 << 14;
/// How many writes ahead a bucket is fetched while publishing.
const LOOKAHEAD: usize = 12;

#[derive(Default)]
pub struct Writes {
    /// Keys with their words, in the order in which each was first written.
    words: Vec<(u64, Word)>,
    lessons: Vec<Lesson>,
}

impl Writes {
    /// Moves them into the memory that all threads see.
    pub fn publish(&mut self, access: &Access) {
        let (table, corrections) = (access.shared, access.corrections);
        for (index, &(key, word)) in self.words.iter().enumerate() {
            if let Some(&(later, _)) = self.words.get(index + LOOKAHEAD) {
                table.prefetch(later);
            }
            table.write(key, word);
        }
        self.words.clear();
        self.lessons.drain(..).for_each(|it| corrections.learn(it));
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
            if self.writes.words[place].0 == key {
                return Ok(place);
            }
            slot = (slot + 1) % INDEX_SLOTS;
        }
        Err(slot)
    }

    #[inline(never)]
    fn read(&self, table: &Table, key: u64) -> Word {
        self.find(key)
            .map_or_else(|_| table.read(key), |place| self.writes.words[place].1)
    }

    #[inline(never)]
    fn write(&mut self, table: &Table, key: u64, word: Word) {
        match self.find(key) {
            Ok(place) => self.writes.words[place].1 = word.over(self.writes.words[place].1),
            Err(slot) if self.writes.words.len() < INDEX_SLOTS / 2 => {
                self.writes.words.push((key, word.over(table.read(key))));
                self.index[slot] = self.writes.words.len() as u16;
            }
            Err(_) => {}
        }
    }

    #[inline(never)]
    fn teach(&mut self, lesson: Lesson) {
        self.writes.lessons.push(lesson);
    }
}

pub struct Access<'a> {
    shared: &'a Table,
    corrections: &'a Corrections,
    pending: Option<Box<Pending>>,
}

/// Only `read` and `write` below know of deferred writes.
impl Deref for Access<'_> {
    type Target = Table;

    #[inline(always)]
    fn deref(&self) -> &Table {
        self.shared
    }
}

impl<'a> Access<'a> {
    pub fn new(shared: &'a Table, corrections: &'a Corrections, defers_writes: bool) -> Self {
        let pending = defers_writes.then(|| {
            Box::new(Pending {
                writes: Writes::default(),
                index: [0; _],
            })
        });
        Self {
            shared,
            corrections,
            pending,
        }
    }

    /// Swaps the deferred writes for an `empty` list.
    pub fn hand_over(&mut self, empty: &mut Writes) {
        if let Some(pending) = &mut self.pending {
            std::mem::swap(&mut pending.writes, empty);
            pending.index.fill(0);
        }
    }

    #[inline(always)]
    pub fn read(&self, key: u64) -> Word {
        match &self.pending {
            None => self.shared.read(key),
            Some(pending) => pending.read(self.shared, key),
        }
    }

    #[inline(always)]
    pub fn write(&mut self, key: u64, word: Word) {
        match &mut self.pending {
            None => self.shared.write(key, word),
            Some(pending) => pending.write(self.shared, key, word),
        }
    }

    #[inline(always)]
    pub fn teach(&mut self, lesson: Lesson) {
        match &mut self.pending {
            None => self.corrections.learn(lesson),
            Some(pending) => pending.teach(lesson),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{Position, ShortMove};
    use crate::eval::Score;
    use crate::search::ordering::history::PieceTo;
    use crate::tt::{Bound, Entry};

    #[test]
    fn deferred_writes_are_private_until_they_are_published() {
        let (table, mut writes) = (Table::new(1).unwrap(), Writes::default());
        let corrections = bytemuck::zeroed_box();
        let [mut first, mut second] = [(); 2].map(|()| Access::new(&table, &corrections, true));
        let [deep, shallow] = [9, 1].map(|depth| Entry {
            best: ShortMove(1),
            score: Score(depth),
            depth,
            bound: Bound::Lower,
            was_pv: false,
        });
        first.write(7, table.pack(deep));
        second.write(7, table.pack(shallow));
        second.write(8, table.pack_note(99, 3));
        let (start, recent) = (Position::start(), [PieceTo::NONE; 2]);
        second.teach(Lesson::new(&start, recent, 9, 100));
        assert_eq!(corrections.of(&start, recent), 0);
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
            writes.publish(access);
        }
        assert!(corrections.of(&start, recent) > 0);
        assert_eq!(
            (second.read(7).entry(), first.read(8).note()),
            (Some(deep), Some(99))
        );
    }
}
