//! Dividing a node's moves among the threads that reach it together, as ABDADA does. A thread puts
//! off a move that another is searching. By the time that it comes back, the table has the answer.

use arrayvec::ArrayVec;

use super::Node;
use crate::chess::{Move, Position};
use crate::platform::Cpu;
use crate::search::searcher::Searcher;

/// The moves that a node has put off, each with its place in the order.
#[derive(Default)]
pub struct Deferred {
    moves: ArrayVec<(Move, i32), 32>,
    resumed: usize,
}

impl Deferred {
    /// The next of them. It is counted, pruned and reduced as it would have been.
    #[inline(always)]
    pub fn resume(&mut self, node: &mut Node) -> Option<Move> {
        let &(mv, place) = self.moves.get(self.resumed)?;
        (self.resumed, node.move_count) = (self.resumed + 1, place - 1);
        Some(mv)
    }
}

impl<C: Cpu> Searcher<'_, C> {
    /// Every thread searches the first move, which sets the window for the rest.
    #[inline(always)]
    fn shares_move(&self, node: &Node) -> bool {
        node.depth >= self.sharing_depth && node.move_count > 1
    }

    /// Whether `mv` has been put off.
    #[inline(always)]
    pub fn defers(&self, node: &Node, deferred: &mut Deferred, mv: Move) -> bool {
        self.shares_move(node)
            && deferred.resumed == 0
            && self.table.is_claimed(node.position.likely_key_after(mv))
            && deferred.moves.try_push((mv, node.move_count)).is_ok()
    }

    /// Tells the other threads whether this one is searching the move that leads to `child`.
    #[inline(always)]
    pub fn claim(&mut self, node: &Node, child: &Position, is_searching: bool) {
        if self.shares_move(node) {
            self.table.claim(child.key(), is_searching);
        }
    }
}
