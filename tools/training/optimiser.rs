//! AdamW over batches. It moves only the rows of inputs that a batch has used.

use std::ops::Range;

use cavalcade::eval::network::format::PIECE_SQUARES;
use cavalcade::platform::{CodePath, dispatch, enter};

use crate::backward::Gradient;
use crate::model::Model;

const MOMENTUM_DECAY: f32 = 0.9;
const VARIANCE_DECAY: f32 = 0.999;

#[derive(Clone, Copy)]
pub struct Step {
    pub learning_rate: f32,
    pub weight_decay: f32,
    pub smoothing: f32,
}

/// What is the same for every weight in one step.
#[derive(Clone, Copy)]
struct Pace {
    batch_size: f32,
    rate: f32,
    /// The share of a weight that its decay leaves.
    kept: f32,
}

/// Running means of each weight's gradient, and of its square.
pub struct Moments(pub [Vec<f32>; 2]);

impl Moments {
    fn zeroed(length: usize) -> Self {
        Self([vec![0.0; length], vec![0.0; length]])
    }

    /// Takes in the sums of a batch's gradients for some weights, and turns them into their steps.
    #[inline(always)]
    fn update(&mut self, weights: Range<usize>, sums: &mut [f32], pace: Pace) {
        let [momenta, variances] = &mut self.0;
        let moments = momenta[weights.clone()]
            .iter_mut()
            .zip(&mut variances[weights]);
        for (sum, (momentum, variance)) in sums.iter_mut().zip(moments) {
            // The floor keeps an idle weight's moments from decaying into slow subnormals.
            let gradient = *sum * pace.batch_size.recip() + 1e-15;
            *momentum += (1.0 - MOMENTUM_DECAY) * (gradient - *momentum);
            *variance += (1.0 - VARIANCE_DECAY) * (gradient * gradient - *variance);
            *sum = -pace.rate * *momentum / (variance.sqrt() + 1e-8);
        }
    }
}

pub struct Optimiser {
    pub model: Model,
    pub steps_done: u32,
    pub moments: Moments,
    /// Those of the base weights that all king buckets share, if there are several. The model holds
    /// the base already added in, so a step of the base is a step of every bucket.
    pub base_moments: Moments,
}

impl Optimiser {
    pub fn new(model: Model) -> Self {
        let base = usize::from(model.inputs > PIECE_SQUARES) * PIECE_SQUARES * model.shape.width;
        Self {
            steps_done: 0,
            moments: Moments::zeroed(model.values.len()),
            base_moments: Moments::zeroed(base),
            model,
        }
    }

    /// Moves the weights against the `gradients` of a batch's shares, and clears those.
    pub fn step(&mut self, gradients: &mut [Gradient], batch_size: f32, step: Step) {
        if let [total, others @ ..] = gradients {
            dispatch!(CodePath::chosen(), |cpu| enter!(cpu, {
                for other in others {
                    gather(total, other);
                }
                self.descend(total, batch_size, step);
            }));
        }
    }

    #[inline(always)]
    fn descend(&mut self, gradient: &mut Gradient, batch_size: f32, step: Step) {
        let Gradient { sums, is_used, .. } = gradient;
        if step.smoothing > 0.0 {
            self.model
                .smooth(step.learning_rate * step.smoothing, is_used);
        }
        self.steps_done += 1;
        let warmed = |decay: f32| 1.0 - decay.powf(self.steps_done as f32);
        let pace = Pace {
            batch_size,
            rate: step.learning_rate * warmed(VARIANCE_DECAY).sqrt() / warmed(MOMENTUM_DECAY),
            kept: 1.0 - step.learning_rate * step.weight_decay,
        };
        let sections = sums.shape.sections();
        let [hidden, output, biases] = sections.map(|it| (it.range, f32::from(it.limit) / it.one));
        let (limit, mut base) = (hidden.1, vec![0.0; sums.shape.width]);

        // Each piece and square is done in all king buckets at once, while its rows are in the cache.
        for first in 0..PIECE_SQUARES {
            let siblings = (first..sums.inputs).step_by(PIECE_SQUARES);
            let used = siblings.clone().filter(|&input| is_used[input]);
            if sums.inputs > PIECE_SQUARES && used.clone().next().is_some() {
                base.fill(0.0);
                for input in used.clone() {
                    advance(&mut base, &sums.values[sums.row(input)], 1.0, f32::MAX);
                }
                self.base_moments.update(sums.row(first), &mut base, pace);
                for input in siblings {
                    advance(&mut self.model.values[sums.row(input)], &base, 1.0, limit);
                }
            }
            for input in used {
                self.update(sums.row(input), limit, sums, pace);
            }
        }
        is_used.fill(false);
        for (weights, limit) in [(sums.row(sums.inputs), limit), output, biases] {
            self.update(weights, limit, sums, pace);
        }
    }

    /// Moves some `weights` by their own gradients among the `sums`, and clears those.
    #[inline(always)]
    fn update(&mut self, weights: Range<usize>, limit: f32, sums: &mut Model, pace: Pace) {
        let steps = &mut sums.values[weights.clone()];
        self.moments.update(weights.clone(), steps, pace);
        advance(&mut self.model.values[weights], steps, pace.kept, limit);
        steps.fill(0.0);
    }
}

/// Moves `part` into `total`.
#[inline(always)]
fn gather(total: &mut Gradient, part: &mut Gradient) {
    advance(&mut total.sums.values, &part.sums.values, 1.0, f32::MAX);
    part.sums.values.fill(0.0);
    for (is_used, in_part) in total.is_used.iter_mut().zip(&mut part.is_used) {
        *is_used |= std::mem::take(in_part);
    }
}

#[inline(always)]
fn advance(weights: &mut [f32], steps: &[f32], kept: f32, limit: f32) {
    for (weight, step) in weights.iter_mut().zip(steps) {
        *weight = (*weight * kept + step).clamp(-limit, limit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::growth::king_buckets;
    use crate::model::Shape;
    use cavalcade::platform::Random;

    #[test]
    fn a_batch_moves_its_own_rows_and_their_base_and_no_others() {
        let shape = Shape::new(32, 1, king_buckets(2).unwrap());
        let before = Model::random(shape, &mut Random::new(1));
        let mut optimiser = Optimiser::new(before.clone());
        let mut gradients = [(); 2].map(|()| Gradient::zeroed(shape));
        for (gradient, input) in gradients.iter_mut().zip([5, 9]) {
            gradient.sums.values[before.row(input)].fill(1.0);
            gradient.is_used[input] = true;
        }
        let step = Step {
            learning_rate: 0.001,
            weight_decay: 0.5,
            smoothing: 0.0,
        };
        optimiser.step(&mut gradients, 1.0, step);
        let fall = |index: usize| before.values[index] - optimiser.model.values[index];
        for input in 0..PIECE_SQUARES {
            let [own, sibling] =
                [input, input + PIECE_SQUARES].map(|it| fall(before.row(it).start));
            if [5, 9].contains(&input) {
                assert!(own > sibling && sibling > 0.0);
            } else {
                assert_eq!((own, sibling), (0.0, 0.0));
            }
        }
    }
}
