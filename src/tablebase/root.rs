//! Ranking the moves of a game's position, by whatever tables there are.

use std::cmp::Reverse;

use super::{Outcome, Tablebases, Wdl};
use crate::chess::{Game, Move, Position};

/// Distances can be off by one, so a win is comfortable only well short of 100 plies.
const COMFORTABLE: u32 = 90;

/// Higher is better. The search chooses among moves of one rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(Wdl, i32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RankedMove {
    pub mv: Move,
    pub rank: Rank,
    /// For the side that makes the move. None if that depends on a table that is missing.
    pub outcome: Option<Outcome>,
}

/// What the tables say of the root's moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ranking {
    /// Best first, and never empty.
    pub moves: Vec<RankedMove>,
    /// Whether the best rank alone is sure to bring the result home. If not, the search must look
    /// for progress, and needs the tables for that.
    pub is_conclusive: bool,
}

impl Ranking {
    pub fn of(&self, mv: Move) -> Option<&RankedMove> {
        self.moves.iter().find(|ranked| ranked.mv == mv)
    }

    /// The best `count` moves, and any that tie with the last of them.
    pub fn best(&self, count: usize) -> impl Iterator<Item = Move> {
        let least = self.moves.iter().take(count).next_back().map(|it| it.rank);
        let best = self.moves.iter().filter(move |it| Some(it.rank) >= least);
        best.map(|ranked| ranked.mv)
    }
}

struct Verdict {
    ranked: RankedMove,
    has_distance: bool,
}

impl Tablebases {
    /// Ranks `moves`, given the game's fifty-move count and repetitions. None if the tables know
    /// too little to help.
    pub fn rank(&self, game: &Game, moves: &[Move]) -> Option<Ranking> {
        let position = game.position();
        if !self.covers(position) {
            return None;
        }
        let mut keys = [game.repeatable_keys(), &[position.key()]].concat();
        keys.sort_unstable();
        let (mut verdicts, mut unknown) = (Vec::new(), Vec::new());
        for &mv in moves {
            match self.judge(position, mv, &keys) {
                Some(verdict) => verdicts.push(verdict),
                None => unknown.push(mv),
            }
        }
        let best = verdicts.iter().map(|verdict| verdict.ranked.rank).max()?;
        let leaders = || verdicts.iter().filter(|it| it.ranked.rank == best);
        let advances = best.0 == Wdl::Win && leaders().any(|it| it.has_distance);
        let rank = match self.wdl(position) {
            _ if advances || unknown.is_empty() => Rank(Wdl::CursedWin, i32::MAX),
            // The move that gives the position its result is among the unknown.
            Some(result) if result > best.0 => Rank(result, 0),
            Some(_) => best,
            None if best.0 == Wdl::Win => best,
            None => return None,
        };
        let is_conclusive = advances || unknown.is_empty() && leaders().all(|it| it.has_distance);
        let known = verdicts.iter().map(|verdict| verdict.ranked);
        let unknown = unknown.into_iter().map(|mv| RankedMove {
            mv,
            rank,
            outcome: None,
        });
        let mut moves: Vec<_> = known.chain(unknown).collect();
        moves.sort_by_key(|ranked| Reverse(ranked.rank));
        Some(Ranking {
            moves,
            is_conclusive,
        })
    }

    /// `keys` are those of the game's positions that could come again, sorted.
    fn judge(&self, position: &Position, mv: Move, keys: &[u64]) -> Option<Verdict> {
        let next = position.after(mv);
        let verdict = |rank: Rank, is_certain: bool, has_distance: bool| Verdict {
            ranked: RankedMove {
                mv,
                rank,
                outcome: is_certain.then_some(rank.0.outcome()),
            },
            has_distance,
        };
        let repetitions = keys.iter().filter(|&&key| key == next.key()).count();
        let count = next.halfmove_clock() as u32;
        if next.is_checkmate() {
            return Some(verdict(Rank(Wdl::Win, 1), true, true));
        } else if repetitions >= 2 || count >= 100 {
            return Some(verdict(Rank(Wdl::Draw, 0), true, true));
        }
        let result = -self.wdl(&next)?;
        let distance = if mv.is_zeroing() {
            Some(result.zeroing_distance())
        } else {
            self.dtz(&next, -result).map(|distance| distance + 1)
        };
        let Some(distance) = distance else {
            // Once the count has started, only the distance shows whether a win comes in time.
            let is_certain = position.halfmove_clock() == 0 || result.outcome() == Outcome::Draw;
            return Some(verdict(Rank(result, 0), is_certain, false));
        };
        let has_repeated = repetitions > 0 || keys.windows(2).any(|pair| pair[0] == pair[1]);
        let zeroing_at = count.saturating_sub(1) + distance;
        let rank = rank(result, distance, zeroing_at, has_repeated && count > 0);
        Some(verdict(rank, true, true))
    }
}

/// The search may choose freely among wins with time to spare; once the game repeats or the
/// fifty-move rule nears, only the quickest progress will do.
fn rank(result: Wdl, distance: u32, zeroing_at: u32, has_repeated: bool) -> Rank {
    let distance = distance as i32;
    match result {
        Wdl::Win if zeroing_at <= COMFORTABLE && !has_repeated => Rank(Wdl::Win, 0),
        Wdl::Win if zeroing_at <= 100 => Rank(Wdl::Win, -distance),
        Wdl::Win | Wdl::CursedWin => Rank(Wdl::CursedWin, -distance),
        Wdl::Draw => Rank(Wdl::Draw, 0),
        Wdl::Loss if zeroing_at <= COMFORTABLE / 2 => Rank(Wdl::Loss, 0),
        Wdl::Loss if zeroing_at <= 100 => Rank(Wdl::Loss, distance),
        Wdl::Loss | Wdl::BlessedLoss => Rank(Wdl::BlessedLoss, distance),
    }
}
