//! Ranking the moves of a game's position, by whatever tables there are.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::countdown::{Countdown, has_passed};
use super::{Outcome, Tablebases, Wdl, is_distance_to_mate};
use crate::chess::{Game, Move, Position};

/// Distances can be off by one, so a win is comfortable only well short of 100 plies.
const COMFORTABLE: u32 = 90;
/// Checks that can be left out get one part in so many of the time for the move.
const TIME_SHARE: u32 = 16;

/// Higher is better. The search chooses among moves of one rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(Wdl, i32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RankedMove {
    pub mv: Move,
    pub rank: Rank,
    /// For the side that makes the move. None if the tables at hand leave it open.
    pub outcome: Option<Outcome>,
    has_distance: bool,
}

/// What the tables say of the root's moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RankedMoves {
    /// Best first, and never empty.
    pub moves: Vec<RankedMove>,
    /// Whether the best rank alone is sure to bring the result home. If not, the search must look
    /// for progress, and needs the tables for that.
    pub is_conclusive: bool,
}

impl RankedMoves {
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

struct Judge<'a> {
    tables: &'a Tablebases,
    position: &'a Position,
    /// Those of the game's positions that could come again, sorted.
    keys: Vec<u64>,
    has_fifty_move_rule: bool,
    countdown: Countdown<'a>,
}

impl Tablebases {
    /// Ranks `moves`, given the game's fifty-move count and repetitions, and the most `time` that
    /// the move may take. None if the tables know too little to help.
    pub fn rank(
        &self,
        game: &Game,
        moves: &[Move],
        has_fifty_move_rule: bool,
        time: Option<Duration>,
    ) -> Option<RankedMoves> {
        let position = game.position();
        self.covers(position).ok()?;
        let deadline = time.and_then(|time| Instant::now().checked_add(time / TIME_SHARE));
        self.cross_check_best(position, moves, deadline);
        let mut judge = Judge {
            tables: self,
            position,
            keys: [game.repeatable_keys(), &[position.key()]].concat(),
            has_fifty_move_rule,
            countdown: Countdown::new(self, deadline),
        };
        judge.keys.sort_unstable();
        let probes = moves.iter().map(|&mv| judge.probe(mv).ok_or(mv));
        let (mut moves, unknown): (Vec<_>, Vec<_>) = probes.partition_result();
        let best = moves.iter().map(|ranked| ranked.rank).max()?;
        let leaders = || moves.iter().filter(|ranked| ranked.rank == best);
        let advances = best.0 == Wdl::Win && leaders().any(|it| it.has_distance);
        let rank = match self.wdl(position).ok() {
            _ if advances || unknown.is_empty() => Rank(Wdl::CursedWin, i32::MAX),
            // The move that gives the position its result is among the unknown.
            Some(result) if result > best.0 => Rank(result, 0),
            Some(_) => best,
            None if best.0 == Wdl::Win => best,
            None => return None,
        };
        let is_conclusive = advances || unknown.is_empty() && leaders().all(|it| it.has_distance);
        moves.extend(unknown.into_iter().map(|mv| RankedMove {
            mv,
            rank,
            outcome: None,
            has_distance: false,
        }));
        moves.sort_by_key(|ranked| Reverse(ranked.rank));
        Some(RankedMoves {
            moves,
            is_conclusive,
        })
    }

    /// A good move that looks bad contradicts the root, and a bad one that looks good contradicts
    /// its replies.
    fn cross_check_best(&self, position: &Position, moves: &[Move], deadline: Option<Instant>) {
        self.cross_check(position);
        let next = || moves.iter().map(|&mv| position.after(mv));
        let best = next().filter_map(|next| self.wdl(&next).ok()).min();
        next()
            .take_while(|_| !has_passed(deadline))
            .filter(|next| self.wdl(next).ok() == best)
            .for_each(|next| self.cross_check(&next));
    }
}

impl Judge<'_> {
    fn probe(&mut self, mv: Move) -> Option<RankedMove> {
        let (next, has_rule) = (self.position.after(mv), self.has_fifty_move_rule);
        let ranked = |rank: Rank, is_certain: bool, has_distance: bool| RankedMove {
            mv,
            rank,
            outcome: (is_certain || !has_rule).then_some(Outcome::of(rank.0, has_rule)),
            has_distance,
        };
        let repetitions = self.keys.iter().filter(|&&key| key == next.key()).count();
        let count = next.halfmove_clock() as u32;
        if next.is_checkmate() {
            return Some(ranked(Rank(Wdl::Win, 1), true, true));
        } else if repetitions >= 2 || has_rule && count >= 100 {
            return Some(ranked(Rank(Wdl::Draw, 0), true, true));
        }
        let result = -self.tables.wdl(&next).ok()?;
        let is_decisive = matches!(result, Wdl::Win | Wdl::Loss);
        let Ok(mut distance) = self.tables.distance_by(mv, &next, result) else {
            // Once the count has started, only the distance shows whether a win comes in time.
            let is_certain = self.position.halfmove_clock() == 0 || !is_decisive;
            return Some(ranked(Rank(result, 0), is_certain, false));
        };
        let mut zeroing_at = count.saturating_sub(1) + distance;
        let mut is_certain = true;
        if has_rule && is_decisive && zeroing_at == 100 {
            match self.countdown.is_in_time(&next, -result, distance - 1) {
                Some(true) => {}
                Some(false) => zeroing_at += 1,
                // It ranks between the moves that are in time and those that are not.
                None => (distance, is_certain) = (distance + 1, false),
            }
        }
        let has_repeated = repetitions > 0 || self.keys.windows(2).any(|pair| pair[0] == pair[1]);
        let rank = match rank(result, distance, zeroing_at, has_repeated && count > 0) {
            // No search can improve on the distance to mate.
            Rank(Wdl::Win, _) if is_distance_to_mate(self.position) => {
                Rank(Wdl::Win, -(distance as i32))
            }
            Rank(Wdl::Loss, _) if is_distance_to_mate(self.position) => {
                Rank(Wdl::Loss, distance as i32)
            }
            rank => rank,
        };
        Some(ranked(rank, is_certain, true))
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
