//! Judging a node's position as it stands.

use super::Node;
use crate::chess::ShortMove;
use crate::chess::attacks::Approaches;
use crate::platform::Cpu;
use crate::search::params;
use crate::search::searcher::Searcher;

impl<C: Cpu> Searcher<'_, C> {
    /// Finds the table move and the static evaluation, which the table caches. A position in
    /// check has none: it is not at rest.
    #[inline(always)]
    pub fn evaluate(&mut self, node: &mut Node) {
        let position = node.position;
        node.context.recent = [
            self.frame_above(node.ply, 1).piece_to,
            self.frame_above(node.ply, 2).piece_to,
        ];
        if let Some(entry) = node.entry {
            node.table_move = position.legal_move(self.cpu, entry.best);
            if let Some(mv) = node.table_move {
                // It will be searched first, and `make` asks too late to hide the wait.
                self.table.prefetch(position.likely_key_after(mv));
            }
        }
        if position.in_check() {
            self.frame(node.ply).eval = None;
            return;
        }
        node.raw_eval = match node.entry {
            Some(entry) => entry.eval,
            None => self.memory.evaluator.evaluate(self.cpu, position),
        };
        node.eval = self
            .memory
            .corrections
            .apply(position, node.context.recent[0], node.raw_eval);
        node.guess = match node.entry {
            Some(entry) if !entry.score.is_decisive() && entry.settles(node.eval) => entry.score,
            _ => node.eval,
        };
        self.frame(node.ply).eval = Some(node.eval);
    }

    /// Notes whether our prospects are improving, and gives a ply back to a move that was
    /// reduced heavily yet turns out to have helped the opponent who made it.
    #[inline(always)]
    pub fn compare_with_ancestors(&mut self, node: &mut Node) {
        self.frame(node.ply + 1).killer = ShortMove::default();
        self.frame(node.ply + 2).cutoffs = 0;
        if node.position.in_check() {
            return;
        }
        self.store_evaluation(node);
        node.improving = self
            .frame_above(node.ply, 2)
            .eval
            .is_none_or(|earlier| node.eval > earlier);
        let parent = self.frame_above(node.ply, 1);
        let was_underrated = parent.eval.is_some_and(|theirs| node.eval < -theirs);
        if node.excluded.is_none()
            && parent.reduction >= params::hindsight_reduction()
            && was_underrated
        {
            node.depth += 1;
        }
    }

    /// Completes the history context: a move from or to an attacked square is a different move.
    #[inline(always)]
    pub fn survey_threats(&mut self, node: &mut Node) {
        let threats = node.position.attacked_by(
            self.cpu,
            !node.position.side_to_move(),
            &Approaches::ANYWHERE,
        );
        node.context.threats = threats;
        self.frame(node.ply).context = node.context;
    }
}
