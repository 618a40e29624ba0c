//! Everything that depends on the processor or the operating system.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[macro_use]
mod code_path;
#[macro_use]
mod cpu;
mod files;
mod lanes;
mod lockless;
mod memory;
#[cfg(target_arch = "aarch64")]
mod neon;
pub mod numa;
mod pool;
mod random;
#[cfg(feature = "cli")]
pub mod termination;

pub use code_path::CodePath;
pub use cpu::{Baseline, Cpu, Entry, Summands};
pub use files::{map_file, open_ordinary, read_up_to, replacement_for};
pub use lanes::{Lanes, MAX_LANES};
pub use lockless::Buckets;
pub use memory::{OutOfMemory, Pages, prefetch};
pub use pool::JoinedPool;
pub use random::Random;
#[cfg(not(feature = "internal"))]
pub(crate) use {dispatch_on_code_path as dispatch, enter_code_path as enter};
#[cfg(feature = "internal")]
pub use {dispatch_on_code_path as dispatch, enter_code_path as enter};

use std::io;
use std::num::NonZero;

/// How many threads the machine runs at once.
pub fn core_count() -> usize {
    if cfg!(windows) {
        // There, the standard library counts only one group of at most 64 processors.
        numa::Topology::detect().processor_count().max(1)
    } else {
        std::thread::available_parallelism().map_or(1, NonZero::get)
    }
}

/// The processor's name, as its maker gives it.
#[cfg(target_arch = "x86_64")]
pub fn processor_name() -> String {
    let leaves = [2, 3, 4].map(|leaf| std::arch::x86_64::__cpuid(0x8000_0000 + leaf));
    let words = leaves.map(|leaf| [leaf.eax, leaf.ebx, leaf.ecx, leaf.edx]);
    let name = String::from_utf8_lossy(bytemuck::bytes_of(&words));
    name.trim_matches([' ', '\0']).into()
}

/// The processor's name, as the system gives it.
#[cfg(not(target_arch = "x86_64"))]
pub fn processor_name() -> String {
    let wanted = sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing());
    let system = sysinfo::System::new_with_specifics(wanted).ok();
    let name = system.and_then(|system| Some(system.cpus().first()?.brand().to_owned()));
    name.filter(|name| !name.is_empty())
        .unwrap_or(std::env::consts::ARCH.into())
}

/// Whether a write failed because nothing reads the pipe any more.
pub fn is_closed_pipe(cause: &io::Error) -> bool {
    /// `ERROR_PIPE_NOT_CONNECTED`, to which Rust gives no kind.
    const NOT_CONNECTED: i32 = 233;
    cause.kind() == io::ErrorKind::BrokenPipe
        || cfg!(windows) && cause.raw_os_error() == Some(NOT_CONNECTED)
}
