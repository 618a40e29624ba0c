//! Giving up on nodes and moves that very probably do not matter. None of it may invent a mate:
//! these steps return no proven score of their own, and no move is pruned until one avoids losing.

use super::reductions::base_reduction;
use super::{Node, NonPv, SearchArgs};
use crate::chess::{Move, ShortMove};
use crate::eval::Score;
use crate::platform::Cpu;
use crate::search::ordering::picker::Picker;
use crate::search::params::{self, PLY};
use crate::search::searcher::{Searched, Searcher};
use crate::tt::Bound;

impl Node<'_> {
    /// Reverse futility: we are so far above beta that the few plies left will not bring us down.
    #[inline(always)]
    pub fn reverse_futility(&self) -> Option<Score> {
        let margin = params::reverse_futility_margin() * self.depth
            - params::reverse_futility_improving() * i32::from(self.improving);
        let applies =
            !self.was_pv && self.depth <= params::reverse_futility_depth() && !self.beta.is_loss();
        (applies && self.guess - margin >= self.beta).then(|| self.guess.softened(self.beta))
    }

    /// With only pawns, having to move is often a burden, and passing proves nothing.
    #[inline(always)]
    fn has_non_pawn_material(&self) -> bool {
        (self.position.non_pawns() & self.position.by_color(self.position.side_to_move())).any()
    }
}

impl<C: Cpu> Searcher<'_, C> {
    /// Razoring: we are so far below alpha that only a capture could help, so try only those.
    #[inline(always)]
    pub fn razor(&mut self, node: &Node) -> Searched<Option<Score>> {
        let is_hopeless = node.guess + params::razoring_margin() * node.depth < node.alpha;
        if !is_hopeless || node.depth > params::razoring_depth() || node.alpha.is_decisive() {
            return Ok(None);
        }
        let score = self.quiesce::<NonPv>(node.position, node.ply, node.alpha, node.beta)?;
        Ok((score <= node.alpha).then_some(score))
    }

    /// Null move: if we reach beta even after passing, a real move surely does. Zugzwang breaks
    /// that, so it needs a piece, and a deep result is verified by a search without null moves.
    #[inline(always)]
    pub fn null_move(&mut self, node: &Node) -> Searched<Option<Score>> {
        let may_pass =
            node.ply >= self.null_move_floor && self.frame_above(node.ply, 1).played.is_some();
        let is_promising = node.depth >= params::null_move_depth()
            && node.guess >= node.beta
            && node.eval >= node.beta;
        if !is_promising || !may_pass || !node.has_non_pawn_material() || node.beta.is_loss() {
            return Ok(None);
        }
        let lead = ((node.guess - node.beta) / params::null_move_eval_divisor())
            .min(params::null_move_eval_limit());
        let depth = node.depth
            - params::null_move_reduction()
            - node.depth / params::null_move_depth_divisor()
            - lead;
        let args = SearchArgs::reaches(node.ply, depth, node.beta, false);

        let mut child = *node.position;
        self.make_null(&mut child, node.ply);
        let score = -self.search::<NonPv>(&child, args.for_child())?;
        if score < node.beta {
            return Ok(None);
        }
        if node.depth >= params::null_move_verify_depth() && self.null_move_floor == 0 {
            self.null_move_floor = node.ply + 1 + depth.max(0) as usize * 3 / 4;
            let verified = self.search::<NonPv>(node.position, args);
            self.null_move_floor = 0;
            if verified? < node.beta {
                return Ok(None);
            }
        }
        Ok(Some(if score.is_win() { node.beta } else { score }))
    }

    /// ProbCut: a capture that beats beta by a wide margin in a shallow search would very probably
    /// beat beta in a deep one.
    #[inline(always)]
    pub fn probcut(&mut self, node: &Node) -> Searched<Option<Score>> {
        let target = node.beta + params::probcut_margin()
            - params::probcut_improving() * i32::from(node.improving);
        let depth = node.depth - params::probcut_reduction();
        let is_refuted = node.entry.is_some_and(|entry| {
            entry.bound != Bound::None && entry.depth > depth && entry.score < target
        });
        if node.depth < params::probcut_depth() || is_refuted || node.beta.is_decisive() {
            return Ok(None);
        }
        let args = SearchArgs::reaches(node.ply, depth, target, !node.is_cut_node).for_child();
        let mut picker = Picker::all(node.table_move, ShortMove::default());
        picker.demand_gain(target - node.eval);
        while let Some(mv) = self.pick(&mut picker, node) {
            let mut child = *node.position;
            self.make(&mut child, node.ply, mv)?;
            let mut score = -self.quiesce::<NonPv>(&child, args.ply, args.alpha, args.beta)?;
            if score >= target && depth > 0 {
                score = -self.search::<NonPv>(&child, args)?;
            }
            self.unmake();
            if score >= target {
                self.store(node, mv.short(), score, depth.max(0) + 1, Bound::Lower);
                return Ok(Some(score));
            }
        }
        Ok(None)
    }

    /// Whether to skip `mv`. This may also tell the picker to skip all further quiet moves.
    #[inline(always)]
    pub fn is_prunable(&self, node: &Node, picker: &mut Picker, mv: Move, history: i32) -> bool {
        if node.best_score.is_loss() || node.alpha.is_win() || !node.has_non_pawn_material() {
            return false;
        }
        if is_late(node) {
            picker.skip_quiet();
        }
        if !mv.is_quiet() {
            let allowance = params::noisy_exchange_margin() * node.depth
                + history / params::noisy_history_divisor();
            return !picker.is_in_good_stage() && self.loses_more_than(node, mv, allowance);
        }
        // Margins follow the depth that the move would really be searched to.
        let expected_reduction =
            base_reduction(node) / PLY - history / params::pruning_history_divisor();
        let depth = (node.depth - 1 - expected_reduction).max(0);
        if is_futile(node, depth) {
            picker.skip_quiet();
            return true;
        }
        has_bad_history(node, history)
            || self.loses_more_than(node, mv, params::quiet_exchange_margin() * depth * depth)
    }

    /// Exchange pruning: near the leaves, there is no time to justify giving up material.
    #[inline(always)]
    fn loses_more_than(&self, node: &Node, mv: Move, allowance: i32) -> bool {
        // Whatever takes the piece already attacks its target, or the square that it leaves.
        let is_exposed = (node.context.threats & (mv.from().bit() | mv.to().bit())).any();
        (is_exposed || !mv.is_quiet()) && !node.position.see(self.cpu, mv, -allowance)
    }
}

/// Late-move pruning: with good ordering, a quiet move this far down the list is hardly ever best.
#[inline(always)]
fn is_late(node: &Node) -> bool {
    node.move_count
        >= (params::late_move_base() + node.depth * node.depth) >> i32::from(!node.improving)
}

/// Futility: we are so far below alpha that no quiet move will make it up in the plies left.
#[inline(always)]
fn is_futile(node: &Node, depth: i32) -> bool {
    let hope = node.eval + params::futility_base() + params::futility_margin() * depth;
    depth <= params::futility_depth() && !node.position.in_check() && hope <= node.alpha
}

/// History pruning: the move has failed again and again in positions like this one.
#[inline(always)]
fn has_bad_history(node: &Node, history: i32) -> bool {
    node.depth <= params::history_pruning_depth()
        && history < -params::history_pruning_margin() * node.depth
}
