//! Everything that depends on the processor or the operating system.
#![allow(unsafe_code)]

mod cpu;
mod lockless;
mod memory;
mod random;
pub mod termination;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use cpu::{Baseline, CodePath, Cpu, Entry};
#[cfg(not(feature = "internal"))]
pub(crate) use cpu::{dispatch, enter};
#[cfg(feature = "internal")]
pub use cpu::{dispatch, enter};
pub use lockless::Buckets;
pub use memory::{OutOfMemory, Pages, prefetch};
pub use random::Random;

use std::io;
use std::num::NonZero;

/// How many threads the machine runs at once.
pub fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Whether a write failed because nothing reads the pipe any more.
pub fn is_closed_pipe(cause: &io::Error) -> bool {
    /// `ERROR_PIPE_NOT_CONNECTED`, to which Rust gives no kind.
    const NOT_CONNECTED: i32 = 233;
    cause.kind() == io::ErrorKind::BrokenPipe
        || cfg!(windows) && cause.raw_os_error() == Some(NOT_CONNECTED)
}
