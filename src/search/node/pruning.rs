//! Giving up on nodes and moves that very probably do not matter. None of it may invent a mate:
//! these steps return no proven score of their own, and no move is pruned until one avoids losing.

use std::hint::select_unpredictable;

use super::reductions::base_reduction;
use super::{Node, SearchArgs};
use crate::chess::{Bitboard, Move, exchange_value};
use crate::eval::{MAX_PLY, Score};
use crate::platform::{Cpu, enter};
use crate::search::ordering::picker::Picker;
use crate::search::ordering::scoring::score_noisy;
use crate::search::params::{self, PLY};
use crate::search::searcher::{Searched, Searcher};
use crate::tt::{Bound, Entry};

impl Node<'_> {
    /// Reverse futility (RFP): we are so far above beta that the few plies left will not bring us down.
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
            + params::reverse_futility_danger() * self.king_danger;
        (self.tt_eval - margin >= self.beta).then(|| self.tt_eval.softened(self.beta))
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
        (hope <= self.alpha) & (self.depth <= params::futility_depth()) & !self.position.in_check()
    }

    /// Futility: the most to hope for from a quiet move searched to `depth`, and whether that is too little.
    #[inline(always)]
    fn futility(&self, depth: i32, history: i32) -> (Score, bool) {
        let hope = self.eval
            + params::futility_base()
            + params::futility_margin() * depth
            + params::futility_danger() * self.their_king_danger
            + history / params::futility_history_divisor();
        (
            hope,
            (hope <= self.alpha) & (depth <= params::futility_depth()) & !self.position.in_check(),
        )
    }

    /// Whether the evaluation beats alpha, and the moves so far fall far short of it. Then they are
    /// probably just bad, and say little of the rest.
    #[inline(always)]
    fn awaits_a_sound_move(&self) -> bool {
        (self.eval > self.alpha) & (self.best_score < self.eval - params::sound_move_margin())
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
        let is_hopeless = node.tt_eval + params::razoring_margin() * node.depth < node.alpha
            && node.their_king_danger == 0;
        if !is_hopeless || node.depth > params::razoring_depth() || node.alpha.is_decisive() {
            return Ok(None);
        }
        let score = self.quiesce(
            node.position,
            SearchArgs::reaches(node.ply, 0, node.beta, false),
        )?;
        Ok((score <= node.alpha).then_some(score))
    }

    /// Null move (NMP): if we reach beta even after passing, a real move surely does. Zugzwang breaks
    /// that, so it needs a piece, and a deep result is verified by a search without null moves.
    #[inline(always)]
    pub fn null_move(&mut self, node: &Node) -> Searched<Option<Score>> {
        let may_pass =
            node.ply >= self.null_move_floor && self.frame_above(node.ply, 1).played.is_some();
        // A deep search has more to save, so it may try from further down.
        let margin = params::null_move_margin() - params::null_move_slope() * node.depth;
        let is_promising = node.depth >= params::null_move_depth()
            && node.tt_eval >= node.beta
            && node.eval >= node.beta + margin;
        if !is_promising || !may_pass || !node.has_non_pawn_material() || node.beta.is_loss() {
            return Ok(None);
        }
        let lead = ((node.tt_eval - node.beta) / params::null_move_eval_divisor())
            .min(params::null_move_eval_limit());
        let depth = node.depth
            - params::null_move_reduction()
            - node.depth / params::null_move_depth_divisor()
            - lead;
        let args = SearchArgs::reaches(node.ply, depth, node.beta, false);

        let mut child = *node.position;
        self.make_null(&mut child, node.ply);
        let score = -self.search(&child, args.for_child())?;
        if score < node.beta {
            return Ok(None);
        }
        if node.depth >= params::null_move_verify_depth() && self.null_move_floor == 0 {
            self.null_move_floor = node.ply + 1 + depth.max(0) as usize * 3 / 4;
            let verified = self.search(node.position, args);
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
        let is_promising = node.is_cut_node && node.depth >= params::probcut_depth();
        if !is_promising || is_refuted || node.beta.is_decisive() {
            return Ok(None);
        }
        enter!(self.cpu, self.find_capture_reaching(node, target, depth))
    }

    #[inline(always)]
    fn find_capture_reaching(
        &mut self,
        node: &Node,
        target: Score,
        depth: i32,
    ) -> Searched<Option<Score>> {
        let args = SearchArgs::reaches(node.ply, depth, target, !node.is_cut_node).for_child();
        let (position, memory) = (node.position, &mut *self.memory);
        score_noisy(
            self.cpu,
            &mut memory.moves[node.ply],
            position,
            &memory.history,
            Bitboard::FULL,
        );
        while let Some(short) = self.memory.moves[node.ply].take_best(self.cpu) {
            let mv = position.unpack(short);
            if mv.is_underpromotion() || !position.see(self.cpu, mv, target - node.eval) {
                continue;
            }
            self.table.prefetch(position.likely_key_after(mv));
            let mut child = *position;
            self.push(&mut child, position, node.ply, mv)?;
            let mut score = -self.quiesce(&child, SearchArgs { depth: 0, ..args })?;
            if score >= target && depth > 0 {
                score = -self.search(&child, args)?;
            }
            self.pop();
            if score >= target {
                let entry = Entry {
                    best: short,
                    score,
                    depth: depth.max(0) + 1,
                    bound: Bound::Lower,
                    was_pv: node.was_pv,
                };
                self.store(position, node.ply, entry);
                return Ok(Some(score));
            }
        }
        Ok(None)
    }

    /// Whether to skip `mv`. This may also tell the picker to skip further quiet moves. Checks are
    /// spared all but exchange pruning, as no evaluation foresees what they lead to.
    #[inline(always)]
    pub fn is_pruned(
        &mut self,
        node: &mut Node,
        picker: &mut Picker,
        mv: Move,
        history: i32,
    ) -> bool {
        if node.best_score.is_loss() || !node.has_non_pawn_material() {
            return false;
        }
        // Asking now, as if for a move of good history, may spare generating the quiet moves.
        let reduced = node.depth - 1 - base_reduction(node) / PLY;
        let mut ends_quiets =
            is_late(node) & !node.awaits_a_sound_move() | node.futility((reduced + 1).max(0), 0).1;
        let (is_hopeless, allowance);
        if mv.is_quiet() {
            // Margins follow the depth that the move would really be searched to.
            let depth = (reduced + history / params::pruning_history_divisor()).max(0);
            let (hope, is_futile) = node.futility(depth, history);
            node.best_score =
                select_unpredictable(is_futile, node.best_score.max(hope), node.best_score);
            ends_quiets |= is_futile;
            is_hopeless = is_futile | has_bad_history(node, history) & !node.awaits_a_sound_move();
            allowance = params::quiet_exchange_margin() * depth * depth;
        } else {
            is_hopeless = node.is_futile_capture(mv, history);
            allowance = params::noisy_exchange_margin() * node.depth
                + history / params::noisy_history_divisor();
        }
        if ends_quiets {
            picker.keep_only_checks(self.cpu, &mut self.memory.moves[node.ply % MAX_PLY]);
        }
        let is_good_capture = !mv.is_quiet() & picker.is_in_good_stage();
        if !is_hopeless && (is_good_capture || !self.loses_more_than(node, mv, allowance)) {
            return false;
        }
        let is_check = picker.may_check() && node.position.gives_check(self.cpu, mv);
        !is_check || self.loses_more_than(node, mv, params::check_exchange_margin() * node.depth)
    }

    /// Exchange (SEE) pruning: near the leaves, there is no time to justify giving up material.
    #[inline(always)]
    fn loses_more_than(&self, node: &Node, mv: Move, allowance: i32) -> bool {
        !node
            .position
            .see_among(self.cpu, node.threats.all, mv, -allowance)
    }
}

/// Late-move pruning (LMP): with good ordering, a quiet move this far down the list is hardly ever best.
#[inline(always)]
fn is_late(node: &Node) -> bool {
    node.move_count
        >= (params::late_move_base() + node.depth * node.depth) >> i32::from(!node.improving)
}

/// History pruning: the move has failed again and again in positions like this one.
#[inline(always)]
fn has_bad_history(node: &Node, history: i32) -> bool {
    (node.depth <= params::history_pruning_depth())
        & (history < -params::history_pruning_margin() * node.depth)
}
