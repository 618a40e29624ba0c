//! What a node can know without searching: the rules, the table, the tablebases, the evaluation.

use super::node::{Node, NodeKind};
use super::params;
use super::searcher::Searcher;
use crate::chess::ShortMove;
use crate::chess::attacks::Approaches;
use crate::eval::{MAX_PLY, Score};
use crate::platform::Cpu;
use crate::tablebase::Outcome;
use crate::tt::{Bound, Entry};

/// Keys ignore the fifty-move counter, so from here on stored scores are not to be trusted.
const FIFTY_MOVE_DANGER: usize = 90;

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

    /// An earlier search at least as deep settles the node. Not on the principal variation, whose
    /// line would be cut short.
    #[inline(always)]
    pub fn table_cutoff<K: NodeKind>(&self) -> Option<Score> {
        let entry = self.entry?;
        let is_usable =
            !K::PV && self.excluded.is_none() && self.position.halfmove_clock() < FIFTY_MOVE_DANGER;
        (is_usable && entry.depth >= self.depth && entry.settles(self.beta)).then_some(entry.score)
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

    #[inline(always)]
    fn to_entry(&self, best: ShortMove, score: Score, depth: i32, bound: Bound) -> Entry {
        Entry {
            best,
            score,
            eval: self.raw_eval,
            depth,
            bound,
            was_pv: self.was_pv,
        }
    }
}

impl<C: Cpu> Searcher<'_, C> {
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
            Some(self.memory.evaluator.evaluate(self.cpu, position))
        } else {
            None
        }
    }

    /// The stored move is checked before use: it may come from another position with the same key.
    #[inline(always)]
    pub fn probe_table(&mut self, node: &mut Node) {
        // Work that will probably be needed fills the time that the entry takes to arrive.
        self.memory.corrections.prefetch(node.position);
        self.memory.evaluator.prepare(self.cpu, node.position);
        let Some(mut entry) = self.table.probe(node.position.key()) else {
            return;
        };
        if entry
            .score
            .mate_plies()
            .is_some_and(|plies| plies + node.position.halfmove_clock() > 100)
        {
            // The fifty-move rule might come first.
            entry.bound = Bound::None;
        }
        entry.score = entry.score.recounted(-(node.ply as i32));
        node.entry = Some(entry);
        node.was_pv |= entry.was_pv;
    }

    #[inline(always)]
    pub fn store(&self, node: &Node, best: ShortMove, score: Score, depth: i32, bound: Bound) {
        let entry = node.to_entry(best, score.recounted(node.ply as i32), depth, bound);
        self.table.store(node.position.key(), entry);
    }

    /// Caches the evaluation of a position that the table does not have yet.
    #[inline(always)]
    pub fn store_evaluation(&self, node: &Node) {
        if node.entry.is_none() {
            let entry = node.to_entry(ShortMove::default(), Score::DRAW, 0, Bound::None);
            self.table.insert(node.position.key(), entry);
        }
    }

    /// Tablebase results assume a fresh fifty-move count, so they are asked for only then. A win
    /// inside the window is not final: the search may yet find the mate.
    #[inline(always)]
    pub fn probe_tablebases<K: NodeKind>(&mut self, node: &Node) -> Option<Score> {
        let (position, settings) = (node.position, &self.job.settings);
        if position.occupied().len() > settings.probe_limit
            || position.halfmove_clock() > 0
            || node.excluded.is_some()
        {
            return None;
        }
        let outcome = settings.tablebases.as_ref()?.outcome(position)?;
        self.tablebase_hits += 1;
        let win = Score::tablebase_win_at(node.ply);
        match outcome {
            Outcome::Draw => Some(Score::DRAW),
            Outcome::Win => (win >= node.beta || K::PV && !node.alpha.is_win()).then_some(win),
            Outcome::Loss => (-win <= node.alpha || K::PV && !node.beta.is_loss()).then_some(-win),
        }
    }

    /// Finds the table move and the static evaluation, which the table caches. A position in
    /// check has none: it is not at rest.
    #[inline(always)]
    pub fn evaluate(&mut self, node: &mut Node) {
        let position = node.position;
        node.context.recent = [
            self.frame_above(node.ply, 1).landing,
            self.frame_above(node.ply, 2).landing,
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
