//! What the transposition table and the tablebases know of a node.

use super::Node;
use crate::chess::{Position, ShortMove};
use crate::eval::Score;
use crate::platform::{Cpu, enter};
use crate::search::searcher::Searcher;
use crate::tablebase::Outcome;
use crate::tt::{Bound, Entry, table_key};

/// Keys know the fifty-move counter only roughly, so from here on stored scores are not to be trusted.
const FIFTY_MOVE_DANGER: usize = 90;

#[inline(always)]
pub fn trusts_table(position: &Position) -> bool {
    position.halfmove_clock() < FIFTY_MOVE_DANGER
}

impl Node<'_> {
    /// An earlier search at least as deep settles the node. Not on the principal variation, whose
    /// line would be cut short.
    #[inline(always)]
    pub fn table_cutoff(&self) -> Option<Score> {
        let entry = self.entry?;
        let is_usable = !self.is_pv && self.excluded.is_none() && trusts_table(self.position);
        (is_usable && entry.depth >= self.depth && entry.settles(self.beta)).then_some(entry.score)
    }
}

impl<C: Cpu> Searcher<'_, C> {
    /// The table's entry for `position`, with its score counted from the root.
    #[inline(always)]
    pub fn probe(&self, position: &Position, ply: usize) -> Option<Entry> {
        let mut entry = self.table.read(table_key(position)).entry()?;
        if entry.score.is_decisive() {
            std::hint::cold_path();
            if entry
                .score
                .mate_plies()
                .is_some_and(|plies| plies + position.halfmove_clock() > 100)
            {
                // The fifty-move rule might come first.
                entry.bound = Bound::None;
            }
            entry.score = entry.score.recounted(-(ply as i32));
        }
        Some(entry)
    }

    #[inline(always)]
    pub fn probe_table(&self, node: &mut Node) {
        node.entry = self.probe(node.position, node.ply);
        if let Some(entry) = node.entry {
            node.was_pv |= entry.was_pv;
            node.tt_eval = entry.refined(node.eval);
        }
    }

    /// The stored move is checked before use: it may come from another position with the same key.
    #[inline(always)]
    pub fn find_tt_move(&self, node: &mut Node) {
        if let Some(entry) = node
            .entry
            .filter(|entry| entry.best != ShortMove::default())
        {
            node.tt_move = node.position.legal_move(self.cpu, entry.best);
        }
    }

    #[inline(always)]
    pub fn store(&mut self, position: &Position, ply: usize, entry: Entry) {
        debug_assert!(entry.depth >= 0 && entry.score.0.abs() < Score::INFINITE.0);
        let score = entry.score.recounted(ply as i32);
        let (key, entry) = (table_key(position), Entry { score, ..entry });
        enter!(self.cpu, self.table.store(key, entry));
    }

    /// For the tables on disk, as `score_by_rule` has the others. Their results assume a fresh
    /// fifty-move count, so they are asked for only then. A win inside the window is not final:
    /// the search may yet find the mate.
    #[inline(always)]
    pub fn probe_tablebases(&mut self, node: &Node) -> Option<Score> {
        let (position, settings) = (node.position, &self.shared.settings);
        if position.occupied().len() > settings.probe_limit
            || position.occupied().len() == settings.probe_limit
                && node.depth < settings.probe_depth
            || position.halfmove_clock() > 0
            || node.excluded.is_some()
        {
            return None;
        }
        std::hint::cold_path();
        let wdl = settings.tablebases.as_ref()?.wdl(position).ok()?;
        self.tablebase_hits += 1;
        let win = Score::tablebase_win_at(node.ply);
        match Outcome::of(wdl, settings.has_fifty_move_rule) {
            Outcome::Draw => Some(Score::DRAW),
            Outcome::Win => (win >= node.beta || node.is_pv && !node.alpha.is_win()).then_some(win),
            Outcome::Loss => {
                (-win <= node.alpha || node.is_pv && !node.beta.is_loss()).then_some(-win)
            }
        }
    }
}
