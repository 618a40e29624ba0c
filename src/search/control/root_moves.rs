//! Which of the root's moves the search chooses among.

use std::time::Duration;

use super::clock::Budget;
use super::config::SearchConfig;
use super::limits::Limits;
use crate::chess::{Game, Move, MoveList, Position};
use crate::eval::endings::kbnk::Distances;
use crate::tablebase::{RankedMoves, Tablebases};

pub struct RootMoves {
    /// The legal moves with which a proof of mate may begin.
    pub allowed: MoveList,
    /// Those of them to choose among.
    pub candidates: MoveList,
    /// Each move's rank and outcome, if the tablebases hold the root.
    pub ranking: Option<RankedMoves>,
}

impl RootMoves {
    /// Where the best moves are known, only enough of them to fill the lines are left.
    pub fn choose(
        game: &Game,
        limits: &Limits,
        budget: Budget,
        config: &SearchConfig,
        tables: Option<&Tablebases>,
    ) -> Self {
        let mut candidates = game.position().legal_moves();
        if limits.moves.iter().any(|mv| candidates.contains(mv)) {
            candidates.retain(|mv| limits.moves.contains(mv));
        }
        let mut allowed = candidates.clone();
        let ranking = tables.and_then(|tables| {
            tables.rank(game, &candidates, config.has_fifty_move_rule, budget.hard)
        });
        if let Some(ranking) = &ranking {
            candidates = ranking.best(config.lines).collect();
        } else if Distances::apply_to(game.position()) {
            keep_quickest_mates(game.position(), &mut candidates, config.lines, budget);
            if limits.mate.is_none() {
                // A hunt takes the first mate that it finds, which may be the long way round.
                allowed.clone_from(&candidates);
            }
        }
        Self {
            allowed,
            candidates,
            ranking,
        }
    }
}

/// With bishop and knight, leaves the best `count` of `moves`, and any others as good.
fn keep_quickest_mates(position: &Position, moves: &mut MoveList, count: usize, budget: Budget) {
    let can_wait = budget
        .hard
        .is_none_or(|time| time >= Duration::from_secs(1));
    let Some(distances) = Distances::get(can_wait) else {
        return;
    };
    let distance = |mv: &Move| distances.moves_to_mate(&position.after(*mv));
    moves.sort_by_key(distance);
    if let Some(longest) = moves.get(count - 1).map(distance) {
        moves.retain(|mv| distance(mv) <= longest);
    }
}
