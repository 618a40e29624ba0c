//! Past the horizon, captures are played out until the position is quiet enough to evaluate.

use super::{Node, NodeKind, SearchArgs, settle};
use crate::chess::{Move, Position, ShortMove, exchange_value};
use crate::eval::Score;
use crate::platform::{Cpu, enter};
use crate::search::ordering::picker::Picker;
use crate::search::params;
use crate::search::searcher::{Searched, Searcher};
use crate::tt::Bound;

impl<C: Cpu> Searcher<'_, C> {
    #[inline(always)]
    pub fn quiesce<K: NodeKind>(
        &mut self,
        position: &Position,
        ply: usize,
        alpha: Score,
        beta: Score,
    ) -> Searched {
        enter!(self.cpu, {
            self.qsearch::<K>(&mut Node::new::<K>(
                position,
                SearchArgs::within(ply, 0, alpha, beta),
            ))
        },)
    }

    #[inline(always)]
    fn qsearch<K: NodeKind>(&mut self, node: &mut Node) -> Searched {
        // 1. Is the answer known?
        settle!(self.score_by_rule::<K>(node));
        self.probe_table(node);
        settle!(node.table_cutoff::<K>());

        // 2. Unless in check, we may decline every capture.
        self.evaluate(node);
        settle!(self.stand_pat(node));

        // 3. Search the captures that do not lose material, or in check, the evasions.
        let mut picker = Picker::all(node.table_move, ShortMove::default());
        if !node.position.in_check() {
            picker.demand_gain(-params::quiescence_exchange());
        }
        while let Some(mv) = self.pick(&mut picker, node) {
            node.move_count += 1;
            if self.is_idle_capture(node, mv) {
                continue;
            }
            let mut child = *node.position;
            self.make(&mut child, node.ply, mv)?;
            let score = -self.quiesce::<K>(&child, node.ply + 1, -node.beta, -node.alpha)?;
            self.unmake();
            self.weigh::<K>(node, mv, score);
            if score >= node.beta {
                break;
            }
            if !score.is_loss() {
                // One escape from check is enough to show that this is not mate.
                picker.skip_quiet();
            }
        }
        if node.move_count == 0 && node.position.in_check() {
            return Ok(node.score_without_moves());
        }

        // 4. Remember the result. With most moves unsearched, it is never exact.
        let bound = if node.best_score >= node.beta {
            Bound::Lower
        } else {
            Bound::Upper
        };
        self.store(
            node,
            node.best_move.map_or(ShortMove::default(), Move::short),
            node.best_score,
            0,
            bound,
        );
        Ok(node.best_score)
    }

    #[inline(always)]
    fn stand_pat(&mut self, node: &mut Node) -> Option<Score> {
        if node.guess >= node.beta {
            self.store_evaluation(node);
            return Some(node.guess.softened(node.beta));
        }
        node.best_score = node.guess;
        node.alpha = node.alpha.max(node.guess);
        None
    }

    /// Whether a capture is too late in the list or too small to matter. Recaptures always matter.
    #[inline(always)]
    fn is_idle_capture(&self, node: &mut Node, mv: Move) -> bool {
        let is_recapture = self
            .frame_above(node.ply, 1)
            .played
            .is_some_and(|last| last.to() == mv.to());
        if node.best_score.is_loss() || is_recapture || mv.promotion().is_some() {
            return false;
        }
        let hope = node.eval + params::quiescence_futility() + exchange_value(mv);
        if !node.position.in_check() && hope <= node.alpha {
            node.best_score = node.best_score.max(hope);
            return true;
        }
        node.move_count > params::quiescence_moves()
    }
}
