//! AdamW over batches. It moves only the rows of inputs that a batch has used.

use std::ops::Range;

use cavalcade::eval::network::format::PIECE_SQUARES;
use cavalcade::platform::{CodePath, Cpu, dispatch, enter};
use rayon::prelude::*;

use crate::model::{Gradient, Model};
use crate::passes::{Passes, RUN};
use crate::samples::{Sample, sigmoid};

const MOMENTUM_DECAY: f32 = 0.9;
const VARIANCE_DECAY: f32 = 0.999;

#[derive(Clone, Copy, Default)]
pub struct Step {
    pub learning_rate: f32,
    pub weight_decay: f32,
    pub smoothing: f32,
    pub result_weight: f32,
    pub huber: f32,
}

/// Running means of each weight's slope, and of its square.
pub struct Moments(pub [Vec<f32>; 2]);

impl Moments {
    fn zeroed(length: usize) -> Self {
        Self([vec![0.0; length], vec![0.0; length]])
    }

    /// Takes in the sums of a batch's slopes for some weights, and turns them into their steps.
    #[inline(always)]
    fn steer(&mut self, weights: Range<usize>, slopes: &mut [f32], batch_size: f32, rate: f32) {
        let [momenta, variances] = &mut self.0;
        let moments = momenta[weights.clone()]
            .iter_mut()
            .zip(&mut variances[weights]);
        for (sum, (momentum, variance)) in slopes.iter_mut().zip(moments) {
            // The floor keeps an idle weight's moments from decaying into slow subnormals.
            let slope = *sum / batch_size + 1e-15;
            *momentum += (1.0 - MOMENTUM_DECAY) * (slope - *momentum);
            *variance += (1.0 - VARIANCE_DECAY) * (slope * slope - *variance);
            *sum = -rate * *momentum / (variance.sqrt() + 1e-8);
        }
    }
}

pub struct Optimiser {
    pub model: Model,
    pub epochs_done: u32,
    pub steps_done: u32,
    pub moments: Moments,
    /// Those of the base weights that all king buckets share, if there are several. The model holds
    /// the base already added in, so a step of the base is a step of every bucket.
    pub base_moments: Moments,
    /// One for each thread.
    pub gradients: Vec<Gradient>,
}

impl Optimiser {
    pub fn new(model: Model) -> Self {
        let has_base = model.inputs > PIECE_SQUARES;
        Self {
            epochs_done: 0,
            steps_done: 0,
            moments: Moments::zeroed(model.values().len()),
            base_moments: Moments::zeroed(
                usize::from(has_base) * PIECE_SQUARES * model.shape.width,
            ),
            gradients: (0..rayon::current_num_threads())
                .map(|_| Gradient::zeroed(model.shape))
                .collect(),
            model,
        }
    }

    /// Learns from one batch, and returns the sum of its losses.
    pub fn learn(&mut self, batch: &[Sample], step: Step) -> f64 {
        let (model, share) = (&self.model, batch.len().div_ceil(self.gradients.len()));
        let shares = self.gradients.par_iter_mut().zip(batch.par_chunks(share));
        let loss = shares
            .map(|(gradient, samples)| {
                dispatch!(CodePath::chosen(), |cpu| accumulate(
                    cpu, model, samples, step, gradient
                ))
            })
            .sum();
        self.step(batch.len() as f32, step);
        loss
    }

    /// Moves the weights against the gradients of a batch, and clears those.
    pub fn step(&mut self, batch_size: f32, step: Step) {
        dispatch!(CodePath::chosen(), |cpu| enter!(
            cpu,
            self.descend(batch_size, step)
        ));
    }

    #[inline(always)]
    fn descend(&mut self, batch_size: f32, step: Step) {
        let (model, Some((total, others))) = (&mut self.model, self.gradients.split_first_mut())
        else {
            return;
        };
        for other in others {
            gather(total, other);
        }
        if step.smoothing > 0.0 {
            model.smooth(step.learning_rate * step.smoothing, &total.is_used);
        }
        self.steps_done += 1;
        let warmed = |decay: f32| 1.0 - decay.powf(self.steps_done as f32);
        let rate = step.learning_rate * warmed(VARIANCE_DECAY).sqrt() / warmed(MOMENTUM_DECAY);
        let kept = 1.0 - step.learning_rate * step.weight_decay;
        let limits = model
            .sections()
            .map(|(_, one, limit)| f32::from(limit) / one);

        let mut base = vec![0.0; model.shape.width];
        for first in 0..self.base_moments.0[0].len() / base.len() {
            let siblings = (first..model.inputs).step_by(PIECE_SQUARES);
            if siblings.clone().any(|input| total.is_used[input]) {
                base.fill(0.0);
                for input in siblings.clone().filter(|&input| total.is_used[input]) {
                    advance(
                        &mut base,
                        &total.slopes.values()[model.row(input)],
                        1.0,
                        f32::MAX,
                    );
                }
                self.base_moments
                    .steer(model.row(first), &mut base, batch_size, rate);
                for input in siblings {
                    let row = model.row(input);
                    advance(&mut model.values_mut()[row], &base, 1.0, limits[0]);
                }
            }
        }
        for (range, section) in take_used_ranges(total) {
            let slopes = &mut total.slopes.values_mut()[range.clone()];
            self.moments.steer(range.clone(), slopes, batch_size, rate);
            advance(
                &mut model.values_mut()[range],
                slopes,
                kept,
                limits[section],
            );
            slopes.fill(0.0);
        }
    }
}

/// The values that may have a slope, each with its section of the model. They are marked unused.
fn take_used_ranges(gradient: &mut Gradient) -> Vec<(Range<usize>, usize)> {
    let (model, is_used) = (&gradient.slopes, &mut gradient.is_used);
    let used = (0..model.inputs).filter(|&input| std::mem::take(&mut is_used[input]));
    let [hidden, output, biases] = model.sections().map(|(length, ..)| length);
    let rows = used.chain([model.inputs]).map(|row| (model.row(row), 0));
    rows.chain([
        (hidden..hidden + output, 1),
        (hidden + output..hidden + output + biases, 2),
    ])
    .collect()
}

/// Moves `part` into `total`.
#[inline(always)]
fn gather(total: &mut Gradient, part: &mut Gradient) {
    for (is_used, &in_part) in total.is_used.iter_mut().zip(&part.is_used) {
        *is_used |= in_part;
    }
    for (range, _) in take_used_ranges(part) {
        let slopes = &mut part.slopes.values_mut()[range.clone()];
        advance(&mut total.slopes.values_mut()[range], slopes, 1.0, f32::MAX);
        slopes.fill(0.0);
    }
}

#[inline(always)]
fn advance(weights: &mut [f32], steps: &[f32], kept: f32, limit: f32) {
    for (weight, step) in weights.iter_mut().zip(steps) {
        *weight = (*weight * kept + step).max(-limit).min(limit);
    }
}

fn accumulate(
    cpu: impl Cpu,
    model: &Model,
    samples: &[Sample],
    step: Step,
    gradient: &mut Gradient,
) -> f64 {
    enter!(cpu, {
        let (mut passes, mut loss) = (Passes::new(model.shape), 0.0);
        for run in samples.chunks(RUN) {
            loss +=
                f64::from(passes.backward(model, run, step.result_weight, step.huber, gradient));
        }
        loss
    },)
}

/// The model's output for each sample, before the sigmoid.
pub fn outputs(model: &Model, samples: &[Sample]) -> Vec<f32> {
    samples
        .par_chunks(RUN)
        .map_init(
            || Passes::new(model.shape),
            |passes, run| passes.forward(model, run),
        )
        .flatten_iter()
        .collect()
}

pub fn mean_loss(model: &Model, samples: &[Sample], result_weight: f32) -> f64 {
    let errors = outputs(model, samples)
        .into_iter()
        .zip(samples)
        .map(|(output, sample)| sigmoid(output) - sample.target(result_weight));
    errors.map(|error| f64::from(error * error)).sum::<f64>() / samples.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::growth::king_buckets;
    use crate::model::Shape;
    use cavalcade::chess::{Color, Position};
    use cavalcade::eval::network::features::View;
    use cavalcade::platform::Random;

    #[test]
    fn a_batch_moves_its_own_rows_and_their_base_and_no_others() {
        let shape = Shape {
            width: 32,
            buckets: 1,
            king_buckets: king_buckets(2).unwrap(),
        };
        let before = Model::random(shape, &mut Random::new(1));
        let (mut optimiser, batch) = (
            Optimiser::new(before.clone()),
            [Sample::new(&Position::start(), 0, 0.9, None); 4],
        );
        let step = Step {
            learning_rate: 0.001,
            weight_decay: 0.5,
            smoothing: 0.0,
            result_weight: 0.0,
            huber: 1.0,
        };
        let losses = [(); 3].map(|()| optimiser.learn(&batch, step));
        assert!(losses[2] < losses[0]);
        let distance = |input: usize| -> f32 {
            let weights = before
                .row(input)
                .map(|index| optimiser.model.values()[index] - before.values()[index]);
            weights.map(f32::abs).sum()
        };
        // Both kings are in the first bucket.
        let view = View::new(
            &shape.king_buckets,
            Color::White,
            Position::start().king(Color::White),
        );
        let used: Vec<_> = Position::start()
            .placed_pieces()
            .map(|it| view.input(it))
            .collect();
        for input in 0..PIECE_SQUARES {
            let (own, sibling) = (distance(input), distance(input + PIECE_SQUARES));
            if used.contains(&input) {
                assert!(own > sibling && sibling > 0.0);
            } else {
                assert_eq!((own, sibling), (0.0, 0.0));
            }
        }
    }
}
