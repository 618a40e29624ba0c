//! Giving up on nodes and moves that very probably do not matter. None of it may invent a mate:
//! these steps return no proven score of their own, and no move is pruned until one avoids losing.

use super::reductions::base_reduction;
use super::{Node, NonPv, SearchArgs};
use crate::chess::{Move, ShortMove, exchange_value};
use crate::eval::{MAX_PLY, Score};
use crate::platform::Cpu;
use crate::search::ordering::picker::Picker;
use crate::search::params::{self, PLY};
use crate::search::searcher::{Searched, Searcher};
use crate::tt::Bound;

impl Node<'_> {
    /// Reverse futility: we are so far above beta that the few plies left will not bring us down.
    #[inline(always)]
    pub fn reverse_futility(&self) -> Option<Score> {
        if self.was_pv || self.depth > params::reverse_futility_depth() || self.beta.is_loss() {
            return None;
        }
        // The evaluation is least to be trusted with a piece or the king under attack.
        let is_safe = self.threats.en_prise(self.position).is_empty();
        let margin = self.depth
            * (params::reverse_futility_margin() + params::reverse_futility_growth() * self.depth)
            - params::reverse_futility_improving() * i32::from(self.improving && is_safe)
            + params::reverse_futility_threat() * i32::from(!is_safe)
            + params::reverse_futility_danger() * self.king_danger
            + params::reverse_futility_correction() * self.correction.abs() / 64;
        (self.guess - margin >= self.beta).then(|| self.guess.softened(self.beta))
    }

    /// ProbCut for free: a shallower search has already beaten beta by a wide margin.
    #[inline(always)]
    pub fn table_probcut(&self) -> Option<Score> {
        let (entry, target) = (self.entry?, self.beta + params::probcut_table_margin());
        let is_trusted = entry.bound.is_lower()
            && entry.depth >= self.depth - params::probcut_reduction()
            && !entry.score.is_decisive()
            && !self.beta.is_decisive();
        (is_trusted && entry.score >= target).then_some(target)
    }

    /// Whether even its victim, for nothing, would leave a capture short of alpha.
    #[inline(always)]
    fn is_futile_capture(&self, mv: Move, history: i32) -> bool {
        let hope = self.eval
            + exchange_value(mv)
            + params::noisy_futility_base()
            + params::noisy_futility_margin() * (self.depth - 1)
            + params::futility_danger() * self.their_king_danger
            + history / params::noisy_history_divisor();
        hope <= self.alpha && self.depth <= params::futility_depth() && !self.position.in_check()
    }

    /// Futility: the most to hope for from a quiet move searched to `depth`, if that is too little.
    #[inline(always)]
    fn futile_score(&self, depth: i32, history: i32) -> Option<Score> {
        let hope = self.eval
            + params::futility_base()
            + params::futility_margin() * depth
            + params::futility_danger() * self.their_king_danger
            + history / params::futility_history_divisor();
        (depth <= params::futility_depth() && !self.position.in_check() && hope <= self.alpha)
            .then_some(hope)
    }

    /// Whether the evaluation beats alpha, and the moves so far fall far short of it. Then they are
    /// probably just bad, and say little of the rest.
    #[inline(always)]
    fn awaits_a_sound_move(&self) -> bool {
        self.eval > self.alpha && self.best_score < self.eval - params::sound_move_margin()
    }

    /// With only pawns, having to move is often a burden, and passing proves nothing.
    #[inline(always)]
    fn has_non_pawn_material(&self) -> bool {
        (self.position.non_pawns() & self.position.by_color(self.position.side_to_move())).any()
    }
}

impl<C: Cpu> Searcher<'_, C> {
    /// Razoring: we are so far below alpha that only a capture could help, so try
    /// only those. Not with their king in danger, where that is what a sacrifice looks like.
    #[inline(always)]
    pub fn razor(&mut self, node: &Node) -> Searched<Option<Score>> {
        let is_hopeless = node.guess + params::razoring_margin() * node.depth < node.alpha
            && node.their_king_danger == 0;
        if !is_hopeless || node.depth > params::razoring_depth() || node.alpha.is_decisive() {
            return Ok(None);
        }
        let score = self.quiesce::<NonPv>(
            node.position,
            SearchArgs::reaches(node.ply, 0, node.beta, false),
        )?;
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
            && node.eval >= node.beta
            && node.is_cut_node;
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
            self.table.prefetch(node.position.likely_key_after(mv));
            let mut child = *node.position;
            child.play(self.cpu, node.position, mv);
            self.push(&child, node.ply, mv)?;
            let mut score = -self.quiesce::<NonPv>(&child, SearchArgs { depth: 0, ..args })?;
            if score >= target && depth > 0 {
                score = -self.search::<NonPv>(&child, args)?;
            }
            self.pop();
            if score >= target {
                self.store(node, mv.short(), score, depth.max(0) + 1, Bound::Lower);
                return Ok(Some(score));
            }
        }
        Ok(None)
    }

    /// Whether to skip `mv`. This may also tell the picker to skip further quiet moves. Checks are
    /// spared all but exchange pruning, as no evaluation foresees what they lead to.
    #[inline(always)]
    pub fn is_prunable(
        &mut self,
        node: &mut Node,
        picker: &mut Picker,
        mv: Move,
        history: i32,
    ) -> bool {
        if node.best_score.is_loss() || !node.has_non_pawn_material() {
            return false;
        }
        let ranking = &mut self.memory.rankings[node.ply % MAX_PLY];
        // Asking now, as if for a move of good history, may spare generating the quiet moves.
        let reduced = node.depth - 1 - base_reduction(node) / PLY;
        if is_late(node) && !node.awaits_a_sound_move()
            || node.futile_score((reduced + 1).max(0), 0).is_some()
        {
            picker.keep_only_checks(self.cpu, ranking);
        }
        let mut allowance = params::noisy_exchange_margin() * node.depth
            + history / params::noisy_history_divisor();
        let mut is_idle = false;
        if mv.is_quiet() {
            // Margins follow the depth that the move would really be searched to.
            let depth = (reduced + history / params::pruning_history_divisor()).max(0);
            allowance = params::quiet_exchange_margin() * depth * depth;
            is_idle = has_bad_history(node, history) && !node.awaits_a_sound_move();
            if let Some(hope) = node.futile_score(depth, history) {
                picker.keep_only_checks(self.cpu, ranking);
                (node.best_score, is_idle) = (node.best_score.max(hope), true);
            }
        } else if node.is_futile_capture(mv, history) {
            is_idle = true;
        } else if picker.is_in_good_stage() {
            return false;
        }
        (is_idle || self.loses_more_than(node, mv, allowance))
            && !self.is_affordable_check(node, mv)
    }

    #[inline(always)]
    fn is_affordable_check(&self, node: &Node, mv: Move) -> bool {
        node.position.gives_check(self.cpu, mv)
            && !self.loses_more_than(node, mv, params::check_exchange_margin() * node.depth)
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

/// History pruning: the move has failed again and again in positions like this one.
#[inline(always)]
fn has_bad_history(node: &Node, history: i32) -> bool {
    node.depth <= params::history_pruning_depth()
        && history < -params::history_pruning_margin() * node.depth
}
