use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// How many subtrees there are, and how many are done, for another thread to watch.
#[derive(Default)]
pub struct Progress {
    pub total: AtomicU64,
    pub done: AtomicU64,
    stopped: AtomicBool,
}

impl Progress {
    pub(super) fn begin(&self, total: u64) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    /// Makes the count end soon, with an error.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    #[inline(always)]
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }
}
