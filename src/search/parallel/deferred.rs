//! What one thread keeps in order to divide moves with the others.

use bytemuck::Zeroable;

use crate::chess::Move;
use crate::eval::MAX_PLY;
use crate::search::params;

/// A move that has been put off, with its place in the order and how often it has been.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct DeferredMove {
    pub mv: Move,
    pub place: u16,
    pub delays: u8,
}

#[derive(Zeroable)]
pub struct Division {
    /// From this depth on, a node's moves are divided.
    pub(super) depth: i32,
    /// Whether other threads are probably on this line too.
    pub(super) is_line_shared: bool,
    /// By ply.
    pub(super) moves: [[DeferredMove; 64]; MAX_PLY],
}

impl Division {
    /// A claim sends a cache line from core to core, so the pieces are only as small as it takes
    /// to keep this many threads apart. Two play better if both search the best moves first.
    pub fn begin(&mut self, threads: usize) {
        self.is_line_shared = true;
        self.depth = if threads <= 2 {
            i32::MAX
        } else {
            (3 * params::sharing_depth_of_three() / threads as i32).max(params::sharing_depth())
        };
    }
}

/// How far one node has come with the moves that it has put off.
#[derive(Default)]
pub struct Deferred {
    pub(super) count: u8,
    pub(super) resumed: u8,
    /// How often the current move has been put off.
    pub(super) delays: u8,
}
