//! The network in floating point, and its gradient.

use std::ops::Range;

use cavalcade::eval::network::format::{
    self, HIDDEN_LIMIT, HIDDEN_ONE, KingBuckets, MAX_WIDTH, NetworkFile, OUTPUT_LIMIT, OUTPUT_ONE,
    WIDTH_STEP,
};
use cavalcade::platform::Random;

use crate::samples::{Inputs, Sample, sigmoid};

/// As many hidden units as are summed in registers at once.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Block([f32; WIDTH_STEP]);

const ZERO: Block = Block([0.0; WIDTH_STEP]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub width: usize,
    /// How many output layers there are.
    pub buckets: usize,
    pub king_buckets: KingBuckets,
}

/// The weights, in the order of the network file. A gradient has the same form.
#[derive(Clone)]
pub struct Model {
    pub shape: Shape,
    /// How many rows of inputs there are.
    pub inputs: usize,
    blocks: Vec<Block>,
}

pub struct Gradient {
    pub slopes: Model,
    /// By input, whether any sample had it on. The other rows are zero.
    pub is_used: Vec<bool>,
}

impl Gradient {
    pub fn zeroed(shape: Shape) -> Self {
        Self {
            slopes: Model::zeroed(shape),
            is_used: vec![false; shape.king_buckets.inputs()],
        }
    }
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
    pub fn zeroed(shape: Shape) -> Self {
        let inputs = shape.king_buckets.inputs();
        let blocks = vec![ZERO; (inputs + 1 + 2 * shape.buckets) * shape.width / WIDTH_STEP + 1];
        Self {
            shape,
            inputs,
            blocks,
        }
    }

    /// Every king bucket starts with the same weights.
    pub fn random(shape: Shape, random: &mut Random) -> Self {
        let (mut model, Shape { width, buckets, .. }) = (Self::zeroed(shape), shape);
        let mut uniform = |limit: f32| limit * (random.below(2001) as f32 / 1000.0 - 1.0);
        let (inputs, rest) = model
            .values_mut()
            .split_at_mut(shape.king_buckets.inputs() * width);
        let set = format::PIECE_SQUARES * width;
        inputs[..set].fill_with(|| uniform(0.06));
        for start in (set..inputs.len()).step_by(set) {
            inputs.copy_within(..set, start);
        }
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

    /// Where the `index`th row lies among the values: an input's, the biases, or an output layer's.
    #[inline(always)]
    pub fn row(&self, index: usize) -> Range<usize> {
        index * self.shape.width..(index + 1) * self.shape.width
    }

    /// The hidden layer, the output layer and its biases: each one's length, what 1.0 is in the
    /// file, and the largest weight that the file allows.
    pub fn sections(&self) -> [(usize, f32, i16); 3] {
        let (hidden_one, output_one) = (f32::from(HIDDEN_ONE), f32::from(OUTPUT_ONE));
        [
            (
                (self.inputs + 1) * self.shape.width,
                hidden_one,
                HIDDEN_LIMIT,
            ),
            (
                2 * self.shape.buckets * self.shape.width,
                output_one,
                OUTPUT_LIMIT,
            ),
            (self.shape.buckets, hidden_one * output_one, i16::MAX),
        ]
    }

    pub fn from_file(file: &NetworkFile) -> Self {
        let mut model = Self::zeroed(Shape {
            width: file.width,
            buckets: file.buckets,
            king_buckets: file.king_buckets,
        });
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
            width: self.shape.width,
            king_buckets: self.shape.king_buckets,
            buckets: self.shape.buckets,
            win_model,
            hidden,
            output,
            output_biases,
        }
    }

    /// Draws each input's weights towards those of the same piece on neighbouring squares. With
    /// little data, a square's neighbours are the best guess at what it should be.
    #[inline(always)]
    pub fn smooth(&mut self, pull: f32, is_used: &[bool]) {
        let stride = self.shape.width / WIDTH_STEP;
        for input in 0..self.inputs {
            let neighbours = [(input % 8 < 7, input + 1), (input % 64 < 56, input + 8)];
            for (_, neighbour) in neighbours
                .into_iter()
                .filter(|&(is_on_board, other)| is_on_board && (is_used[input] || is_used[other]))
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
        let bucket = format::bucket(sample.piece_count(), self.shape.buckets);
        (
            (self.inputs + 1 + 2 * bucket) * self.shape.width / WIDTH_STEP,
            bucket,
        )
    }

    /// The output before its sigmoid. Only the rows of the inputs that are on are touched.
    #[inline(always)]
    pub fn forward(&self, sample: &Sample, inputs: &Inputs, scratch: &mut Scratch) -> f32 {
        let (stride, count) = (self.shape.width / WIDTH_STEP, sample.piece_count() as usize);
        let (outputs, bucket) = self.output_layer(sample);
        let mut total = ZERO;
        for column in 0..stride {
            let mut sums = [self.blocks[self.inputs * stride + column]; 2];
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
        gradient: &mut Gradient,
    ) -> f32 {
        let inputs = sample.inputs(&self.shape.king_buckets);
        let prediction = sigmoid(self.forward(sample, &inputs, scratch));
        let error = prediction - sample.target(result_weight);
        let slope = 2.0 * error * prediction * (1.0 - prediction);

        let (stride, count) = (self.shape.width / WIDTH_STEP, sample.piece_count() as usize);
        for inputs in &inputs {
            for &input in &inputs[..count] {
                gradient.is_used[usize::from(input)] = true;
            }
        }
        let ((outputs, bucket), gradient) = (
            self.output_layer(sample),
            gradient.slopes.blocks.as_mut_slice(),
        );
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
                gradient[self.inputs * stride + column].add(&slopes);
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
    use crate::growth::king_buckets;
    use cavalcade::chess::{Color, Position};
    use cavalcade::eval::network::FILE;
    use cavalcade::eval::{Evaluator, Network, endings};
    use cavalcade::platform::Baseline;
    use std::sync::Arc;

    #[test]
    fn gradients_match_finite_differences() {
        let mut random = Random::new(1);
        let shape = Shape {
            width: 64,
            buckets: 2,
            king_buckets: king_buckets(2).unwrap(),
        };
        let mut model = Model::random(shape, &mut random);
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
                &mut Gradient::zeroed(shape),
            )
        };
        let mut gradient = Gradient::zeroed(shape);
        model.backward(&sample, 0.3, &mut Scratch::default(), &mut gradient);

        let mut moving = 0;
        let last_layers = model.inputs * 64..model.values().len();
        for index in (0..model.inputs * 64).step_by(29).chain(last_layers) {
            let (weight, step) = (model.values()[index], 0.002);
            let [above, below] = [step, -step].map(|step| {
                model.values_mut()[index] = weight + step;
                loss(&model)
            });
            model.values_mut()[index] = weight;
            let (measured, claimed) = (
                (above - below) / (2.0 * step),
                gradient.slopes.values()[index],
            );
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
        let mut random = Random::new(2);
        for bytes in [FILE, include_bytes!("../../tests/fixtures/network-2.nnue")] {
            let file = NetworkFile::from_bytes(bytes).unwrap();
            let (model, network) = (Model::from_file(&file), Arc::new(Network::new(&file)));
            assert_eq!(model.quantised(file.win_model), file);
            for plies in 0..200 {
                let position =
                    Position::random_start(&mut random).after_random_moves(plies, &mut random);
                let sample = Sample::new(&position, 0, 0.5, None);
                let output = model.forward(
                    &sample,
                    &sample.inputs(&file.king_buckets),
                    &mut Scratch::default(),
                );
                let (trained, played) = (
                    output * format::SCORE_ONE as f32,
                    Evaluator::once(Baseline, &position, Some(&network)).0,
                );
                assert!(
                    (trained - played as f32).abs() < 1.5 || endings::might_apply(&position),
                    "{trained} against {played}"
                );
            }
        }
    }
}
