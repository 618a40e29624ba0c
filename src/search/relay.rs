//! The deepest iteration that any thread has finished. A thread that is still on that depth takes
//! the result and moves on, so each depth costs only as long as its luckiest search.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;

use super::Line;

pub struct Relay {
    /// The depth of `lines`, which the search reads without the lock.
    depth: AtomicU32,
    lines: Mutex<Vec<Line>>,
}

impl Relay {
    pub fn new(line_count: usize) -> Self {
        Self {
            depth: AtomicU32::new(0),
            lines: Mutex::new(Vec::with_capacity(line_count)),
        }
    }

    pub fn depth(&self) -> u32 {
        self.depth.load(Relaxed)
    }

    /// Takes in the lines of a finished iteration. The deepest stand, except that pruning can
    /// lose sight of a win, which stays proven.
    pub fn offer(&self, depth: u32, fresh: &[Line]) {
        let mut lines = self.lines.lock();
        let is_better = match (&lines[..], fresh) {
            ([old], [new]) if old.wins_sooner_than(new) => false,
            ([old], [new]) if new.wins_sooner_than(old) => true,
            _ => depth > self.depth(),
        };
        if is_better {
            lines.clear();
            lines.extend_from_slice(fresh);
        }
        self.depth.fetch_max(depth, Relaxed);
        lines[0].depth = self.depth();
    }

    /// Copies the standing result into `lines`, and returns its depth.
    pub fn collect(&self, lines: &mut Vec<Line>) -> u32 {
        let standing = self.lines.lock();
        lines.clone_from(&standing);
        self.depth()
    }
}
