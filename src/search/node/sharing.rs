//! Dividing a node's moves among the threads that reach it together, much as ABDADA does. A thread
//! puts off a move that is another's. By the time that it comes back, the answer is usually there.

use arrayvec::ArrayVec;

use super::Node;
use crate::chess::Move;
use crate::eval::Score;
use crate::platform::Cpu;
use crate::search::params;
use crate::search::searcher::{Searched, Searcher};
use crate::tt::Claim;

/// A move that is still being searched after this many delays needs help.
const MOST_DELAYS: u8 = 2;

/// The least depth at which a node's moves are divided. A claim sends a cache line from core to
/// core, so the pieces are only as small as it takes to keep this many threads apart.
pub fn sharing_depth(threads: usize) -> i32 {
    if threads == 1 {
        return i32::MAX;
    }
    (2 * params::sharing_depth_of_two() / threads as i32).max(params::sharing_depth())
}

/// What a thread does with a move that it has picked.
pub enum Turn {
    Search,
    Later,
    /// It has been searched already, and scored at most this.
    Known(Score),
}

/// The moves that a node has put off.
#[derive(Default)]
pub struct Deferred {
    /// Each with its place in the order, and how often it has been put off.
    moves: ArrayVec<(Move, u16, u8), 64>,
    resumed: usize,
}

impl Deferred {
    /// The next of them. It is counted, pruned and reduced as it would have been.
    #[inline(always)]
    pub fn resume(&mut self, node: &mut Node) -> Option<Move> {
        let &(mv, place, delays) = self.moves.get(self.resumed)?;
        self.resumed += 1;
        (node.move_count, node.delays) = (i32::from(place) - 1, delays);
        Some(mv)
    }

    #[inline(always)]
    fn put_off(&mut self, node: &Node, mv: Move) -> Turn {
        let entry = (mv, node.move_count as u16, node.delays + 1);
        if node.delays < MOST_DELAYS && self.moves.try_push(entry).is_ok() {
            Turn::Later
        } else {
            Turn::Search
        }
    }
}

impl<C: Cpu> Searcher<'_, C> {
    /// Every thread searches the first move, which sets the window for the rest.
    #[inline(always)]
    fn shares_move(&self, node: &Node) -> bool {
        node.depth >= self.sharing_depth && node.move_count > 1
    }

    /// Another thread's word is taken even if this one would have reduced the move less. Or each
    /// move would be searched as deeply as the most hopeful thread likes, and often twice.
    #[inline(always)]
    pub fn take_turn(&self, node: &Node, deferred: &mut Deferred, mv: Move) -> Turn {
        if !self.shares_move(node) {
            return Turn::Search;
        }
        match self.table.claim_on(node.position, mv) {
            Claim::FailedLow { depth, score }
                if depth >= node.depth && score <= node.alpha && node.trusts_table() =>
            {
                Turn::Known(score)
            }
            Claim::Searching => deferred.put_off(node, mv),
            _ if node.delays == 0 && self.is_dealt_to_another(node, mv) => {
                deferred.put_off(node, mv)
            }
            _ => Turn::Search,
        }
    }

    /// Threads that arrive in step see no claim yet, so where all the moves will probably be
    /// searched, each thread begins with its own share. The deal goes by key, as their orders differ.
    /// A thread on its own keeps the best order.
    #[inline(always)]
    fn is_dealt_to_another(&self, node: &Node, mv: Move) -> bool {
        let (key, threads) = (
            node.position.likely_key_after(mv),
            self.shared.settings.threads,
        );
        self.has_company && !node.is_cut_node && key as u32 % threads as u32 != self.thread as u32
    }

    /// Tells the other threads that this one is searching `mv`. It leaves them by taking a move of
    /// its own share, and joins them by helping with one. Returns whether it had company before.
    #[inline(always)]
    pub fn claim(&mut self, node: &Node, mv: Move) -> bool {
        let had_company = self.has_company;
        if self.shares_move(node) {
            self.table.set_claim(node.position, mv, Claim::Searching);
            self.has_company = node.delays > 0 || had_company && node.is_cut_node;
        }
        had_company
    }

    /// Tells them what came of it. A mate is left to the table, which counts it from its own node.
    #[inline(always)]
    pub fn release(&mut self, node: &Node, mv: Move, result: &Searched, had_company: bool) {
        if self.shares_move(node) {
            self.has_company = had_company;
            let claim = match *result {
                Ok(score) if score <= node.alpha && !score.is_decisive() => Claim::FailedLow {
                    depth: node.depth,
                    score,
                },
                _ => Claim::Open,
            };
            self.table.set_claim(node.position, mv, claim);
        }
    }
}
