//! The efficiently updated neural network, embedded at build time.

mod accumulator;
mod checksum;
#[cfg_attr(
    not(feature = "internal"),
    allow(dead_code, reason = "the trainer and the build script use the rest")
)]
pub mod format;

pub use accumulator::Accumulators;
#[cfg(feature = "internal")]
pub use checksum::checksum;

use bytemuck::{Pod, Zeroable};

use crate::chess::{Change, Color, Square};
use crate::platform::Cpu;
use format::{HEADER_BYTES, HIDDEN_ONE, INPUTS, OUTPUT_ONE, SCORE_ONE};

include!(concat!(env!("OUT_DIR"), "/shape.rs"));

/// The file that was embedded.
pub const FILE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/embedded.nnue"));

const _: () = assert!(
    cfg!(target_endian = "little"),
    "the weights are used as they are stored"
);

/// One value for each hidden unit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Row([i16; WIDTH]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Weights {
    inputs: [Row; INPUTS],
    biases: Row,
    outputs: [[Row; 2]; BUCKETS],
}

static WEIGHTS: Weights = bytemuck::must_cast(*section::<{ size_of::<Weights>() }>(0));
static OUTPUT_BIASES: [i16; BUCKETS] =
    bytemuck::must_cast(*section::<{ 2 * BUCKETS }>(size_of::<Weights>()));

const fn section<const BYTES: usize>(offset: usize) -> &'static [u8; BYTES] {
    FILE.split_at(HEADER_BYTES + offset)
        .1
        .first_chunk()
        .expect("the build script checked the length")
}

/// How one side sees the board: its own pieces as White's, and its king on files a to d.
#[derive(Clone, Copy, PartialEq, Eq, Zeroable)]
pub struct View(usize);

impl View {
    #[inline(always)]
    pub fn new(side: Color, king: Square) -> Self {
        let mirror = if king.file() < 4 { 0 } else { 7 };
        Self((side.index() * (64 | 56)) | mirror)
    }

    /// The input that a piece on a square switches on.
    #[inline(always)]
    pub fn input(self, (piece, square): Change) -> usize {
        (piece.index() * 64 + square.index()) ^ self.0
    }

    #[inline(always)]
    fn weights(self, change: Change) -> &'static Row {
        &WEIGHTS.inputs[self.input(change)]
    }
}

/// The score for the side whose hidden layer is `ours`.
#[inline(always)]
fn output(cpu: impl Cpu, ours: &Row, theirs: &Row, pieces: u32) -> i32 {
    let bucket = format::bucket(pieces, BUCKETS);
    let [for_ours, for_theirs] = &WEIGHTS.outputs[bucket];
    let sum = i64::from(cpu.squared_dot(&ours.0, &for_ours.0, HIDDEN_ONE))
        + i64::from(cpu.squared_dot(&theirs.0, &for_theirs.0, HIDDEN_ONE))
        + i64::from(OUTPUT_BIASES[bucket]) * i64::from(HIDDEN_ONE);
    (sum * i64::from(SCORE_ONE) / (i64::from(HIDDEN_ONE).pow(2) * i64::from(OUTPUT_ONE))) as i32
}
