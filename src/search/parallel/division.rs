//! Dividing a node's moves among the threads that reach it together, much as ABDADA does.
//!
//! Before a thread searches a move, it marks the move as claimed in the table. Another thread that
//! finds the claim puts that move off, and goes on to the next. When it has been through the rest, it
//! comes back. By then the first thread has usually finished, and its result can simply be read.

use super::claims::Claim;
use super::deferred::{Deferred, DeferredMove};
use crate::chess::Move;
use crate::eval::Score;
use crate::platform::{Cpu, enter};
use crate::search::node::{Node, trusts_table};
use crate::search::params;
use crate::search::searcher::{Searched, Searcher};

/// A move is put off at most this often. If it is then still claimed, its search must be a large one,
/// and this thread joins in.
const MOST_DELAYS: u8 = 2;

impl<C: Cpu> Searcher<'_, C> {
    /// The score of `mv`, or none if it has been put off. Every thread searches the first move,
    /// which sets the window for the rest.
    #[inline(always)]
    pub fn search_or_defer(
        &mut self,
        node: &Node,
        deferred: &mut Deferred,
        mv: Move,
        history: i32,
        extension: i32,
    ) -> Searched<Option<Score>> {
        if node.depth < self.memory.division.depth || node.move_count == 1 {
            return self.search_move(node, mv, history, extension).map(Some);
        }
        std::hint::cold_path();
        enter!(self.cpu, self.take_turn(node, deferred, mv, history))
    }

    /// The next move that was put off. It is counted, pruned and reduced as it would have been.
    #[inline(always)]
    pub fn resume(&self, node: &mut Node, deferred: &mut Deferred) -> Option<Move> {
        if deferred.resumed == deferred.count {
            return None;
        }
        std::hint::cold_path();
        let next = self.memory.division.moves[node.ply][usize::from(deferred.resumed)];
        (deferred.resumed, deferred.delays) = (deferred.resumed + 1, next.delays);
        node.move_count = i32::from(next.place) - 1;
        Some(next.mv)
    }

    /// Takes another thread's result for `mv`, or puts it off, or claims and searches it.
    ///
    /// A result is taken even if this thread would have searched a little deeper. Threads reduce a move
    /// by different amounts, so insisting on the depth would have many moves searched twice.
    #[inline(always)]
    fn take_turn(
        &mut self,
        node: &Node,
        deferred: &mut Deferred,
        mv: Move,
        history: i32,
    ) -> Searched<Option<Score>> {
        let is_anothers = match self.table.claim_on(node.position, mv) {
            Claim::FailedLow { depth, score }
                if depth + params::claim_slack() >= node.depth
                    && score <= node.alpha
                    && trusts_table(node.position) =>
            {
                return Ok(Some(score));
            }
            Claim::Searching => true,
            _ => deferred.delays == 0 && self.is_in_anothers_share(node, mv),
        };
        if is_anothers && self.defer(node, deferred, mv) {
            return Ok(None);
        }

        // Below a move that it had put off, this thread is helping another, so their line is shared.
        // Below a move that it claims, it is alone, except at a cut node, where the others will
        // probably follow it.
        let was_shared = self.memory.division.is_line_shared;
        self.memory.division.is_line_shared = deferred.delays > 0 || was_shared && node.is_cut_node;
        self.table.set_claim(node.position, mv, Claim::Searching);
        let result = self.search_move(node, mv, history, 0);
        self.memory.division.is_line_shared = was_shared;
        let claim = match result {
            // A claim keeps no mate score. That depends on the ply, which only the table corrects for.
            Ok(score) if score <= node.alpha && !score.is_decisive() => Claim::FailedLow {
                depth: node.depth,
                score,
            },
            _ => Claim::Open,
        };
        self.table.set_claim(node.position, mv, claim);
        result.map(Some)
    }

    /// Whether `mv` should first be left to another thread, though none has claimed it yet.
    ///
    /// Threads that reach a node at the same moment would all see no claim, and take the same move. So
    /// where every move will probably be searched, each move has an owner, and a thread begins with its
    /// own. The owner follows from the move's key, since each thread orders the moves differently. A
    /// thread that is alone on its line ignores owners, and keeps the best order.
    #[inline(always)]
    fn is_in_anothers_share(&self, node: &Node, mv: Move) -> bool {
        let owner = node.position.likely_key_after(mv) as u32 % self.shared.settings.threads as u32;
        self.memory.division.is_line_shared && !node.is_cut_node && owner != self.thread as u32
    }

    /// Whether `mv` could be put off.
    #[inline(always)]
    fn defer(&mut self, node: &Node, deferred: &mut Deferred, mv: Move) -> bool {
        let room = self.memory.division.moves[node.ply].get_mut(usize::from(deferred.count));
        let Some(room) = room.filter(|_| deferred.delays < MOST_DELAYS) else {
            return false;
        };
        *room = DeferredMove {
            mv,
            place: node.move_count as u16,
            delays: deferred.delays + 1,
        };
        deferred.count += 1;
        true
    }
}
