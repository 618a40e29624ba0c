use std::time::Duration;

use crate::chess::Move;

/// When a search should end. With none set, it runs until it is stopped.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    /// Begin no new iteration after this many nodes.
    pub soft_nodes: Option<u64>,
    /// Iterative deepening begins after this many plies.
    pub skipped_depths: u32,
    /// Find the shortest mate within this many moves, or prove that there is none.
    pub mate: Option<u32>,
    pub move_time: Option<Duration>,
    pub clock: Option<GameClock>,
    /// What moves have been seen to lose on that clock.
    pub lag: Lag,
    /// Search only these moves, if any are given.
    pub moves: Vec<Move>,
    /// Hold the answer back until the search is stopped.
    pub infinite: bool,
    /// Start on the opponent's time: hold the answer back until a ponder hit.
    pub ponder: bool,
    /// Whether a move to play is wanted, which a book may supply, rather than an analysis.
    pub may_use_book: bool,
}

/// The clock of the side to move.
#[derive(Clone, Copy, Debug, Default)]
pub struct GameClock {
    pub remaining: Duration,
    pub increment: Duration,
    pub moves_to_go: Option<u32>,
}

/// What moves have cost on the clock, beyond the time that their searches were given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lag {
    /// The steady loss of each move, as far as it is certain, and the most that it may be.
    pub usual: Duration,
    pub most: Duration,
    /// The most that one move has lost beyond the usual.
    pub stall: Duration,
    /// How far chance moves one loss either way.
    pub jitter: Duration,
    /// What the client rounds the clock to.
    pub tick: Duration,
    /// The clock when measuring began, and the moves made since.
    pub first_clock: Duration,
    pub played: u32,
}

impl Limits {
    pub fn to_depth(depth: u32) -> Self {
        Self {
            depth: Some(depth),
            ..Self::default()
        }
    }

    pub fn to_nodes(nodes: u64) -> Self {
        Self {
            nodes: Some(nodes),
            ..Self::default()
        }
    }

    /// Whether some limit will end the search, once any pondering is over.
    pub fn is_bounded(&self) -> bool {
        let counts =
            self.depth.is_some() || self.mate.is_some() || self.nodes.or(self.soft_nodes).is_some();
        !self.infinite && (counts || self.move_time.is_some() || self.clock.is_some())
    }
}
