//! The network in floating point.

use std::ops::Range;

use cavalcade::eval::network::format::{KingBuckets, NetworkFile, PIECE_SQUARES, Precision};
use cavalcade::platform::{Pages, Random};

/// There is room for this many output biases.
const MOST_BUCKETS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub width: usize,
    pub precision: Precision,
    /// How many output layers there are.
    pub buckets: usize,
    pub king_buckets: KingBuckets,
}

/// Weights of one kind: where they lie in a model, what 1.0 is in the file, and the largest that
/// the file allows.
pub struct Section {
    pub range: Range<usize>,
    pub one: f32,
    pub limit: i16,
}

impl Shape {
    /// With the hidden weights as words.
    pub fn new(width: usize, buckets: usize, king_buckets: KingBuckets) -> Self {
        Self {
            width,
            precision: Precision::Words,
            buckets,
            king_buckets,
        }
    }

    /// The hidden layer, the output layers, and their biases.
    pub fn sections(&self) -> [Section; 3] {
        let [(hidden_one, hidden_limit), (output_one, output_limit)] = self
            .precision
            .scales()
            .map(|it| (f32::from(it.one), it.limit));
        let output = (self.king_buckets.inputs() + 1) * self.width;
        let biases = output + 2 * self.buckets * self.width;
        [
            (0..output, hidden_one, hidden_limit),
            (output..biases, output_one, output_limit),
            (
                biases..biases + self.buckets,
                hidden_one * output_one,
                i16::MAX,
            ),
        ]
        .map(|(range, one, limit)| Section { range, one, limit })
    }

    /// How many values a model has.
    pub fn length(&self) -> usize {
        self.sections()[2].range.start + MOST_BUCKETS
    }
}

/// The weights, in the order of the network file. A gradient has the same form.
#[derive(Clone)]
pub struct Model {
    pub shape: Shape,
    /// How many rows of inputs there are.
    pub inputs: usize,
    pub values: Pages<f32>,
}

/// The nearest integer to a small number, in a way that vectorises.
#[inline(always)]
pub fn rounded(value: f32) -> i16 {
    (value + (3 << 22) as f32).to_bits() as i16
}

impl Model {
    pub fn zeroed(shape: Shape) -> Self {
        Self {
            shape,
            inputs: shape.king_buckets.inputs(),
            values: Pages::small(shape.length()),
        }
    }

    /// Every king bucket starts with the same weights.
    pub fn random(shape: Shape, random: &mut Random) -> Self {
        let (mut model, Shape { width, buckets, .. }) = (Self::zeroed(shape), shape);
        let mut uniform = |limit: f32| limit * (random.below(2001) as f32 / 1000.0 - 1.0);
        let (inputs, rest) = model.values.split_at_mut(model.inputs * width);
        let set = PIECE_SQUARES * width;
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

    /// Where the `index`th row lies among the values: an input's, the biases, or an output layer's.
    #[inline(always)]
    pub fn row(&self, index: usize) -> Range<usize> {
        index * self.shape.width..(index + 1) * self.shape.width
    }

    pub fn from_file(file: &NetworkFile) -> Self {
        let shape = Shape {
            width: file.width,
            precision: file.precision,
            buckets: file.buckets,
            king_buckets: file.king_buckets,
        };
        let mut model = Self::zeroed(shape);
        let stored = [&file.hidden, &file.output, &file.output_biases];
        for (section, weights) in shape.sections().into_iter().zip(stored) {
            for (value, &weight) in model.values[section.range].iter_mut().zip(weights) {
                *value = f32::from(weight) / section.one;
            }
        }
        model
    }

    pub fn quantised(&self, win_model: [i32; 4]) -> NetworkFile {
        let [hidden, output, output_biases] = self.shape.sections().map(|section| {
            let (one, limit) = (section.one, f32::from(section.limit));
            let values = self.values[section.range].iter();
            values
                .map(|value| rounded((value * one).clamp(-limit, limit)))
                .collect()
        });
        NetworkFile {
            width: self.shape.width,
            precision: self.shape.precision,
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
        for input in 0..self.inputs {
            for (is_on_board, other) in [(input % 8 < 7, input + 1), (input % 64 < 56, input + 8)] {
                let rows = [self.row(input), self.row(other)];
                if is_on_board
                    && (is_used[input] || is_used[other])
                    && let Ok([here, there]) = self.values.get_disjoint_mut(rows)
                {
                    for (here, there) in here.iter_mut().zip(there) {
                        let flow = pull * (*there - *here);
                        (*here, *there) = (*here + flow, *there - flow);
                    }
                }
            }
        }
    }
}
