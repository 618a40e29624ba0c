//! The network in floating point.

use std::ops::Range;

use cavalcade::eval::network::format::{
    self, HIDDEN_LIMIT, HIDDEN_ONE, KingBuckets, NetworkFile, OUTPUT_LIMIT, OUTPUT_ONE, WIDTH_STEP,
};
use cavalcade::platform::Random;

/// As many hidden units as are summed in registers at once.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [f32; WIDTH_STEP]);

impl Block {
    pub const ZERO: Self = Self([0.0; WIDTH_STEP]);

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        let mut block = Self::ZERO;
        for unit in 0..WIDTH_STEP {
            block.0[unit] = value(unit);
        }
        block
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        *self = Self::from_fn(|unit| self.0[unit] + other.0[unit]);
    }

    /// In an order that vectorises.
    #[inline(always)]
    pub fn sum(&self) -> f32 {
        let units = &self.0;
        let eighths: [f32; 8] = std::array::from_fn(|lane| {
            units[lane] + units[lane + 8] + units[lane + 16] + units[lane + 24]
        });
        eighths.iter().sum()
    }
}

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

impl Model {
    /// The last block holds the output biases.
    pub fn zeroed(shape: Shape) -> Self {
        let inputs = shape.king_buckets.inputs();
        let blocks =
            vec![Block::ZERO; (inputs + 1 + 2 * shape.buckets) * shape.width / WIDTH_STEP + 1];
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

    /// The `index`th row.
    #[inline(always)]
    pub fn blocks(&self, index: usize) -> &[Block] {
        let stride = self.shape.width / WIDTH_STEP;
        &self.blocks[index * stride..][..stride]
    }

    #[inline(always)]
    pub fn blocks_mut(&mut self, index: usize) -> &mut [Block] {
        let stride = self.shape.width / WIDTH_STEP;
        &mut self.blocks[index * stride..][..stride]
    }

    #[inline(always)]
    pub fn output_biases(&self) -> &[f32] {
        &self.blocks[self.blocks.len() - 1].0
    }

    #[inline(always)]
    pub fn output_biases_mut(&mut self) -> &mut [f32] {
        let last = self.blocks.len() - 1;
        &mut self.blocks[last].0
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
}
