//! Hash-table storage that threads share without locks.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{OutOfMemory, Pages, core_count, prefetch};

/// A word of data under a 64-bit key.
///
/// The key is stored exclusive-or the data. If two writers interleave, the halves no longer give
/// either key, and the slot reads as a miss.
#[derive(Zeroable)]
pub struct Slot {
    check: AtomicU64,
    data: AtomicU64,
}

impl Slot {
    /// The key and the data.
    #[inline(always)]
    pub fn read(&self) -> (u64, u64) {
        let data = self.data.load(Relaxed);
        (self.check.load(Relaxed) ^ data, data)
    }

    /// The data, whichever key it is under.
    #[inline(always)]
    pub fn data(&self) -> u64 {
        self.data.load(Relaxed)
    }

    #[inline(always)]
    pub fn write(&self, key: u64, data: u64) {
        self.check.store(key ^ data, Relaxed);
        self.data.store(data, Relaxed);
    }
}

/// The slots of one cache line.
#[derive(Zeroable)]
#[repr(align(64))]
pub struct Bucket(pub [Slot; 4]);

impl Bucket {
    /// The data under `key`, or 0.
    #[inline(always)]
    pub fn get(&self, key: u64) -> u64 {
        let mut held = 0;
        for slot in &self.0 {
            let (found, data) = slot.read();
            held = select_unpredictable(found == key, data, held);
        }
        held
    }

    /// The slot that holds `key`, and the data that it held.
    #[inline(always)]
    pub fn find(&self, key: u64) -> Option<(&Slot, u64)> {
        // No branch for each slot: which one holds a key cannot be predicted.
        let mut holder = None;
        for slot in &self.0 {
            holder = select_unpredictable(slot.read().0 == key, Some(slot), holder);
        }
        // Another thread may have written to it since.
        let (found, data) = holder?.read();
        holder.filter(|_| found == key).zip(Some(data))
    }
}

/// Any number of buckets, at least one.
pub struct Buckets(Pages<Bucket>);

impl Buckets {
    const PER_MEGABYTE: usize = (1 << 20) / size_of::<Bucket>();

    /// Reserves the memory. The system supplies it on first use, or on [`Buckets::clear`].
    pub fn new(megabytes: usize) -> Result<Self, OutOfMemory> {
        Pages::zeroed(megabytes.saturating_mul(Self::PER_MEGABYTE)).map(Self)
    }

    /// The bucket that the high bits of `hash` choose.
    #[inline(always)]
    pub fn at(&self, hash: u64) -> &Bucket {
        &self.0[((u128::from(hash) * self.0.len() as u128) >> 64) as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.at(hash));
    }

    pub fn has_huge_pages(&self) -> bool {
        self.0.has_huge_pages()
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.0.iter().flat_map(|bucket| &bucket.0)
    }

    /// Empties one of several equal `parts`.
    pub fn clear_part(&self, part: usize, parts: usize) {
        let mut parts = self.0.chunks(self.0.len().div_ceil(parts));
        for bucket in parts.nth(part).unwrap_or_default() {
            bucket.0.iter().for_each(|slot| slot.write(0, 0));
        }
    }

    /// Empties every slot: on all cores, if there is enough work and the system gives threads.
    pub fn clear(&mut self) {
        const CHUNK: usize = 32 * Buckets::PER_MEGABYTE;
        let chunks = self.0.len().div_ceil(CHUNK);
        match (chunks > 1).then(|| super::JoinedPool::new(core_count().min(chunks))) {
            Some(Ok(pool)) => {
                pool.install(|| self.0.par_chunks_mut(CHUNK).for_each(bytemuck::fill_zeroes))
            }
            _ => bytemuck::fill_zeroes(&mut self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_of_two_writes_match_neither_key() {
        let (bucket, other) = (Bucket::zeroed(), Slot::zeroed());
        bucket.0[2].write(0xaaaa, 1);
        other.write(0xbbbb, 2);
        assert_eq!(bucket.find(0xaaaa).map(|(_, data)| data), Some(1));
        bucket.0[2].data.store(other.data(), Relaxed);
        assert!(bucket.find(0xaaaa).is_none() && bucket.find(0xbbbb).is_none());
        bucket.0[2].check.store(other.check.load(Relaxed), Relaxed);
        assert_eq!(bucket.find(0xbbbb).map(|(_, data)| data), Some(2));
    }

    #[test]
    fn the_parts_make_up_the_whole() {
        let buckets = Buckets::new(1).unwrap();
        for parts in [1, 3, 7, 1024] {
            buckets.slots().for_each(|slot| slot.write(1, 2));
            (1..parts).for_each(|part| buckets.clear_part(part, parts));
            assert!(buckets.slots().any(|slot| slot.data() != 0));
            buckets.clear_part(0, parts);
            assert!(buckets.slots().all(|slot| slot.read() == (0, 0)));
        }
    }
}
