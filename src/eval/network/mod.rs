//! The efficiently updated neural network.

mod accumulator;
mod checksum;
pub mod features;
#[cfg_attr(
    not(feature = "internal"),
    allow(dead_code, reason = "the trainer uses the rest")
)]
pub mod format;
mod head;

pub use accumulator::Accumulators;
pub use checksum::checksum;

use std::fmt;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use once_cell::sync::Lazy;

use crate::platform::Pages;
use format::{KingBuckets, NetworkFile, Precision};
use head::Head;

/// The file that was embedded at build time.
pub const FILE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/embedded.nnue"));

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// As many hidden units as are worked on in registers at once.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block([i16; Block::UNITS]);

impl Block {
    const UNITS: usize = 128;
    const GROUPS: usize = size_of::<Self>() / size_of::<Group>();
}

/// The units of one cache line.
pub type Group = [i16; 32];

#[inline(always)]
fn groups(row: &[Block]) -> &[Group] {
    bytemuck::must_cast_slice(row)
}

/// A hidden weight as it lies in memory.
trait Weight: Pod + Into<i16> {
    const PRECISION: Precision;
}

impl Weight for i8 {
    const PRECISION: Precision = Precision::Bytes;
}

impl Weight for i16 {
    const PRECISION: Precision = Precision::Words;
}

/// A network's precision, and how many blocks its rows have.
type Layout = (Precision, usize);

const fn layout(precision: Precision, width: usize) -> Layout {
    (precision, width.div_ceil(Block::UNITS))
}

/// Copies `count` rows of `weights` to the starts of as many `rows`.
fn pad(weights: &[u8], count: usize, rows: &mut [u8]) {
    let rows = rows.chunks_mut(rows.len() / count);
    for (row, weights) in rows.zip(weights.chunks(weights.len() / count)) {
        row[..weights.len()].copy_from_slice(weights);
    }
}

/// A network of any shape, laid out for speed. A row is one weight for each hidden unit, padded
/// with zeroes to whole blocks.
#[derive(Clone)]
pub struct Network {
    layout: Layout,
    king_buckets: KingBuckets,
    inputs: usize,
    /// A row for each input, and one of biases.
    hidden: Pages<Group>,
    head: Head,
    pub win_model: [i32; 4],
}

impl Network {
    /// The build script has checked and unpacked it.
    pub fn embedded() -> Arc<Self> {
        static EMBEDDED: Lazy<Arc<Network>> = Lazy::new(|| {
            let hidden = include_bytes!(concat!(env!("OUT_DIR"), "/embedded.hidden"));
            Arc::new(Network::from_parts(hidden, &embedded_rest()))
        });
        EMBEDDED.clone()
    }

    #[cfg(feature = "internal")]
    pub fn open(path: &std::path::Path) -> Result<Arc<Self>, format::FormatError> {
        Ok(Arc::new(Self::new(&NetworkFile::read(path)?)))
    }

    pub fn new(file: &NetworkFile) -> Self {
        Self::from_parts(&file.hidden_in_memory(i16::to_ne_bytes), file)
    }

    fn from_parts(weights: &[u8], file: &NetworkFile) -> Self {
        let (layout, inputs) = (
            layout(file.precision, file.width),
            file.king_buckets.inputs(),
        );
        let bytes = weights.len() / file.width * layout.1 * Block::UNITS;
        let mut hidden = Pages::small(bytes / size_of::<Group>());
        pad(
            weights,
            inputs + 1,
            bytemuck::must_cast_slice_mut(&mut hidden),
        );
        Self {
            layout,
            king_buckets: file.king_buckets,
            inputs,
            hidden,
            head: Head::new(file, layout.1),
            win_model: file.win_model,
        }
    }

    #[inline(always)]
    fn row<W: Weight>(&self, input: usize, blocks: usize) -> &[[W; 32]] {
        let (weights, length) = (
            bytemuck::must_cast_slice::<_, W>(&self.hidden),
            blocks * Block::GROUPS,
        );
        &weights.as_chunks().0[input * length..][..length]
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Network").finish_non_exhaustive()
    }
}
