//! What a position is worth, without search.

mod classical;
pub mod lone_king;
pub mod network;
mod placement;
mod score;
mod wdl;

pub use score::{MAX_PLY, Score};
pub use wdl::WdlModel;

use crate::chess::{Move, Position};
use crate::platform::{Cpu, enter};
use network::Accumulators;
use placement::Tapered;

/// Evaluates the positions along one line of play, reusing the work done for earlier ones.
#[derive(bytemuck::Zeroable)]
pub struct Evaluator {
    accumulators: Accumulators,
    placements: [Tapered; MAX_PLY + 1],
    line: [Move; MAX_PLY],
    height: usize,
    use_network: bool,
}

impl Evaluator {
    /// The score of one position, from scratch.
    pub fn once(cpu: impl Cpu, position: &Position, use_network: bool) -> Score {
        let mut evaluator: Box<Self> = Box::new(bytemuck::Zeroable::zeroed());
        evaluator.reset(cpu, position, use_network);
        evaluator.evaluate(cpu, position)
    }

    /// Starts a new line at `root`.
    pub fn reset(&mut self, cpu: impl Cpu, root: &Position, use_network: bool) {
        (self.height, self.use_network) = (0, use_network);
        self.placements[0] = placement::total(root);
        self.accumulators.invalidate(0);
        // Every later update starts from the root's sums.
        self.prepare(cpu, root);
    }

    /// Follows `mv`. A null move changes no piece, and is not pushed.
    #[inline(always)]
    pub fn push(&mut self, mv: Move) {
        self.line[self.height] = mv;
        self.height += 1;
        if self.use_network {
            self.accumulators.invalidate(self.height);
        } else {
            self.placements[self.height] = self.placements[self.height - 1] + placement::change(mv);
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.height -= 1;
    }

    /// Does the bulk of the work of evaluating `position`, which its children need in any case.
    #[inline(always)]
    pub fn prepare(&mut self, cpu: impl Cpu, position: &Position) {
        if self.use_network {
            self.accumulators
                .prepare(cpu, position, &self.line[..self.height]);
        }
    }

    /// The score of `position`, which the pushed moves must lead to, for its side to move.
    #[inline(always)]
    pub fn evaluate(&mut self, cpu: impl Cpu, position: &Position) -> Score {
        Score::estimate(if let Some(score) = lone_king::evaluate(position) {
            score
        } else if self.use_network {
            self.accumulators
                .evaluate(cpu, position, &self.line[..self.height])
        } else {
            enter!(
                cpu,
                classical::evaluate(cpu, position, self.placements[self.height]),
            )
        })
    }
}
