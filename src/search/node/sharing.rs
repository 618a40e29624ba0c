//! Dividing a node's moves among the threads that reach it together, much as ABDADA does. A thread
//! puts off a move that is another's. By the time that it comes back, the answer is usually there.

use arrayvec::ArrayVec;

use super::Node;
use crate::chess::Move;
use crate::eval::Score;
use crate::platform::Cpu;
use crate::search::searcher::{Searched, Searcher};
use crate::tt::Claim;

/// A move that is still being searched after this many delays needs help.
const MOST_DELAYS: u8 = 2;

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
    /// How often the node's current move has been put off.
    delays: u8,
}

impl Deferred {
    /// The next of them. It is counted, pruned and reduced as it would have been.
    #[inline(always)]
    pub fn resume(&mut self, node: &mut Node) -> Option<Move> {
        let &(mv, place, delays) = self.moves.get(self.resumed)?;
        (self.resumed, self.delays) = (self.resumed + 1, delays);
        node.move_count = i32::from(place) - 1;
        Some(mv)
    }

    #[inline(always)]
    fn put_off(&mut self, node: &Node, mv: Move) -> Turn {
        let entry = (mv, node.move_count as u16, self.delays + 1);
        if self.delays < MOST_DELAYS && self.moves.try_push(entry).is_ok() {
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
            _ if deferred.delays == 0 && self.is_dealt_to_another(node, mv) => {
                deferred.put_off(node, mv)
            }
            _ => Turn::Search,
        }
    }

    /// Threads that arrive in step see no claim yet, so where all the moves will probably be
    /// searched, each thread begins with its own share. The deal goes by key, as their orders differ.
    #[inline(always)]
    fn is_dealt_to_another(&self, node: &Node, mv: Move) -> bool {
        let (key, threads) = (
            node.position.likely_key_after(mv),
            self.shared.settings.threads,
        );
        !node.is_cut_node && key as u32 % threads as u32 != self.thread as u32
    }

    /// Tells the other threads that this one is searching `mv`.
    #[inline(always)]
    pub fn claim(&mut self, node: &Node, mv: Move) {
        if self.shares_move(node) {
            self.table.set_claim(node.position, mv, Claim::Searching);
        }
    }

    /// Tells them what came of it. A mate is left to the table, which counts it from its own node.
    #[inline(always)]
    pub fn release(&mut self, node: &Node, mv: Move, result: &Searched) {
        if self.shares_move(node) {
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
