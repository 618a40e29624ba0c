//! The progress bar of a long count.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crossbeam::channel::{RecvTimeoutError, bounded};

use crate::front::cli::shared::progress_bar;
use crate::perft::Progress;

/// How long a count runs before its progress is shown, and between updates.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

/// Runs `count`, with a progress bar if it takes long and a terminal is there to show it.
pub fn watched<T>(count: impl FnOnce(&Progress) -> T) -> T {
    let (progress, bar) = (Progress::default(), progress_bar(Some(1)));
    if bar.is_hidden() {
        return count(&progress);
    }
    let (still_counting, finished) = bounded::<()>(0);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while finished.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                bar.update(|state| {
                    state.set_len(progress.total.load(Relaxed));
                    state.set_pos(progress.done.load(Relaxed));
                });
            }
            bar.finish_and_clear();
        });
        let result = count(&progress);
        drop(still_counting);
        result
    })
}
