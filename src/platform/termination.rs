//! Noticing a request to exit, so that the terminal can be restored first.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on, a signal that would end the process only makes [`is_requested`] true.
pub fn intercept() {
    #[cfg(unix)]
    {
        extern "C" fn note(_: libc::c_int) {
            IS_REQUESTED.store(true, Relaxed);
        }
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGQUIT] {
            // SAFETY: the handler only stores to an atomic, which is allowed in a signal handler.
            unsafe {
                libc::signal(
                    signal,
                    note as extern "C" fn(libc::c_int) as libc::sighandler_t,
                )
            };
        }
    }
}

pub fn is_requested() -> bool {
    IS_REQUESTED.load(Relaxed)
}
