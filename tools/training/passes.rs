//! The forward and backward passes over runs. The forward pass is the engine's own, so training
//! allows for the rounding of the weights.

use std::ops::Range;
use std::sync::Arc;

use cavalcade::chess::{Color, Move, Position};
use cavalcade::eval::Network;
use cavalcade::eval::network::Accumulators;
use cavalcade::eval::network::format::SCORE_ONE;
use cavalcade::platform::{Cpu, enter};
use derive_more::{Add, AddAssign, Sum};

use crate::backward::Backward;
use crate::runs::Run;

/// The sibling loss compares this many neighbours in a run.
const NEIGHBOURS: usize = 8;

#[inline(always)]
pub fn expected_result(score: i32) -> f32 {
    1.0 / (1.0 + (-score as f32 / SCORE_ONE as f32).exp())
}

/// What is minimised: the squared error in the expected result, with these changes.
#[derive(Clone, Copy, Default)]
pub struct Objective {
    /// This share of the mean error of a few neighbours is forgiven each. A search chooses between
    /// positions that are alike, so an error that they share does little harm.
    pub sibling: f32,
    /// An error beyond this pulls no harder.
    pub huber: Option<f32>,
    /// A smaller gradient is raised to this, and taken that much more seldom. Most are small, so this
    /// spares most backward passes.
    pub least_gradient: f32,
}

/// The sum of some losses, and how many they are.
#[derive(Clone, Copy, Default, AddAssign, Add, Sum)]
pub struct Loss {
    pub total: f64,
    pub count: u64,
}

impl Loss {
    pub fn mean(self) -> f64 {
        self.total / self.count as f64
    }
}

/// A position of a run. Its sums are in the slot of its index.
pub struct Example {
    pub position: Position,
    /// The example that it comes from, and the move. The first has none.
    pub origin: Option<(usize, Move)>,
    pub is_played: bool,
    label: Option<i16>,
}

/// What one thread works with, for one batch.
pub struct Passes<'a> {
    accumulators: Accumulators,
    examples: Vec<Example>,
    backward: Backward<'a>,
    /// The sizes of the small gradients, less those that were taken for them.
    owed: f32,
}

impl<'a> Passes<'a> {
    pub fn new(network: &Arc<Network>, backward: Backward<'a>) -> Self {
        Self {
            accumulators: Accumulators::new(network.clone()),
            examples: Vec::new(),
            backward,
            owed: 0.0,
        }
    }

    /// Returns the loss on `runs`, and adds to its gradient.
    pub fn run(mut self, cpu: impl Cpu, runs: &[Run], objective: Objective) -> Loss {
        enter!(cpu, {
            let mut loss = Loss::default();
            for run in runs {
                let last = self.read(cpu, run);
                for first in (0..self.examples.len()).step_by(NEIGHBOURS) {
                    let slots = first..self.examples.len().min(first + NEIGHBOURS);
                    loss += self.learn(cpu, slots, objective);
                }
                for side in Color::BOTH {
                    self.backward
                        .close(&self.accumulators, &self.examples[last].position, side);
                }
            }
            self.backward.finish();
            loss
        })
    }

    /// Makes the examples of `run`, and returns the index of the last on its line.
    #[inline(always)]
    fn read(&mut self, cpu: impl Cpu, run: &Run) -> usize {
        let (examples, mut line) = (&mut self.examples, 0);
        examples.clear();
        examples.push(Example {
            position: run.position(),
            origin: None,
            is_played: true,
            label: run.score(),
        });
        for step in run.steps() {
            let mv = step.move_from(&examples[line].position);
            examples.push(Example {
                position: examples[line].position,
                origin: Some((line, mv)),
                is_played: step.is_played(),
                label: step.score(),
            });
            if let [parent, .., child] = &mut examples[line..] {
                child.position.play(cpu, &parent.position, mv);
            }
            if step.is_played() {
                line = examples.len() - 1;
            }
        }
        line
    }

    /// Both passes over some neighbours.
    #[inline(always)]
    fn learn(&mut self, cpu: impl Cpu, slots: Range<usize>, objective: Objective) -> Loss {
        // The error for White, and how it changes with the output.
        let mut errors = [None; NEIGHBOURS];
        for (slot, error) in slots.clone().zip(&mut errors) {
            let (score, example) = (self.forward(cpu, slot), &self.examples[slot]);
            *error = example.label.map(|label| {
                let [prediction, target] = [score, label.into()].map(expected_result);
                let sign = [1.0, -1.0][example.position.side_to_move().index()];
                (
                    sign * (prediction - target),
                    sign * prediction * (1.0 - prediction),
                )
            });
        }
        let (labelled, mut total) = (errors.iter().flatten(), 0.0);
        let count = labelled.clone().count();
        let forgiven = objective.sibling * labelled.map(|it| it.0).sum::<f32>() / count as f32;
        let huber = objective.huber.unwrap_or(1.0);
        for (slot, error) in slots.zip(errors) {
            let gradient = error.and_then(|(error, derivative)| {
                total += error * (error - forgiven);
                let gradient = 2.0 * (error - forgiven).clamp(-huber, huber) * derivative;
                self.sampled(gradient, objective.least_gradient)
            });
            let (accumulators, examples) = (&self.accumulators, &self.examples);
            let backward = &mut self.backward;
            if gradient.is_some() || examples[slot].is_played {
                enter!(cpu, backward.take(accumulators, examples, slot, gradient));
            }
        }
        Loss {
            total: total.into(),
            count: count as u64,
        }
    }

    /// Importance sampling: on average this is `gradient`, but it is never below `least`.
    #[inline(always)]
    fn sampled(&mut self, gradient: f32, least: f32) -> Option<f32> {
        self.owed += gradient.abs().min(least);
        (self.owed >= least).then(|| {
            self.owed -= least;
            gradient.abs().max(least).copysign(gradient)
        })
    }

    #[inline(always)]
    fn forward(&mut self, cpu: impl Cpu, slot: usize) -> i32 {
        let (accumulators, example) = (&mut self.accumulators, &self.examples[slot]);
        let position = &example.position;
        enter!(cpu, {
            match example.origin {
                None => accumulators.reset(cpu, position),
                Some((parent, mv)) => match accumulators.step(cpu, [parent, slot], position, mv) {
                    Some(score) => return score,
                    None => accumulators.catch_up(cpu, slot, position, mv),
                },
            }
            accumulators.evaluate(cpu, slot, position)
        })
    }
}
