//! Giving the lines that the tablebases decide their result, and their moves as far as the mate.

use std::cmp::Reverse;
use std::collections::HashMap;

use parking_lot::Mutex;

use crate::chess::Move;
use crate::eval::{MAX_PLY, Score};
use crate::search::{Line, SearchConfig, SharedState};
use crate::tablebase::{Wdl, is_distance_to_mate};
use crate::tt::Bound;

pub struct TableLines {
    /// The limit as it was set: a search may lower its own.
    most_men: u32,
    /// By key. A line that was shown once can be shown again when there is no time to probe.
    best_moves: Mutex<HashMap<u64, Move>>,
}

impl TableLines {
    pub fn new(config: &SearchConfig) -> Self {
        Self {
            most_men: config.probe_limit,
            best_moves: Mutex::default(),
        }
    }

    /// Completes `lines` for as long as `may_probe` allows, and puts the nearer wins first.
    pub fn complete(&self, lines: &mut [Line], search: &SharedState, may_probe: &dyn Fn() -> bool) {
        for line in lines.iter_mut() {
            self.complete_one(line, search, may_probe);
        }
        let are_alike = |one: &Line, other: &Line| {
            search.rank(one.best()) == search.rank(other.best())
                && one.score.is_decisive()
                && other.score.is_decisive()
        };
        for alike in lines.chunk_by_mut(are_alike) {
            alike.sort_by_key(|line| Reverse(line.score));
        }
    }

    fn complete_one(&self, line: &mut Line, search: &SharedState, may_probe: &dyn Fn() -> bool) {
        let (root, score) = (&search.position, search.known_score(line));
        if search.known_outcome(line).is_some() && score.mate_plies().is_none() {
            (line.score, line.bound) = (score, Bound::Exact);
        }
        // The loser's move may lead to such an ending while another holds out longer.
        let is_exact = is_distance_to_mate(&root.after(line.best()))
            && (score.is_win() || is_distance_to_mate(root));
        let is_mate = score.mate_plies().is_some();
        if !score.is_decisive() || is_mate && !is_exact {
            return;
        }
        let mut longer = line.clone();
        let size = match self.play_out(&mut longer, search, may_probe) {
            Some(()) if is_exact => {
                longer.bound = Bound::Exact;
                Score::mate_at(longer.moves.len())
            }
            _ if is_mate => return,
            Some(()) => Score::tablebase_win_at(longer.moves.len()),
            None => Score::tablebase_win_at(MAX_PLY),
        };
        longer.score = if score.is_win() { size } else { -size };
        *line = longer;
    }

    /// Follows the tables from where `line` enters them. None if that stops short of the mate.
    fn play_out(
        &self,
        line: &mut Line,
        search: &SharedState,
        may_probe: &dyn Fn() -> bool,
    ) -> Option<()> {
        let (tables, root) = (search.settings.tablebases.as_ref()?, &search.position);
        let (mut position, is_won) = (*root, line.score.is_win());
        let entry = line.moves.iter().position(|&mv| {
            position = position.after(mv);
            let is_winners_turn = (position.side_to_move() == root.side_to_move()) == is_won;
            let is_decided = |wdl: Wdl| wdl != Wdl::Draw && (wdl > Wdl::Draw) == is_winners_turn;
            position.occupied().len() <= self.most_men
                && tables.wdl(&position).is_ok_and(is_decided)
        })?;
        let searched = line.moves.clone();
        line.moves.truncate(entry + 1);
        let mut best_moves = self.best_moves.lock();
        while !position.is_checkmate() {
            if position.halfmove_clock() >= 100 || search.drawn_keys.contains(&position.key()) {
                return None;
            }
            let known = best_moves.get(&position.key()).copied();
            let Some(mv) = known.or_else(|| tables.best_move(&position, may_probe)) else {
                if searched.len() > line.moves.len() {
                    line.moves = searched;
                }
                return None;
            };
            best_moves.insert(position.key(), mv);
            line.moves.try_push(mv).ok()?;
            position = position.after(mv);
        }
        Some(())
    }
}
