//! Large zeroed allocations that can fail, on huge pages where the system offers them.

use std::alloc::Layout;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::Zeroable;

/// The system would not give the memory.
#[derive(Debug, thiserror::Error)]
#[error("the system refuses {} MB of memory", .bytes.div_ceil(1 << 20))]
pub struct OutOfMemory {
    bytes: u128,
}

/// An owned slice that starts as zeroes. Its elements are never dropped.
pub struct Pages<T> {
    start: NonNull<T>,
    len: usize,
    layout: Layout,
}

// SAFETY: `Pages` owns its elements, as a `Box` would.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: a shared `Pages` gives out only shared references.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T: Zeroable> Pages<T> {
    pub fn zeroed(len: usize) -> Result<Self, OutOfMemory> {
        let refused = || OutOfMemory {
            bytes: len as u128 * size_of::<T>() as u128,
        };
        let layout = Layout::array::<T>(len)
            .ok()
            .filter(|layout| layout.size() > 0);
        let layout = layout.ok_or_else(refused)?;
        let start = system::allocate(layout).ok_or_else(refused)?.cast();
        Ok(Self { start, len, layout })
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `start` is aligned and holds `len` elements, for which zeroes are valid.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the borrow of `self` is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T> Drop for Pages<T> {
    fn drop(&mut self) {
        // SAFETY: this is the pointer and the layout of the allocation, released once.
        unsafe { system::release(self.start.cast(), self.layout) }
    }
}

/// Starts loading `item` into the cache.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    let _address: *const T = item;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch is only a hint.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch is only a hint.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::alloc::Layout;
    use std::fs::read_to_string;
    use std::ptr::{NonNull, null_mut};

    const HUGE_PAGE: usize = 2 << 20;
    const WORTH_CHECKING: usize = 64 << 20;

    pub fn allocate(layout: Layout) -> Option<NonNull<u8>> {
        let size = layout.size().checked_next_multiple_of(HUGE_PAGE)?;
        if layout.align() > HUGE_PAGE || size >= WORTH_CHECKING && size as u64 > spare_bytes() {
            return None;
        }
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the mapping is new and ours. It is a huge page too long, and only that surplus
        // is unmapped, which leaves `size` bytes on a huge-page boundary.
        unsafe {
            let mapped = libc::mmap(
                null_mut(),
                size.checked_add(HUGE_PAGE)?,
                access,
                kind,
                -1,
                0,
            );
            if mapped == libc::MAP_FAILED {
                return None;
            }
            let lead = mapped.addr().next_multiple_of(HUGE_PAGE) - mapped.addr();
            let start = mapped.byte_add(lead);
            if lead > 0 {
                libc::munmap(mapped, lead);
            }
            libc::munmap(start.byte_add(size), HUGE_PAGE - lead);
            libc::madvise(start, size, libc::MADV_HUGEPAGE);
            NonNull::new(start.cast())
        }
    }

    pub unsafe fn release(start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller passes a mapping made by `allocate`, which has this length.
        unsafe {
            libc::munmap(
                start.as_ptr().cast(),
                layout.size().next_multiple_of(HUGE_PAGE),
            )
        };
    }

    /// Linux promises more memory than it has, and kills the process that then uses it.
    fn spare_bytes() -> u64 {
        let number_in = |path: &str, label: &str| -> Option<u64> {
            let text = read_to_string(path).ok()?;
            text.split_once(label)?
                .1
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        };
        let machine = number_in("/proc/meminfo", "MemAvailable:").map(|kilobytes| kilobytes << 10);
        let container = number_in("/sys/fs/cgroup/memory.max", "");
        machine
            .into_iter()
            .chain(container)
            .min()
            .unwrap_or(u64::MAX)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::alloc::{Layout, alloc_zeroed, dealloc};
    use std::ptr::NonNull;

    pub fn allocate(layout: Layout) -> Option<NonNull<u8>> {
        // SAFETY: `Pages::zeroed` never asks for zero bytes.
        NonNull::new(unsafe { alloc_zeroed(layout) })
    }

    pub unsafe fn release(start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller passes a block made by `allocate` with this layout.
        unsafe { dealloc(start.as_ptr(), layout) }
    }
}
