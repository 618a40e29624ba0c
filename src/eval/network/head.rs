//! From the hidden sums to a score: a squared clipped ReLU (SCReLU), and one of several output
//! layers, which the number of pieces chooses.

use super::format::{self, NetworkFile, Precision, SCORE_ONE};
use super::{Block, Group, groups, pad};
use crate::chess::{Board, Color};
use crate::platform::Cpu;

#[derive(Clone)]
pub struct Head {
    /// For each output layer, a row for the side to move and one for its opponent.
    rows: Box<[Block]>,
    biases: Box<[i16]>,
}

impl Head {
    pub fn new(file: &NetworkFile, blocks: usize) -> Self {
        let mut rows = bytemuck::zeroed_slice_box(2 * file.buckets * blocks);
        pad(
            bytemuck::must_cast_slice(&file.output),
            2 * file.buckets,
            bytemuck::must_cast_slice_mut(&mut rows),
        );
        Self {
            rows,
            biases: file.output_biases[..].into(),
        }
    }

    #[inline(always)]
    pub fn layer(&self, board: &Board, precision: Precision, blocks: usize) -> Layer<'_> {
        let bucket = format::bucket(board.occupied().len(), self.biases.len());
        let rows = &self.rows[2 * bucket * blocks..][..2 * blocks];
        let row = |side: Color| groups(&rows[side.index() * blocks..][..blocks]);
        let us = board.side_to_move();
        Layer {
            weights: [row(us), row(!us)],
            bias: self.biases[bucket],
            precision,
        }
    }
}

/// The output layer for one position.
pub struct Layer<'a> {
    /// By colour.
    weights: [&'a [Group]; 2],
    bias: i16,
    precision: Precision,
}

impl Layer<'_> {
    /// One side's activations times their weights. It asks for each group of that side's `sums` in
    /// turn, so that they can be made in the same pass.
    #[inline(always)]
    pub fn dot(&self, cpu: impl Cpu, side: Color, sums: impl FnMut(usize) -> Group) -> i32 {
        cpu.squared_dot(
            self.weights[side.index()],
            self.precision.scales()[0].one,
            sums,
        )
    }

    /// The score for the side to move, from both sides' dots.
    #[inline(always)]
    pub fn score(&self, [white, black]: [i32; 2]) -> i32 {
        let [hidden, output] = self.precision.scales();
        let (hidden, output) = (i64::from(hidden.one), i64::from(output.one));
        let sum = i64::from(white) + i64::from(black) + i64::from(self.bias) * hidden;
        (sum * i64::from(SCORE_ONE) / (hidden * hidden * output)) as i32
    }
}
