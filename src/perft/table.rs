//! The perft hash table, which threads share without locks.

use crate::chess::{Board, Color};
use crate::platform::{Buckets, OutOfMemory, Random};

const COUNT_BITS: u32 = 56;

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
            let (mut random, mut salts, mut index) = (Random::new(64), [[0; 8]; 2], 0);
            while index < 16 {
                salts[index / 8][index % 8] = random.bits();
                index += 1;
            }
            salts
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

    #[inline(always)]
    pub fn probe(&self, key: Key) -> Option<u128> {
        let (_, word) = self.0.at(key.place).find(key.check)?;
        (word >> COUNT_BITS == u64::from(key.depth))
            .then_some((word & ((1 << COUNT_BITS) - 1)).into())
    }

    /// Replaces the entry that saves the least work. A count too large to store is left out.
    #[inline(always)]
    pub fn store(&self, key: Key, count: u128) {
        let cheapest = self
            .0
            .at(key.place)
            .0
            .iter()
            .min_by_key(|slot| slot.read().1);
        if let Some(slot) = cheapest.filter(|_| count >> COUNT_BITS == 0) {
            slot.write(key.check, u64::from(key.depth) << COUNT_BITS | count as u64);
        }
    }
}
