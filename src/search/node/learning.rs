//! What a finished node teaches the histories and the table.

use super::{Failures, Node};
use crate::chess::{Move, ShortMove};
use crate::eval::Score;
use crate::platform::{Cpu, enter};
use crate::search::ordering::history::{Context, bonus, malus};
use crate::search::params;
use crate::search::searcher::Searcher;
use crate::tt::{Bound, Entry};

impl<C: Cpu> Searcher<'_, C> {
    /// Rewards the best move, and penalises those tried in vain. If no move
    /// reached alpha, the opponent's last move was a good one.
    #[inline(always)]
    pub fn update_histories(&mut self, node: &Node, failures: &Failures) {
        let Some(best) = node.best_move else {
            return self.reward_refutation(node);
        };
        if node.best_score >= node.beta {
            let frame = self.frame(node.ply);
            frame.cutoffs += 1;
            if best.is_quiet() {
                frame.killer = best.short();
            }
        }
        let depth = node.depth + i32::from(node.best_score > node.beta + params::history_surplus());
        self.update_history(&node.context, best, bonus(depth));
        for &failure in failures {
            // A capture's success says nothing of the quiet moves.
            if best.is_quiet() || !failure.is_quiet() {
                self.update_history(&node.context, failure, malus(depth));
            }
        }
    }

    #[inline(always)]
    fn update_history(&mut self, context: &Context, mv: Move, bonus: i32) {
        let history = &mut self.memory.history;
        enter!(self.cpu, history.update(context, mv, bonus));
    }

    /// Only a surprise is worth learning from: a node that was expected to fail high, and did not.
    #[inline(always)]
    fn reward_refutation(&mut self, node: &Node) {
        let parent = *self.frame_above(node.ply, 1);
        if let Some(mv) = parent
            .played
            .filter(|mv| mv.is_quiet() && node.is_cut_node && node.excluded.is_none())
        {
            let reward = bonus(node.depth) * params::history_fail_low_percent() / 100;
            self.update_history(&parent.context, mv, reward);
        }
    }

    /// Learns from a score that is known to lie on one side of the evaluation, unless a capture
    /// explains the difference.
    #[inline(always)]
    pub fn update_corrections(&mut self, node: &Node, original_alpha: Score) {
        let bound = Bound::of(node.best_score, original_alpha, node.beta);
        let error = node.best_score - node.eval;
        let is_certain = if error > 0 {
            bound.is_lower()
        } else {
            bound.is_upper()
        };
        if is_certain && !node.position.in_check() && node.best_move.is_none_or(Move::is_quiet) {
            self.memory
                .corrections
                .learn(node.position, node.context.recent, node.depth, error);
        }
    }

    #[inline(always)]
    pub fn store_result(&mut self, node: &Node, original_alpha: Score) {
        // A reply that held against many moves is likely to join its parent's line later.
        let is_near_pv =
            node.best_move.is_none() & (node.move_count > 2) & self.frame_above(node.ply, 1).was_pv;
        let entry = Entry {
            best: node.best_move.map_or(ShortMove::default(), Move::short),
            score: node.best_score,
            depth: node.depth,
            bound: Bound::of(node.best_score, original_alpha, node.beta),
            was_pv: node.was_pv | is_near_pv,
        };
        self.store(node.position, node.ply, entry);
    }
}
