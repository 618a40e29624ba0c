//! What a position is worth, without search.

mod classical;
pub mod endings;
pub mod network;
mod placement;
mod score;
mod wdl;

pub use network::Network;
pub use score::{MAX_PLY, Score};
pub use wdl::WdlModel;

use std::sync::Arc;

use bytemuck::Zeroable;

use crate::chess::{Move, Position};
use crate::platform::{Cpu, enter};
use network::Accumulators;
use placement::Tapered;

/// Evaluates the positions along one line of play, reusing the work done for earlier ones.
pub struct Evaluator {
    /// None for the classical evaluation.
    accumulators: Option<Accumulators>,
    placements: [Tapered; MAX_PLY + 1],
    line: [Move; MAX_PLY],
    height: usize,
}

impl Evaluator {
    /// With no network, it uses the classical terms.
    pub fn new(network: Option<&Arc<Network>>) -> Self {
        Self {
            accumulators: network.cloned().map(Accumulators::new),
            placements: Zeroable::zeroed(),
            line: Zeroable::zeroed(),
            height: 0,
        }
    }

    pub fn uses(&self, network: Option<&Arc<Network>>) -> bool {
        let own = self.accumulators.as_ref().map(|own| &own.network);
        own.map(Arc::as_ptr) == network.map(Arc::as_ptr)
    }

    /// The score of one position, from scratch.
    pub fn once(cpu: impl Cpu, position: &Position, network: Option<&Arc<Network>>) -> Score {
        let mut evaluator = Self::new(network);
        evaluator.reset(cpu, position);
        enter!(cpu, evaluator.evaluate(cpu, position))
    }

    /// Starts a new line at `root`.
    pub fn reset(&mut self, cpu: impl Cpu, root: &Position) {
        self.height = 0;
        match &mut self.accumulators {
            Some(accumulators) => accumulators.invalidate(0),
            None => self.placements[0] = placement::total(root),
        }
        // Every later update starts from the root's sums.
        enter!(cpu, self.prepare(cpu, root));
    }

    /// Follows `mv`. A null move changes no piece, and is not pushed.
    #[inline(always)]
    pub fn push(&mut self, mv: Move) {
        self.line[self.height] = mv;
        self.height += 1;
        if let Some(accumulators) = &mut self.accumulators {
            accumulators.invalidate(self.height);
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
        if let Some(accumulators) = &mut self.accumulators {
            accumulators.prepare(cpu, position, &self.line[..self.height]);
        }
    }

    /// The score of `position`, which the pushed moves must lead to, for its side to move.
    #[inline(always)]
    pub fn evaluate(&mut self, cpu: impl Cpu, position: &Position) -> Score {
        if !endings::might_apply(position) {
            return Score::estimate(self.estimate(cpu, position));
        }
        Score::estimate(enter!(
            cpu,
            match endings::known_score(position) {
                Some(known) => known,
                None => endings::scale(position, self.estimate(cpu, position)),
            }
        ))
    }

    #[inline(always)]
    fn estimate(&mut self, cpu: impl Cpu, position: &Position) -> i32 {
        if let Some(accumulators) = &mut self.accumulators {
            accumulators.evaluate(cpu, position, &self.line[..self.height])
        } else {
            enter!(
                cpu,
                classical::evaluate(cpu, position, self.placements[self.height])
            )
        }
    }
}
