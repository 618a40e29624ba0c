//! What the transposition table and the tablebases know of a node.

use super::{Node, NodeKind};
use crate::chess::ShortMove;
use crate::eval::Score;
use crate::platform::Cpu;
use crate::search::searcher::Searcher;
use crate::tablebase::Outcome;
use crate::tt::{Bound, Entry, table_key};

/// Keys know the fifty-move counter only roughly, so from here on stored scores are not to be trusted.
const FIFTY_MOVE_DANGER: usize = 90;

impl Node<'_> {
    #[inline(always)]
    pub fn trusts_table(&self) -> bool {
        self.position.halfmove_clock() < FIFTY_MOVE_DANGER
    }

    /// An earlier search at least as deep settles the node. Not on the principal variation, whose
    /// line would be cut short.
    #[inline(always)]
    pub fn table_cutoff<K: NodeKind>(&self) -> Option<Score> {
        let entry = self.entry?;
        let is_usable = !K::PV && self.excluded.is_none() && self.trusts_table();
        (is_usable && entry.depth >= self.depth && entry.settles(self.beta)).then_some(entry.score)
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
    /// The stored move is checked before use: it may come from another position with the same key.
    #[inline(always)]
    pub fn probe_table(&mut self, node: &mut Node) {
        let Some(mut entry) = self.table.probe(table_key(node.position)) else {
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
    pub fn store(&mut self, node: &Node, best: ShortMove, score: Score, depth: i32, bound: Bound) {
        let entry = node.to_entry(best, score.recounted(node.ply as i32), depth, bound);
        self.table.store(table_key(node.position), entry);
    }

    /// Caches the evaluation of a position that the table does not have yet.
    #[inline(always)]
    pub fn store_evaluation(&mut self, node: &Node) {
        if node.entry.is_none() {
            let entry = node.to_entry(ShortMove::default(), Score::DRAW, 0, Bound::None);
            self.table.insert(table_key(node.position), entry);
        }
    }

    /// Tablebase results assume a fresh fifty-move count, so they are asked for only then. A win
    /// inside the window is not final: the search may yet find the mate.
    #[inline(always)]
    pub fn probe_tablebases<K: NodeKind>(&mut self, node: &Node) -> Option<Score> {
        let (position, settings) = (node.position, &self.shared.settings);
        if position.occupied().len() > settings.probe_limit
            || position.occupied().len() == settings.probe_limit
                && node.depth < settings.probe_depth
            || position.halfmove_clock() > 0
            || node.excluded.is_some()
        {
            return None;
        }
        let wdl = settings.tablebases.as_ref()?.wdl(position).ok()?;
        self.tablebase_hits += 1;
        let win = Score::tablebase_win_at(node.ply);
        match wdl.outcome(settings.has_fifty_move_rule) {
            Outcome::Draw => Some(Score::DRAW),
            Outcome::Win => (win >= node.beta || K::PV && !node.alpha.is_win()).then_some(win),
            Outcome::Loss => (-win <= node.alpha || K::PV && !node.beta.is_loss()).then_some(-win),
        }
    }
}
