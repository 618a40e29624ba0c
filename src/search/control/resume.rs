//! Carrying on an analysis from a table that was saved. Searching the early depths again would cost
//! nearly as much as it did before, and would write over the deep results along the best line.

use super::config::Resumption;
use super::line::Line;
use crate::chess::Game;
use crate::platform::Cpu;
use crate::search::searcher::Searcher;
use crate::tt::{Bound, Entry};

impl<C: Cpu> Searcher<'_, C> {
    /// Whether the best line is the best of all moves by its score.
    fn judges_the_position(&self) -> bool {
        let shared = self.shared;
        shared.limits.moves.is_empty() && shared.ranking.is_none()
    }

    /// Leaves a finished iteration in the table. The root's own entry may be a later bound.
    pub fn record(&mut self, best: &Line) {
        if self.thread == 0 && best.depth > 0 && self.judges_the_position() {
            let entry = Entry {
                best: best.best().short(),
                score: best.score,
                depth: best.depth as i32,
                bound: best.bound,
                was_pv: true,
            };
            self.store(&self.shared.position, 0, entry);
        }
    }

    /// The iteration that the table holds for the root, if it is to be taken as finished. A mate is
    /// searched again, so that it gets its whole line.
    pub fn recall(&self, deepest: u32) -> Option<Line> {
        let (shared, mut game) = (self.shared, Game::new(self.shared.position));
        let resumption = shared.settings.resumption;
        if resumption == Resumption::None
            || shared.settings.lines > 1
            || !self.judges_the_position()
        {
            return None;
        }
        let is_usable = |entry: &Entry| entry.bound == Bound::Exact && !entry.score.is_decisive();
        let root = self.probe(game.position(), 0).filter(is_usable)?;
        let repeated = u32::from(resumption == Resumption::AtLastDepth);
        let depth = deepest.min(root.depth as u32).saturating_sub(repeated);
        let is_repeated = |game: &Game| {
            game.repetitions() > 0 || shared.drawn_keys.contains(&game.position().key())
        };
        while game.moves().len() < depth as usize
            && game.ending().is_none()
            && (game.moves().is_empty() || !is_repeated(&game))
            && let Some(entry) = self.probe(game.position(), 0)
            && let Some(mv) = game.position().legal_move(self.cpu, entry.best)
        {
            game.play(mv);
        }
        let moves = game.moves();
        let is_playable = shared.root_moves.contains(moves.first()?);
        is_playable.then(|| Line::exact(depth, moves.len(), root.score, moves))
    }
}
