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
    height: usize,
}

impl Evaluator {
    /// With no network, it uses the classical terms.
    pub fn new(network: Option<&Arc<Network>>) -> Self {
        Self {
            accumulators: network.cloned().map(Accumulators::new),
            placements: Zeroable::zeroed(),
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
            Some(accumulators) => accumulators.reset(cpu, root),
            None => self.placements[0] = placement::total(root),
        }
    }

    /// Follows `mv` to `child`, and returns its score. A null move is not pushed.
    #[inline(always)]
    pub fn push(&mut self, cpu: impl Cpu, child: &Position, mv: Move) -> Score {
        self.height += 1;
        let stepped = match &mut self.accumulators {
            Some(accumulators) => accumulators.step(cpu, [self.height - 1, self.height], child, mv),
            None => None,
        };
        if let Some(estimate) = stepped.filter(|_| !endings::might_apply(child)) {
            return Score::estimate(estimate);
        }
        enter!(cpu, {
            match &mut self.accumulators {
                Some(_) if stepped.is_some() => {}
                Some(accumulators) => accumulators.catch_up(cpu, self.height, child, mv),
                None => {
                    self.placements[self.height] =
                        self.placements[self.height - 1] + placement::change(mv)
                }
            }
            self.judge(cpu, child, stepped)
        })
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.height -= 1;
    }

    /// The score of `position`, which the pushed moves must lead to, for its side to move.
    #[inline(always)]
    pub fn evaluate(&mut self, cpu: impl Cpu, position: &Position) -> Score {
        self.judge(cpu, position, None)
    }

    /// An ending that is known overrules the estimate, which the caller may have already.
    #[inline(always)]
    fn judge(&mut self, cpu: impl Cpu, position: &Position, estimate: Option<i32>) -> Score {
        let estimate = match estimate {
            Some(estimate) => estimate,
            None => self.estimate(cpu, position),
        };
        if !endings::might_apply(position) {
            return Score::estimate(estimate);
        }
        Score::estimate(enter!(
            cpu,
            match endings::known_score(position) {
                Some(known) => known,
                None => endings::scale(position, estimate),
            }
        ))
    }

    #[inline(always)]
    fn estimate(&mut self, cpu: impl Cpu, position: &Position) -> i32 {
        if let Some(accumulators) = &mut self.accumulators {
            accumulators.evaluate(cpu, self.height, position)
        } else {
            enter!(
                cpu,
                classical::evaluate(cpu, position, self.placements[self.height])
            )
        }
    }
}
