//! Scores that follow from the rules alone: mates and draws.

use super::{Node, NodeKind};
use crate::eval::{MAX_PLY, Score};
use crate::platform::Cpu;
use crate::search::searcher::Searcher;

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
    pub fn upcoming_repetition<K: NodeKind>(&self, node: &Node) -> Option<Score> {
        let is_enough = !K::PV && node.beta <= Score::DRAW && node.excluded.is_none();
        (is_enough && self.can_repeat(node.position, node.ply)).then_some(Score::DRAW)
    }

    /// Begins a node, and ends it if the game is drawn or the line can go no deeper.
    #[inline(always)]
    pub fn score_by_rule<K: NodeKind>(&mut self, node: &Node) -> Option<Score> {
        let position = node.position;
        if K::PV {
            self.clear_variation(node.ply);
        }
        if position.halfmove_clock() >= 100 {
            Some(if position.is_checkmate() {
                -Score::mate_at(node.ply)
            } else {
                Score::DRAW
            })
        } else if position.has_insufficient_material() || self.is_repetition(position, node.ply) {
            Some(Score::DRAW)
        } else if node.ply >= MAX_PLY - 1 {
            Some(self.evaluator.evaluate(self.cpu, position))
        } else {
            None
        }
    }
}
