//! Dividing a node's moves among the threads that reach it together, much as ABDADA does. A thread
//! puts off a move that is another's. By the time that it comes back, the answer is usually there.

use super::claims::Claim;
use super::deferred::{Deferred, DeferredMove};
use crate::chess::Move;
use crate::eval::Score;
use crate::platform::{Cpu, enter};
use crate::search::node::{Node, trusts_table};
use crate::search::params;
use crate::search::searcher::{Searched, Searcher};

/// A move that is still being searched after this many delays needs help.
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

    /// Another thread's word is taken even if this one would have searched a little deeper. Or
    /// each move would be searched as deeply as the most hopeful thread likes, and often twice.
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

        // A thread leaves the others by taking a move of its own, and joins them by helping with one.
        let was_shared = self.memory.division.is_line_shared;
        self.memory.division.is_line_shared = deferred.delays > 0 || was_shared && node.is_cut_node;
        self.table.set_claim(node.position, mv, Claim::Searching);
        let result = self.search_move(node, mv, history, 0);
        self.memory.division.is_line_shared = was_shared;
        let claim = match result {
            // A mate is left to the table, which counts it from its own node.
            Ok(score) if score <= node.alpha && !score.is_decisive() => Claim::FailedLow {
                depth: node.depth,
                score,
            },
            _ => Claim::Open,
        };
        self.table.set_claim(node.position, mv, claim);
        result.map(Some)
    }

    /// Threads that arrive in step see no claim yet, so where all the moves will probably be
    /// searched, each thread begins with its own share. Shares go by key, as the threads' orders
    /// differ. A thread on its own keeps the best order.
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
