//! Moves handed out best first. Few are ever asked for, so finding each beats sorting them all.

use bytemuck::Zeroable;

use crate::chess::{MAX_MOVES, Move};
use crate::platform::Cpu;

/// A rank holds a move's score above its index, so the best move is found by a plain maximum.
const INDEX_BITS: u32 = MAX_MOVES.ilog2() + 1;
const CAPACITY: usize = 1 << INDEX_BITS;
/// Below every move's rank.
const ABSENT: i32 = i32::MIN;
/// Ranks are padded to whole vectors, which leaves the scan no tail to mispredict.
const VECTOR: usize = 8;

#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct Ranking {
    ranks: [i32; CAPACITY + VECTOR],
    len: usize,
    /// The rank of the best move left. It is found a turn ahead, off the critical path.
    best: i32,
    moves: [Move; CAPACITY],
}

/// Adds moves to a ranking. Its own fields stay in registers.
pub struct Filler<'a> {
    ranking: &'a mut Ranking,
    len: usize,
    best: i32,
}

impl Filler<'_> {
    #[inline(always)]
    pub fn push(&mut self, mv: Move, score: i32) {
        let rank = score << INDEX_BITS | self.len as i32;
        self.ranking.ranks[self.len % CAPACITY] = rank;
        self.ranking.moves[self.len % CAPACITY] = mv;
        (self.len, self.best) = (self.len + 1, self.best.max(rank));
    }

    #[inline(always)]
    pub fn finish(self) {
        (self.ranking.len, self.ranking.best) = (self.len, self.best);
        self.ranking.ranks[self.len % CAPACITY..][..VECTOR].fill(ABSENT);
    }
}

impl Ranking {
    /// Starts afresh.
    #[inline(always)]
    pub fn refill(&mut self) -> Filler<'_> {
        Filler {
            ranking: self,
            len: 0,
            best: ABSENT,
        }
    }

    /// Drops the moves whose scores are even.
    #[inline(always)]
    pub fn keep_odd(&mut self, cpu: impl Cpu) {
        for ranks in self.vectors() {
            for rank in ranks {
                *rank = if *rank & 1 << INDEX_BITS == 0 {
                    ABSENT
                } else {
                    *rank
                };
            }
        }
        let ceiling = self.best + 1;
        self.best = cpu.greatest_below(self.vectors(), ceiling);
    }

    #[inline(always)]
    fn vectors(&mut self) -> &mut [[i32; VECTOR]] {
        &mut self.ranks.as_chunks_mut().0[..=self.len % CAPACITY / VECTOR]
    }

    /// The move that `take_best` will give.
    #[inline(always)]
    pub fn peek(&self) -> Option<Move> {
        (self.best != ABSENT).then(|| self.moves[self.best as usize % CAPACITY])
    }

    /// No two ranks are equal, so nothing need be removed to find the next.
    #[inline(always)]
    pub fn take_best(&mut self, cpu: impl Cpu) -> Option<Move> {
        let (best, rank) = (self.peek()?, self.best);
        self.best = cpu.greatest_below(self.vectors(), rank);
        Some(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{MoveList, Position};
    use crate::platform::{CodePath, Random, dispatch};

    #[test]
    fn every_move_comes_once_and_in_order_on_every_path() {
        let (mut random, mut ranking) = (Random::new(1), Ranking::zeroed());
        let score = |mv: Move| (Random::scramble(mv.short().0.into()) % 100_001) as i32 - 50_000;
        for plies in 0..200 {
            let position = Position::start().after_random_moves(plies, &mut random);
            let mut expected = position.legal_moves();
            expected.sort_by_key(|&mv| score(mv));
            expected.reverse();
            for path in CodePath::available() {
                let taken: MoveList = dispatch!(path, |cpu| {
                    let mut filler = ranking.refill();
                    position.for_each_move::<true, true>(cpu, |mv| filler.push(mv, score(mv)));
                    filler.finish();
                    std::iter::from_fn(|| ranking.take_best(cpu)).collect()
                });
                assert_eq!(taken, expected);
            }
        }
    }
}
