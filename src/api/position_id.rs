//! Knowing a position's own moves at a glance.

use crate::chess::Move;
use crate::platform::Random;

/// A random name for a position, which its moves carry. A move that bears the name of the position
/// it is played in needs no other check, where a full one would double the cost of making it.
///
/// A position that is set up draws its name, and the name after a move is a hash of the last and
/// the move. So two positions share one by a chance of one in 2⁶⁴, which no input can improve on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct PositionId(u64);

impl PositionId {
    pub fn new() -> Self {
        Self(Random::unpredictable().bits())
    }

    #[inline(always)]
    pub fn after(self, mv: Move) -> Self {
        Self(Random::scramble(self.0 ^ u64::from(mv.short().0)))
    }
}
