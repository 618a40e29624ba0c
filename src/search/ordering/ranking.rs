//! Moves handed out best first. Few are ever asked for, so finding each beats sorting them all.

use arrayvec::ArrayVec;

use crate::chess::{MAX_MOVES, Move, MoveList, Position};
use crate::platform::{Cpu, enter};

/// A rank holds a move's score above its index, so the best move is found by a plain maximum.
const INDEX_BITS: u32 = MAX_MOVES.ilog2() + 1;
const INDEX_MASK: i32 = (1 << INDEX_BITS) - 1;
/// Below every move's rank, with an index that no move has.
const ABSENT: i32 = i32::MIN | INDEX_MASK;
/// Ranks are padded to whole vectors, which leaves the scan no tail to mispredict.
const PADDING: [i32; 8] = [ABSENT; _];

pub struct Ranking {
    moves: MoveList,
    ranks: ArrayVec<i32, { MAX_MOVES + PADDING.len() }>,
}

impl Ranking {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            moves: MoveList::new(),
            ranks: ArrayVec::new(),
        }
    }

    /// Starts afresh with the noisy moves of `position` if `NOISY`, and its quiet ones if `QUIET`.
    #[inline(always)]
    pub fn fill<const NOISY: bool, const QUIET: bool>(
        &mut self,
        cpu: impl Cpu,
        position: &Position,
        score: impl Fn(Move) -> i32,
    ) {
        enter!(cpu, {
            self.moves.clear();
            self.ranks.clear();
            position.for_each_move::<NOISY, QUIET>(
                cpu,
                #[inline(always)]
                |mv| {
                    let rank = score(mv) << INDEX_BITS | self.moves.len() as i32;
                    self.moves.push(mv);
                    self.ranks.push(rank);
                },
            );
            let _ = self.ranks.try_extend_from_slice(&PADDING);
        },);
    }

    #[inline(always)]
    pub fn take_best(&mut self, cpu: impl Cpu) -> Option<Move> {
        let index = (cpu.greatest(self.ranks.as_chunks().0) & INDEX_MASK) as usize;
        let best = *self.moves.get(index)?;
        self.ranks[index] = ABSENT;
        Some(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::{CodePath, Random, dispatch};

    #[test]
    fn every_move_comes_once_and_in_order_on_every_path() {
        let (mut random, mut ranking) = (Random::new(1), Ranking::new());
        let score = |mv: Move| (Random::scramble(mv.short().0.into()) % 100_001) as i32 - 50_000;
        for plies in 0..200 {
            let position = Position::start().after_random_moves(plies, &mut random);
            let mut expected = position.legal_moves();
            expected.sort_by_key(|&mv| score(mv));
            expected.reverse();
            for path in CodePath::available() {
                let taken: MoveList = dispatch!(path, |cpu| {
                    ranking.fill::<true, true>(cpu, &position, score);
                    std::iter::from_fn(|| ranking.take_best(cpu)).collect()
                });
                assert_eq!(taken, expected);
            }
        }
    }
}
