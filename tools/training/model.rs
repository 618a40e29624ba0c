//! The network in floating point, and its gradient.

use cavalcade::eval::network::format::{
    self, HIDDEN_LIMIT, HIDDEN_ONE, INPUTS, MAX_WIDTH, NetworkFile, OUTPUT_LIMIT, OUTPUT_ONE,
    WIDTH_STEP,
};
use cavalcade::platform::Random;

use crate::samples::{Sample, sigmoid};

/// As many hidden units as are summed in registers at once.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Block([f32; WIDTH_STEP]);

const ZERO: Block = Block([0.0; WIDTH_STEP]);

/// The weights, in the order of the network file. A gradient has the same form.
#[derive(Clone)]
pub struct Model {
    pub width: usize,
    pub buckets: usize,
    blocks: Vec<Block>,
}

/// The hidden layer before activation, for the side to move and for its opponent.
pub struct Scratch([[Block; MAX_WIDTH / WIDTH_STEP]; 2]);

impl Default for Scratch {
    fn default() -> Self {
        Self([[ZERO; _]; 2])
    }
}

impl Model {
    /// The last block holds the output biases.
    pub fn zeroed(width: usize, buckets: usize) -> Self {
        Self {
            width,
            buckets,
            blocks: vec![ZERO; (INPUTS + 1 + 2 * buckets) * width / WIDTH_STEP + 1],
        }
    }

    pub fn random(width: usize, buckets: usize, random: &mut Random) -> Self {
        let mut model = Self::zeroed(width, buckets);
        let mut uniform = |limit: f32| limit * (random.below(2001) as f32 / 1000.0 - 1.0);
        let (inputs, rest) = model.values_mut().split_at_mut(INPUTS * width);
        inputs.fill_with(|| uniform(0.06));
        rest[..width].fill(0.15);
        rest[width..3 * width].fill_with(|| uniform(1.5 / (width as f32).sqrt()));
        for bucket in 1..buckets {
            rest.copy_within(width..3 * width, (1 + 2 * bucket) * width);
        }
        model
    }

    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.blocks)
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.blocks)
    }

    /// The hidden layer, the output layer and its biases: each one's length, what 1.0 is in the
    /// file, and the largest weight that the file allows.
    pub fn sections(&self) -> [(usize, f32, i16); 3] {
        let (hidden_one, output_one) = (f32::from(HIDDEN_ONE), f32::from(OUTPUT_ONE));
        [
            ((INPUTS + 1) * self.width, hidden_one, HIDDEN_LIMIT),
            (2 * self.buckets * self.width, output_one, OUTPUT_LIMIT),
            (self.buckets, hidden_one * output_one, i16::MAX),
        ]
    }

    pub fn from_file(file: &NetworkFile) -> Self {
        let mut model = Self::zeroed(file.width, file.buckets);
        let sections =
            model
                .sections()
                .into_iter()
                .zip([&file.hidden, &file.output, &file.output_biases]);
        let weights = sections.flat_map(|((_, one, _), weights)| {
            weights.iter().map(move |&weight| f32::from(weight) / one)
        });
        model
            .values_mut()
            .iter_mut()
            .zip(weights)
            .for_each(|(value, weight)| *value = weight);
        model
    }

    pub fn quantised(&self, win_model: [i32; 4]) -> NetworkFile {
        let mut values = self.values().iter();
        let [hidden, output, output_biases] = self.sections().map(|(length, one, limit)| {
            values
                .by_ref()
                .take(length)
                .map(|value| ((value * one).round() as i16).clamp(-limit, limit))
                .collect()
        });
        NetworkFile {
            width: self.width,
            buckets: self.buckets,
            win_model,
            hidden,
            output,
            output_biases,
        }
    }

    /// Draws each input's weights towards those of the same piece on neighbouring squares. With
    /// little data, a square's neighbours are the best guess at what it should be.
    #[inline(always)]
    pub fn smooth(&mut self, pull: f32) {
        let stride = self.width / WIDTH_STEP;
        for input in 0..INPUTS {
            let neighbours = [(input % 8 < 7, input + 1), (input % 64 < 56, input + 8)];
            for (_, neighbour) in neighbours
                .into_iter()
                .filter(|&(is_on_board, _)| is_on_board)
            {
                for column in 0..stride {
                    let (here, there) = (input * stride + column, neighbour * stride + column);
                    let flow = Block::from_fn(|unit| {
                        pull * (self.blocks[there].0[unit] - self.blocks[here].0[unit])
                    });
                    self.blocks[here].add(&flow);
                    self.blocks[there].add(&Block::from_fn(|unit| -flow.0[unit]));
                }
            }
        }
    }

    /// The first block of the output weights for `sample`, and the index of its output bias.
    #[inline(always)]
    fn output_layer(&self, sample: &Sample) -> (usize, usize) {
        let bucket = format::bucket(sample.piece_count(), self.buckets);
        ((INPUTS + 1 + 2 * bucket) * self.width / WIDTH_STEP, bucket)
    }

    /// The output before its sigmoid. Only the rows of the inputs that are on are touched.
    #[inline(always)]
    pub fn forward(&self, sample: &Sample, inputs: &[[u16; 32]; 2], scratch: &mut Scratch) -> f32 {
        let (stride, count) = (self.width / WIDTH_STEP, sample.piece_count() as usize);
        let (outputs, bucket) = self.output_layer(sample);
        let mut total = ZERO;
        for column in 0..stride {
            let mut sums = [self.blocks[INPUTS * stride + column]; 2];
            for (&ours, &theirs) in inputs[0][..count].iter().zip(&inputs[1]) {
                sums[0].add(&self.blocks[usize::from(ours) * stride + column]);
                sums[1].add(&self.blocks[usize::from(theirs) * stride + column]);
            }
            for (side, sums) in sums.iter().enumerate() {
                let weights = &self.blocks[outputs + side * stride + column];
                total.add(&Block::from_fn(|unit| {
                    clip(sums.0[unit]) * clip(sums.0[unit]) * weights.0[unit]
                }));
                scratch.0[side][column] = *sums;
            }
        }
        let eighths: [f32; 8] = std::array::from_fn(|lane| {
            total.0[lane] + total.0[lane + 8] + total.0[lane + 16] + total.0[lane + 24]
        });
        eighths.iter().sum::<f32>() + self.blocks[self.blocks.len() - 1].0[bucket]
    }

    /// Returns the squared error on `sample`, and adds its gradient to `gradient`.
    #[inline(always)]
    pub fn backward(
        &self,
        sample: &Sample,
        result_weight: f32,
        scratch: &mut Scratch,
        gradient: &mut Self,
    ) -> f32 {
        let inputs = sample.inputs();
        let prediction = sigmoid(self.forward(sample, &inputs, scratch));
        let error = prediction - sample.target(result_weight);
        let slope = 2.0 * error * prediction * (1.0 - prediction);

        let (stride, count) = (self.width / WIDTH_STEP, sample.piece_count() as usize);
        let ((outputs, bucket), gradient) =
            (self.output_layer(sample), gradient.blocks.as_mut_slice());
        gradient[self.blocks.len() - 1].0[bucket] += slope;
        for (side, inputs) in inputs.iter().enumerate() {
            for column in 0..stride {
                let (sums, output) = (&scratch.0[side][column].0, outputs + side * stride + column);
                gradient[output].add(&Block::from_fn(|unit| {
                    slope * clip(sums[unit]) * clip(sums[unit])
                }));
                let weights = &self.blocks[output].0;
                let rising = |sum: f32| if sum < 1.0 { clip(sum) } else { 0.0 };
                let slopes =
                    Block::from_fn(|unit| 2.0 * slope * weights[unit] * rising(sums[unit]));
                gradient[INPUTS * stride + column].add(&slopes);
                for &input in &inputs[..count] {
                    gradient[usize::from(input) * stride + column].add(&slopes);
                }
            }
        }
        error * error
    }
}

#[inline(always)]
fn clip(sum: f32) -> f32 {
    sum.clamp(0.0, 1.0)
}

impl Block {
    #[inline(always)]
    fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        let mut block = ZERO;
        for unit in 0..WIDTH_STEP {
            block.0[unit] = value(unit);
        }
        block
    }

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        *self = Self::from_fn(|unit| self.0[unit] + other.0[unit]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cavalcade::chess::{Color, Position};
    use cavalcade::eval::network::FILE;
    use cavalcade::eval::{Evaluator, lone_king};
    use cavalcade::platform::Baseline;

    #[test]
    fn gradients_match_finite_differences() {
        let mut random = Random::new(1);
        let mut model = Model::random(64, 2, &mut random);
        let sample = Sample::new(
            &Position::start().after_random_moves(31, &mut random),
            900,
            0.95,
            Some(Color::Black),
        );
        let loss = |model: &Model| {
            model.backward(
                &sample,
                0.3,
                &mut Scratch::default(),
                &mut Model::zeroed(64, 2),
            )
        };
        let mut gradient = Model::zeroed(64, 2);
        model.backward(&sample, 0.3, &mut Scratch::default(), &mut gradient);

        let mut moving = 0;
        let last_layers = INPUTS * 64..model.values().len();
        for index in (0..INPUTS * 64).step_by(29).chain(last_layers) {
            let (weight, step) = (model.values()[index], 0.002);
            let [above, below] = [step, -step].map(|step| {
                model.values_mut()[index] = weight + step;
                loss(&model)
            });
            model.values_mut()[index] = weight;
            let (measured, claimed) = ((above - below) / (2.0 * step), gradient.values()[index]);
            assert!(
                (measured - claimed).abs() <= 1e-4 + 0.02 * claimed.abs(),
                "weight {index}: {measured} against {claimed}"
            );
            moving += usize::from(claimed.abs() > 1e-3);
        }
        assert!(
            moving > 100,
            "only {moving} weights had a gradient worth checking"
        );
    }

    #[test]
    fn the_engine_and_the_trainer_compute_the_same_network() {
        let file = NetworkFile::from_bytes(FILE).unwrap();
        let (model, mut random) = (Model::from_file(&file), Random::new(2));
        assert_eq!(model.quantised(file.win_model), file);
        for plies in 0..200 {
            let position =
                Position::random_start(&mut random).after_random_moves(plies, &mut random);
            let sample = Sample::new(&position, 0, 0.5, None);
            let trained = model.forward(&sample, &sample.inputs(), &mut Scratch::default())
                * format::SCORE_ONE as f32;
            let played = Evaluator::once(Baseline, &position, true).0;
            assert!(
                (trained - played as f32).abs() < 1.5 || lone_king::evaluate(&position).is_some(),
                "{trained} against {played}"
            );
        }
    }
}
