//! Which of the root's moves the search chooses among.

use super::clock::Budget;
use super::config::SearchConfig;
use super::limits::Limits;
use crate::chess::{Game, MoveList};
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
        let allowed = candidates.clone();
        let ranking = tables.and_then(|tables| {
            tables.rank(game, &candidates, config.has_fifty_move_rule, budget.hard)
        });
        if let Some(ranking) = &ranking {
            candidates = ranking.best(config.lines).collect();
        }
        Self {
            allowed,
            candidates,
            ranking,
        }
    }
}
