//! Searching unlikely moves less deeply, and again in full if they surprise.

use super::{Node, SearchArgs, has_attackers};
use crate::chess::{Move, Position};
use crate::platform::Cpu;
use crate::search::params::{self, PLY};
use crate::search::searcher::{Searched, Searcher};

/// Natural logarithms, in 32nds.
static LOGARITHMS: [u8; 256] = {
    let (mut table, mut logarithm, mut number) = ([0; 256], 0.0, 2);
    while number < 256 {
        // ln(n / (n - 1)) = 2 artanh(1 / (2n - 1))
        let x = 1.0 / (2 * number - 1) as f64;
        logarithm += 2.0 * (x + x * x * x / 3.0);
        table[number] = (32.0 * logarithm + 0.5) as u8;
        number += 1;
    }
    table
};

/// The reduction of the node's current move, from its depth and its place in the list alone.
#[inline(always)]
pub fn base_reduction(node: &Node) -> i32 {
    let logarithm = |number: i32| i32::from(LOGARITHMS[number.min(255) as u8 as usize]);
    params::reduction_base()
        + logarithm(node.depth) * logarithm(node.move_count) * params::reduction_scale() / (32 * 32)
}

impl Node<'_> {
    /// Internal iterative reduction (IIR): a node that should have a table move and has none is badly
    /// ordered and probably unimportant. A shallower search finds a move for next time.
    #[inline(always)]
    pub fn reduce_without_tt_move(&mut self) {
        if (self.is_pv || self.is_cut_node)
            && self.depth >= params::iir_depth()
            && self.tt_move.is_none()
        {
            self.depth -= 1;
        }
    }

    /// Once a move has raised alpha, the others are less likely to do so again.
    #[inline(always)]
    pub fn reduce_after_raising_alpha(&mut self) {
        if (3..params::alpha_raise_depth()).contains(&self.depth) && !self.alpha.is_decisive() {
            self.depth -= 1;
        }
    }
}

impl<C: Cpu> Searcher<'_, C> {
    /// Late move reductions (LMR), in plies: the later a move is picked, and the less speaks for it or
    /// for its node, the less it is searched.
    #[inline(always)]
    pub fn late_move_reduction(
        &mut self,
        node: &Node,
        child: &Position,
        mv: Move,
        history: i32,
    ) -> i32 {
        if node.depth < 2 || node.move_count <= 1 + i32::from(node.ply == 0) {
            return 0;
        }
        let (when, killer) = (
            |condition: bool, amount: i32| i32::from(condition) * amount,
            self.frame(node.ply).killer,
        );
        let is_often_refuted = self.frame(node.ply + 1).cutoffs >= params::reduction_cutoff_count();
        let has_noisy_tt_move = node.tt_move.is_some_and(|best| !best.is_quiet());
        // The bound is not asked: any stored score this low is taken as a hint.
        let is_tt_score_low = node.entry.is_some_and(|entry| entry.score <= node.alpha);
        let for_node = when(!node.is_pv, params::reduction_not_pv())
            + when(node.is_cut_node, params::reduction_cut_node())
            + when(!node.improving, params::reduction_not_improving())
            + when(is_often_refuted, params::reduction_cutoffs())
            + when(has_noisy_tt_move, params::reduction_noisy_tt_move())
            + when(is_tt_score_low, params::reduction_failed_low())
            - when(node.was_pv, params::reduction_was_pv())
            - when(node.ply == 0, params::reduction_root())
            - when(node.position.in_check(), params::reduction_evasion())
            - node.correction.abs() * params::reduction_correction();

        // An attack on the king is what the evaluation understands least.
        let to_king = mv.to().distance(child.king(child.side_to_move()));
        let is_offer = to_king <= 3 && node.threats.all.contains(mv.to());
        let for_attack = when(child.in_check(), params::reduction_attacking_check())
            + when(to_king <= 2, params::reduction_near_king())
            + when(is_offer, params::reduction_sacrifice());
        let for_move = history / params::reduction_history_divisor()
            + when(!mv.is_quiet(), params::reduction_noisy())
            + when(mv.short() == killer, params::reduction_killer())
            + when(child.in_check(), params::reduction_check())
            + when(has_attackers(node.position), for_attack);
        let reduction = base_reduction(node) + for_node - for_move;
        reduction / PLY
    }

    /// Asks whether the move that led to `child` beats alpha, first at reduced depth. If so, it is
    /// asked again at `depth`, which gains a ply if it did so by far.
    #[inline(always)]
    pub fn scout(
        &mut self,
        node: &Node,
        child: &Position,
        depth: &mut i32,
        reduction: i32,
    ) -> Searched {
        let args = |depth: i32, is_cut_node: bool| {
            SearchArgs::reaches(node.ply, depth, node.alpha + 1, is_cut_node).for_child()
        };
        let reduced = (*depth - reduction).max(1);
        if reduced < *depth {
            self.frame(node.ply).reduction = *depth - reduced;
            let score = self.search(child, args(reduced, true));
            self.frame(node.ply).reduction = 0;
            let score = -score?;
            if score <= node.alpha {
                return Ok(score);
            }
            *depth += i32::from(score > node.best_score + params::deeper_margin() + 2 * *depth);
        }
        Ok(-self.search(child, args(*depth, !node.is_cut_node))?)
    }
}
