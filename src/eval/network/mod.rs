//! The efficiently updated neural network.

mod accumulator;
mod checksum;
pub mod features;
#[cfg_attr(
    not(feature = "internal"),
    allow(dead_code, reason = "the trainer uses the rest")
)]
pub mod format;

pub use accumulator::Accumulators;
pub use checksum::checksum;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};

use crate::chess::Color;
use crate::platform::Pages;
use format::{FormatError, HIDDEN_ONE, KingBuckets, NetworkFile, OUTPUT_ONE, SCORE_ONE};

/// The file that was embedded at build time.
pub const FILE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/embedded.nnue"));

/// As many hidden units as are worked on in registers at once.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block([i16; Block::UNITS]);

impl Block {
    const UNITS: usize = 128;
}

/// The units of one cache line.
type Group = [i16; 32];

#[inline(always)]
fn groups(row: &[Block]) -> &[Group] {
    bytemuck::must_cast_slice(row)
}

/// A network of any shape, laid out for speed. A row is one weight for each hidden unit, padded
/// with zeroes to whole blocks.
#[derive(Clone)]
pub struct Network {
    blocks_per_row: usize,
    king_buckets: KingBuckets,
    inputs: u16,
    /// A row for each input, one of biases, and one of zeroes, which stands for no piece.
    hidden: Pages<Block>,
    /// For each output bucket, a row for the side to move and one for its opponent.
    output: Box<[Block]>,
    output_biases: Box<[i16]>,
    pub win_model: [i32; 4],
}

impl Network {
    pub fn embedded() -> Arc<Self> {
        static EMBEDDED: LazyLock<Arc<Network>> = LazyLock::new(|| {
            let file = NetworkFile::from_bytes(FILE).expect("the build script has checked it");
            Arc::new(Network::new(&file))
        });
        EMBEDDED.clone()
    }

    #[cfg_attr(
        not(feature = "internal"),
        allow(dead_code, reason = "for the trainer")
    )]
    pub fn open(path: &Path) -> Result<Arc<Self>, FormatError> {
        Ok(Arc::new(Self::new(&NetworkFile::read(path)?)))
    }

    pub fn new(file: &NetworkFile) -> Self {
        let blocks = |weights: &[i16]| {
            let parts = weights
                .chunks(file.width)
                .flat_map(|row| row.chunks(Block::UNITS));
            let padded = parts.map(|part| {
                let mut block = Block::zeroed();
                block.0[..part.len()].copy_from_slice(part);
                block
            });
            padded.collect::<Box<[Block]>>()
        };
        Self {
            blocks_per_row: file.width.div_ceil(Block::UNITS),
            king_buckets: file.king_buckets,
            inputs: file.king_buckets.inputs() as u16,
            hidden: Pages::from(&*blocks(&[&file.hidden[..], &vec![0; file.width]].concat())),
            output: blocks(&file.output),
            output_biases: file.output_biases[..].into(),
            win_model: file.win_model,
        }
    }

    #[inline(always)]
    fn row(&self, input: usize, blocks_per_row: usize) -> &[Block] {
        &self.hidden[input * blocks_per_row..(input + 1) * blocks_per_row]
    }

    /// The output layer for a position with this many pieces.
    #[inline(always)]
    fn output(&self, pieces: u32, blocks_per_row: usize) -> Output<'_> {
        let bucket = format::bucket(pieces, self.output_biases.len());
        let rows = &self.output[2 * bucket * blocks_per_row..][..2 * blocks_per_row];
        Output {
            rows: groups(rows),
            bias: self.output_biases[bucket],
        }
    }
}

struct Output<'a> {
    /// One for the side to move, and one for its opponent.
    rows: &'a [Group],
    bias: i16,
}

impl<'a> Output<'a> {
    /// By colour.
    #[inline(always)]
    fn weights(&self, side_to_move: Color) -> [&'a [Group]; 2] {
        let length = self.rows.len() / 2;
        let row = |side: Color| &self.rows[side.index() * length..][..length];
        [row(side_to_move), row(!side_to_move)]
    }

    /// The score for the side to move, from each side's activations times its weights.
    #[inline(always)]
    fn score(&self, [white, black]: [i32; 2]) -> i32 {
        let sum =
            i64::from(white) + i64::from(black) + i64::from(self.bias) * i64::from(HIDDEN_ONE);
        (sum * i64::from(SCORE_ONE) / (i64::from(HIDDEN_ONE).pow(2) * i64::from(OUTPUT_ONE))) as i32
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Network").finish_non_exhaustive()
    }
}
