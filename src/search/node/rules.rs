//! Scores that follow from the rules alone: mates, draws, and the results of the smallest endings.

use super::{Node, SearchArgs};
use crate::chess::Position;
use crate::eval::{MAX_PLY, Score};
use crate::platform::{Cpu, enter};
use crate::search::searcher::Searcher;
use crate::tablebase::{BUILT_IN_MEN, built_in_outcome};

impl Node<'_> {
    /// Mate-distance pruning: nothing here can beat a mate already found nearer the root.
    #[inline(always)]
    pub fn mate_distance_cutoff(&self) -> Option<Score> {
        let (worst, best) = (-Score::mate_at(self.ply), Score::mate_at(self.ply + 1));
        if worst >= self.beta {
            Some(worst)
        } else {
            (best <= self.alpha).then_some(best)
        }
    }

    #[inline(always)]
    pub fn score_without_moves(&self) -> Score {
        if self.excluded.is_some() {
            self.alpha
        } else if self.position.in_check() {
            -Score::mate_at(self.ply)
        } else {
            Score::DRAW
        }
    }
}

impl<C: Cpu> Searcher<'_, C> {
    /// If a move would repeat a position of this line, the node is worth at least a draw.
    #[inline(always)]
    pub fn upcoming_repetition(&self, node: &Node) -> Option<Score> {
        let is_enough = !node.is_pv && node.beta <= Score::DRAW && node.excluded.is_none();
        (is_enough && self.can_repeat(node.position, node.ply)).then_some(Score::DRAW)
    }

    /// The score if the game is drawn, the built-in tables have it, or the line can go no deeper.
    #[inline(always)]
    pub fn score_by_rule(&mut self, position: &Position, ply: usize) -> Option<Score> {
        let men = position.occupied().len();
        if position.has_free_pawn()
            & (men > BUILT_IN_MEN)
            & (position.halfmove_clock() < 100)
            & (ply < MAX_PLY - 1)
        {
            return self.is_repetition(position, ply).then_some(Score::DRAW);
        }
        enter!(self.cpu, {
            if position.halfmove_clock() >= 100 {
                return Some(if position.is_checkmate() {
                    -Score::mate_at(ply)
                } else {
                    Score::DRAW
                });
            }
            // No evaluation would see a stalemate.
            let is_drawn = position.has_insufficient_material()
                || self.is_repetition(position, ply)
                || !position.in_check() && !position.can_move(self.cpu);
            let last_resort = if position.in_check() {
                Score::DRAW
            } else {
                self.frame_above(ply, 0).eval
            };
            if is_drawn {
                Some(Score::DRAW)
            } else if men <= BUILT_IN_MEN.min(self.shared.settings.probe_limit)
                && let Some(score) = self.score_by_table(position, ply)
            {
                Some(score)
            } else {
                (ply >= MAX_PLY - 1).then_some(last_resort)
            }
        })
    }

    /// This is final, even at the horizon. A mate that lies beyond it is left to the hunts.
    #[inline(always)]
    fn score_by_table(&mut self, position: &Position, ply: usize) -> Option<Score> {
        if position.in_check() && !position.can_move(self.cpu) {
            return Some(-Score::mate_at(ply));
        }
        let outcome = built_in_outcome(position, self.shared.settings.has_fifty_move_rule)?;
        self.tablebase_hits += 1;
        Some(outcome.score_at(ply))
    }

    /// Begins a node, and ends it if the rules give its score.
    #[inline(always)]
    pub fn begin(&mut self, args: SearchArgs) -> Option<Score> {
        if args.is_pv {
            self.clear_variation(args.ply);
        }
        self.frame(args.ply).terminal_score
    }
}
