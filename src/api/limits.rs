//! When a search ends.

use std::time::Duration;

use super::{IllegalMove, Move, Position};
use crate::search::{self as inner, GameClock};

/// When a search ends: at whichever of its limits comes first. However small they are, it finds a
/// move if there is one.
///
/// ```
/// use std::time::Duration;
///
/// let limits = cavalcade::Limits::new().depth(20).move_time(Duration::from_millis(500));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Limits(pub(super) inner::Limits);

impl Default for Limits {
    fn default() -> Self {
        Self(inner::Limits {
            may_use_book: true,
            ..Default::default()
        })
    }
}

impl Limits {
    /// No limits: the search goes on until it is stopped, or can go no deeper.
    pub fn new() -> Self {
        Self::default()
    }

    /// End after the iteration of this many plies.
    pub fn depth(mut self, plies: u32) -> Self {
        self.0.depth = Some(plies);
        self
    }

    /// End after about this many nodes.
    pub fn nodes(mut self, nodes: u64) -> Self {
        self.0.nodes = Some(nodes);
        self
    }

    /// Find the shortest mate within this many moves, or prove that there is none.
    pub fn mate(mut self, moves: u32) -> Self {
        self.0.mate = Some(moves);
        self
    }

    /// End within this time, less [`Setting::MoveOverhead`](super::Setting::MoveOverhead).
    pub fn move_time(mut self, time: Duration) -> Self {
        self.0.move_time = Some(time);
        self
    }

    /// Take a fitting share of the clock of the side to move. `moves_to_go` is the number of moves
    /// until the next time control, if there is one.
    pub fn clock(
        mut self,
        remaining: Duration,
        increment: Duration,
        moves_to_go: Option<u32>,
    ) -> Self {
        self.0.clock = Some(GameClock {
            remaining,
            increment,
            moves_to_go,
        });
        self
    }

    /// Choose only among these moves. With none, every move is searched.
    pub fn only_moves(mut self, moves: impl IntoIterator<Item = Move>) -> Self {
        self.0.moves = moves.into_iter().map(|mv| mv.inner).collect();
        self
    }

    /// Search even where [`Setting::OwnBook`](super::Setting::OwnBook) has a move, as an analysis should.
    pub fn without_book(mut self) -> Self {
        self.0.may_use_book = false;
        self
    }

    pub(super) fn checked(&self, position: &Position) -> Result<inner::Limits, IllegalMove> {
        for &mv in &self.0.moves {
            position.checked(Move::wrap(mv))?;
        }
        Ok(self.0.clone())
    }
}
