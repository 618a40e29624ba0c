//! Judging a node's position as it stands.

use super::Node;
use crate::chess::{ShortMove, Threats};
use crate::eval::{Score, endings};
use crate::platform::Cpu;
use crate::search::params;
use crate::search::searcher::Searcher;

impl<C: Cpu> Searcher<'_, C> {
    /// Does work that will probably be needed, in the time that a table entry takes to arrive.
    #[inline(always)]
    pub fn prepare(&mut self, node: &mut Node) {
        node.context.recent = [
            self.frame_above(node.ply, 1).piece_to,
            self.frame_above(node.ply, 2).piece_to,
        ];
        self.evaluator.prepare(self.cpu, node.position);
    }

    /// Finds the table move and the static evaluation, which the table caches. A position in
    /// check has none: it is not at rest. Returns the score of a stalemate, which no evaluation
    /// would see, and which is therefore never stored.
    #[inline(always)]
    pub fn evaluate(&mut self, node: &mut Node) -> Option<Score> {
        let position = node.position;
        if let Some(entry) = node.entry {
            node.table_move = position.legal_move(self.cpu, entry.best);
            if let Some(mv) = node.table_move {
                // It will be searched first, and asking as it is made is too late to hide the wait.
                self.table.prefetch(position.likely_key_after(mv));
            }
        }
        if position.in_check() {
            self.frame(node.ply).eval = None;
            return None;
        }
        node.raw_eval = match node.entry {
            Some(entry) => entry.eval,
            None if !position.can_move(self.cpu) => return Some(Score::DRAW),
            None => self.evaluator.evaluate(self.cpu, position),
        };
        // What was learnt where the defender went wrong must not move a known draw.
        if node.raw_eval != Score::DRAW || !endings::might_apply(position) {
            node.correction = self.memory.corrections.of(position, node.context.recent);
        }
        // A lead that makes no progress is on its way to the fifty-move rule.
        let idle_plies = position.halfmove_clock().min(100) as i32;
        let faded = node.raw_eval.0 * (params::fade_plies() - idle_plies) / params::fade_plies();
        node.eval = Score::estimate(faded + node.correction);
        node.guess = match node.entry {
            Some(entry) if !entry.score.is_decisive() && entry.settles(node.eval) => entry.score,
            _ => node.eval,
        };
        self.frame(node.ply).eval = Some(node.eval);
        None
    }

    /// Completes the history context: a move from or to an attacked square is a different move.
    #[inline(always)]
    pub fn survey_threats(&mut self, node: &mut Node) {
        node.threats = Threats::of(self.cpu, node.position);
        node.context.threats = node.threats.all;
        let theirs = node.position.by_color(!node.position.side_to_move());
        let can_attack =
            (node.position.non_pawns() & theirs).len() as i32 >= params::danger_force();
        node.king_danger = node.threats.king_danger(node.position) * i32::from(can_attack);
        node.their_king_danger = self.frame_above(node.ply, 1).king_danger;
        let frame = self.frame(node.ply);
        (frame.context, frame.king_danger) = (node.context, node.king_danger);
    }

    /// Notes whether our prospects are improving, and judges the move that led here by how the
    /// evaluation changed: its history learns, and its reduction is put right in hindsight.
    #[inline(always)]
    pub fn compare_with_ancestors(&mut self, node: &mut Node) {
        self.frame(node.ply + 1).killer = ShortMove::default();
        self.frame(node.ply + 2).cutoffs = 0;
        if node.position.in_check() {
            return;
        }
        self.store_evaluation(node);
        let earlier = self.frame_above(node.ply, 2).eval;
        node.improving = earlier.is_none_or(|earlier| node.eval > earlier);

        let parent = *self.frame_above(node.ply, 1);
        let Some(before) = parent.eval.filter(|_| node.excluded.is_none()) else {
            return;
        };
        let their_gain = -node.eval - before;
        if let Some(mv) = parent
            .played
            .filter(|mv| mv.is_quiet() && node.entry.is_none())
        {
            let limit = params::history_eval_limit();
            let bonus = ((their_gain + params::history_eval_offset())
                * params::history_eval_slope())
            .clamp(-limit, limit);
            self.memory
                .history
                .update_butterfly(parent.context.threats, mv, bonus);
        }
        if parent.reduction >= params::hindsight_reduction() && their_gain > 0 {
            node.depth += 1;
        } else if parent.reduction > 0
            && node.depth > 1
            && !node.was_pv
            && their_gain < -params::hindsight_margin()
        {
            node.depth -= 1;
        }
    }
}
