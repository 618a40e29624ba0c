//! Moves handed out best first. Few are ever asked for, so finding each beats sorting them all.

use bytemuck::Zeroable;

use crate::chess::{Bitboard, MAX_MOVES, Move, ShortMove};
use crate::platform::{Cpu, Summands};

const CAPACITY: usize = MAX_MOVES.next_power_of_two();
/// Below every move's rank.
const ABSENT: i32 = i32::MIN;
/// Ranks are padded to whole vectors, which leaves the scan no tail to mispredict.
const VECTOR: usize = 16;

/// One point of score, in a rank.
pub const POINT: i32 = 1 << 16;
/// Marks a quiet move that is likely to give check, in a bit that only promotions use.
pub const CHECK: u16 = 1 << 15;

/// A rank is a 16-bit score above a short move, so the best move is found by a plain maximum.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct ScoredMoves {
    ranks: [i32; CAPACITY + VECTOR],
    len: usize,
    /// The rank of the best move left. It is found a turn ahead, off the critical path.
    best: i32,
}

impl ScoredMoves {
    #[inline(always)]
    pub fn clear(&mut self) {
        (self.len, self.best) = (0, ABSENT);
    }

    #[inline(always)]
    pub fn push(&mut self, mv: Move, score: i32) {
        debug_assert!(i16::try_from(score).is_ok());
        let rank = score << 16 | i32::from(mv.short().0);
        self.ranks[self.len % CAPACITY] = rank;
        (self.len, self.best) = (self.len + 1, self.best.max(rank));
    }

    /// Adds a move for each of at most 16 `targets`, whose rank is the sum of `summands`.
    #[inline(always)]
    pub fn push_set(&mut self, cpu: impl Cpu, targets: Bitboard, summands: &Summands) {
        debug_assert!(targets.len() as usize <= VECTOR);
        if let Some(room) = self.ranks[self.len % CAPACITY..].first_chunk_mut() {
            cpu.sum_for_bits(targets.0, summands, room);
        }
        self.len += targets.len() as usize;
    }

    /// Ends a series of `push`.
    #[inline(always)]
    pub fn finish(&mut self) {
        self.ranks[self.len % CAPACITY..][..VECTOR].fill(ABSENT);
    }

    /// Ends a series of `push_set`.
    #[inline(always)]
    pub fn finish_sets(&mut self, cpu: impl Cpu) {
        self.finish();
        self.best = cpu.greatest_below(self.vectors(), i32::MAX);
    }

    /// Drops the quiet moves that are not marked as checks.
    #[inline(always)]
    pub fn keep_checks(&mut self, cpu: impl Cpu) {
        for ranks in self.vectors() {
            for rank in ranks {
                // A minimum, where a choice would compile to a masked store, which is slow on AMD.
                let unmarked = !(*rank << 16 >> 31);
                *rank = (*rank).min(i32::MAX ^ unmarked);
            }
            // Or the compiler vectorises across the vectors too, at many times the size.
            std::hint::black_box(());
        }
        let ceiling = self.best + 1;
        self.best = cpu.greatest_below(self.vectors(), ceiling);
    }

    #[inline(always)]
    fn vectors(&mut self) -> &mut [[i32; VECTOR]] {
        &mut self.ranks.as_chunks_mut().0[..self.len % CAPACITY / VECTOR + 1]
    }

    /// No two ranks are equal, so nothing need be removed to find the next.
    #[inline(always)]
    pub fn take_best(&mut self, cpu: impl Cpu) -> Option<ShortMove> {
        let rank = self.best;
        if rank == ABSENT {
            return None;
        }
        self.best = cpu.greatest_below(self.vectors(), rank);
        Some(ShortMove(rank as u16))
    }

    /// The same for quiet moves, each with whether it is likely to give check.
    #[inline(always)]
    pub fn take_best_quiet(&mut self, cpu: impl Cpu) -> Option<(ShortMove, bool)> {
        let ShortMove(bits) = self.take_best(cpu)?;
        Some((ShortMove(bits & !CHECK), bits & CHECK != 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{MoveList, Position};
    use crate::platform::{CodePath, Random, dispatch};

    #[test]
    fn every_move_comes_once_and_in_order_on_every_path() {
        let (mut random, mut moves) = (Random::new(1), ScoredMoves::zeroed());
        let score = |mv: Move| (Random::scramble(mv.short().0.into()) % 60_001) as i32 - 30_000;
        for plies in 0..200 {
            let position = Position::start().after_random_moves(plies, &mut random);
            let mut expected = position.legal_moves();
            expected.sort_by_key(|&mv| (score(mv), mv.short().0));
            expected.reverse();
            for path in CodePath::available() {
                moves.clear();
                for mv in position.legal_moves() {
                    moves.push(mv, score(mv));
                }
                moves.finish();
                let taken = std::iter::from_fn(|| dispatch!(path, |cpu| moves.take_best(cpu)));
                assert_eq!(
                    taken
                        .map(|short| position.unpack(short))
                        .collect::<MoveList>(),
                    expected
                );
            }
        }
    }
}
