//! Noticing a request to exit, so that the terminal can be restored first.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use once_cell::sync::OnceCell;
use signal_hook::consts::TERM_SIGNALS;
use signal_hook::flag;

#[cfg(unix)]
const HANG_UP: &[i32] = &[signal_hook::consts::SIGHUP];
#[cfg(not(unix))]
const HANG_UP: &[i32] = &[];

#[derive(Default)]
struct Flags {
    is_requested: Arc<AtomicBool>,
    is_fatal: Arc<AtomicBool>,
}

/// While this lives, a signal that would end the process is only noted.
pub struct Interception(&'static Flags);

impl Interception {
    pub fn begin() -> io::Result<Self> {
        // A handler cannot be taken out again, so it is told when to act as the default would.
        static FLAGS: OnceCell<Flags> = OnceCell::new();
        let flags = FLAGS.get_or_try_init(|| {
            let flags = Flags::default();
            for &signal in TERM_SIGNALS.iter().chain(HANG_UP) {
                flag::register_conditional_default(signal, flags.is_fatal.clone())?;
                flag::register(signal, flags.is_requested.clone())?;
            }
            io::Result::Ok(flags)
        })?;
        flags.is_requested.store(false, SeqCst);
        flags.is_fatal.store(false, SeqCst);
        Ok(Self(flags))
    }

    pub fn is_exit_requested(&self) -> bool {
        self.0.is_requested.load(SeqCst)
    }
}

impl Drop for Interception {
    fn drop(&mut self) {
        self.0.is_fatal.store(true, SeqCst);
    }
}
