//! The perft hash table, which threads share without locks.

use super::Progress;
use super::total::Total;
use crate::chess::{Board, Color};
use crate::platform::{Buckets, OutOfMemory, Random};

/// A word holds the depth, this flag, and the low bits of each count. The flag says that their next
/// bits are in another word, under the key's next part.
const CONTINUES: u64 = 1 << 56;
const DEPTH_SHIFT: u32 = 57;

/// Two independent 64-bit hashes of a board and a depth. One picks the bucket, and the other is
/// stored whole, so a false hit needs all 64 bits to match by chance within one bucket.
#[derive(Clone, Copy)]
pub struct Key {
    place: u64,
    check: u64,
    depth: u32,
}

impl Key {
    #[inline(always)]
    pub fn new(board: &Board, depth: u32) -> Self {
        const SALTS: [[u64; 8]; 2] = {
            let mut random = Random::new(64);
            [random.words(), random.words()]
        };
        let [white, black] = Color::BOTH.map(|color| board.king(color).index());
        let en_passant = board.en_passant().map_or(0, |square| square.index());
        let rest = white | black << 8 | en_passant << 16 | board.side_to_move().index() << 24;
        let words = [
            board.pawns().0,
            board.knights().0,
            board.diagonals().0,
            board.straights().0,
            board.by_color(Color::White).0,
            board.by_color(Color::Black).0,
            board.castling_rooks().0,
            rest as u64 | u64::from(depth) << 32,
        ];
        let mut hashes = [0u64; 2];
        for (hash, salts) in hashes.iter_mut().zip(SALTS) {
            for (word, salt) in words.into_iter().zip(salts) {
                *hash = hash.wrapping_add(Random::scramble(word ^ salt));
            }
        }
        Self {
            place: hashes[0],
            check: hashes[1],
            depth,
        }
    }

    /// The key of something else that is known about the same board and depth.
    #[inline(always)]
    pub fn salted(self, salt: u64) -> Self {
        Self {
            place: self.place ^ salt,
            check: self.check ^ salt,
            depth: self.depth,
        }
    }

    #[inline(always)]
    fn part<T: Total>(self, part: u32) -> Self {
        let mut key = self.salted(Random::scramble(part.into()));
        key.check ^= T::WIDTHS.len() as u64;
        key
    }
}

pub struct Table(Buckets);

impl Table {
    pub fn new(megabytes: usize) -> Result<Self, OutOfMemory> {
        Buckets::new(megabytes).map(Self)
    }

    pub fn has_huge_pages(&self) -> bool {
        self.0.has_huge_pages()
    }

    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        self.0.prefetch(key.place);
    }

    /// The stored total, or else the result of `count`, which is stored unless it was cut short.
    #[inline(always)]
    pub fn get_or<T: Total>(&self, key: Key, progress: &Progress, count: impl FnOnce() -> T) -> T {
        if let Some(known) = self.probe(key) {
            return known;
        }
        let total = count();
        if !progress.is_stopped() {
            self.store(key, total);
        }
        total
    }

    #[inline(always)]
    fn probe<T: Total>(&self, key: Key) -> Option<T> {
        let (mut total, mut part) = (T::default(), 1);
        // The first part stands apart from the loop, so that its shifts are constants.
        if self.read(key, 0, &mut total)? {
            while self.read(key, part, &mut total)? {
                part += 1;
            }
        }
        Some(total)
    }

    /// Adds one word's bits to `total`, and says whether there are more.
    #[inline(always)]
    fn read<T: Total>(&self, key: Key, part: u32, total: &mut T) -> Option<bool> {
        let key = key.part::<T>(part);
        let (_, word) = self.0.at(key.place).find(key.check)?;
        let mut rest = word;
        for (count, &width) in total.counts_mut().iter_mut().zip(T::WIDTHS).rev() {
            *count |= u128::from(rest & !(!0 << width)).unbounded_shl(part * width);
            rest >>= width;
        }
        (word >> DEPTH_SHIFT == u64::from(key.depth)).then_some(word & CONTINUES != 0)
    }

    /// Each word replaces the one in its bucket that saves the least work.
    #[inline(always)]
    fn store<T: Total>(&self, key: Key, mut rest: T) {
        for part in 0.. {
            let (key, mut word, mut continues) = (key.part::<T>(part), 0, false);
            for (count, &width) in rest.counts_mut().iter_mut().zip(T::WIDTHS) {
                word = word << width | *count as u64 & !(!0 << width);
                *count >>= width;
                continues |= *count != 0;
            }
            word |= u64::from(key.depth) << DEPTH_SHIFT | (CONTINUES * u64::from(continues));
            let slots = self.0.at(key.place).0.iter();
            if let Some(cheapest) = slots.min_by_key(|slot| slot.data()) {
                cheapest.write(key.check, word);
            }
            if !continues {
                break;
            }
        }
    }
}
