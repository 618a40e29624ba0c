//! Past the horizon, captures are played out until the position is quiet enough to evaluate.

use super::{Node, NodeKind, SearchArgs, settle};
use crate::chess::{Move, Position, ShortMove, exchange_value};
use crate::eval::Score;
use crate::platform::{Cpu, enter};
use crate::search::ordering::picker::Picker;
use crate::search::params;
use crate::search::searcher::{Searched, Searcher};
use crate::tt::Bound;

impl Node<'_> {
    /// Past the first ply of captures, a subtree is quicker to search than to fetch from memory.
    #[inline(always)]
    fn uses_table(&self) -> bool {
        self.depth == 0
    }
}

impl<C: Cpu> Searcher<'_, C> {
    /// The depth counts down from 0.
    #[inline(always)]
    pub fn quiesce<K: NodeKind>(&mut self, position: &Position, args: SearchArgs) -> Searched {
        enter!(
            self.cpu,
            self.qsearch::<K>(&mut Node::new::<K>(position, args))
        )
    }

    #[inline(always)]
    fn qsearch<K: NodeKind>(&mut self, node: &mut Node) -> Searched {
        // 1. Is the answer known?
        settle!(self.score_by_rule::<K>(node));
        self.prepare(node);
        if node.uses_table() {
            self.probe_table(node);
            settle!(node.table_cutoff::<K>());
        }

        // 2. Unless in check, we may decline every capture.
        settle!(self.evaluate(node));
        settle!(self.stand_pat(node));

        // 3. Search the captures that do not lose material and at first the safe checks, or in
        // check, the evasions.
        let mut picker = Picker::all(node.table_move, ShortMove::default());
        if !node.position.in_check() {
            picker.demand_gain(-params::quiescence_exchange());
        }
        if node.depth == 0
            && node.eval + params::quiescence_check_margin() > node.alpha
            && node.has_attackers()
        {
            picker.add_safe_checks();
        }
        while let Some(mv) = self.pick(&mut picker, node) {
            node.move_count += 1;
            if (!mv.is_quiet() || node.position.in_check()) && self.is_idle(node, mv) {
                continue;
            }
            let mut child = *node.position;
            child.play(self.cpu, node.position, mv);
            self.push(&child, node.ply, mv)?;
            let args = SearchArgs::within(node.ply, node.depth - 1, node.alpha, node.beta);
            let score = -self.quiesce::<K>(&child, args.for_child())?;
            self.pop();
            self.weigh::<K>(node, mv, score);
            if score >= node.beta {
                break;
            }
            if node.position.in_check() && !score.is_loss() {
                // One escape from check is enough to show that this is not mate.
                picker.skip_quiets();
            }
        }
        if node.move_count == 0 && node.position.in_check() {
            return Ok(node.score_without_moves());
        }

        // 4. Remember the result. With most moves unsearched, it is never exact.
        node.temper_cutoff();
        if !node.uses_table() {
            return Ok(node.best_score);
        }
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
            if node.uses_table() {
                self.store_evaluation(node);
            }
            return Some(node.guess.softened(node.beta));
        }
        node.best_score = node.guess;
        node.alpha = node.alpha.max(node.guess);
        None
    }

    /// Whether a capture or an evasion is too late in the list or too small to matter. Deep down
    /// only a recapture matters, which bounds the tree however many captures there are.
    #[inline(always)]
    fn is_idle(&self, node: &mut Node, mv: Move) -> bool {
        let last = self.frame_above(node.ply, 1).played;
        let is_recapture = last.is_some_and(|last| last.to() == mv.to());
        if node.best_score.is_loss() {
            return false;
        } else if node.depth <= -params::quiescence_depth() {
            return !is_recapture || node.move_count > 1;
        } else if node.move_count > params::quiescence_moves() + i32::from(is_recapture) {
            return true;
        }
        let hope = node.eval + params::quiescence_futility() + exchange_value(mv);
        let is_futile = hope <= node.alpha
            && !node.position.in_check()
            && !is_recapture
            && mv.promotion().is_none()
            && !node.position.gives_check(self.cpu, mv);
        if is_futile {
            node.best_score = node.best_score.max(hope);
        }
        is_futile
    }
}
