//! Large zeroed allocations that can fail, on huge pages where the system offers them.

#[cfg(target_os = "linux")]
mod allowance;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "other.rs")]
mod system;

use std::alloc::{Layout, handle_alloc_error};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::Zeroable;

use system::Block;

const SMALLEST_PAGE: usize = 4096;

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
    block: Block,
}

// SAFETY: `Pages` owns its elements, as a `Box` would.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: a shared `Pages` gives out only shared references.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T: Zeroable> Pages<T> {
    pub fn zeroed(len: usize) -> Result<Self, OutOfMemory> {
        const { assert!(align_of::<T>() <= SMALLEST_PAGE) };
        let refused = || OutOfMemory {
            bytes: len as u128 * size_of::<T>() as u128,
        };
        let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes > 0);
        let mut block = Block::new(bytes.ok_or_else(refused)?).map_err(|_| refused())?;
        let start = NonNull::new(block.start().cast()).ok_or_else(refused)?;
        Ok(Self { start, len, block })
    }

    /// For small tables. Like a `Box`, it ends the program if the system refuses.
    pub fn small(len: usize) -> Self {
        let layout = Layout::array::<T>(len).unwrap_or(Layout::new::<T>());
        Self::zeroed(len).unwrap_or_else(|_| handle_alloc_error(layout))
    }
}

impl<T: Zeroable + Copy> Clone for Pages<T> {
    fn clone(&self) -> Self {
        let mut pages = Self::small(self.len);
        pages.copy_from_slice(self);
        pages
    }
}

impl<T> Pages<T> {
    /// Whether most of what has been written so far lies on huge pages. This asks the system.
    pub fn has_huge_pages(&self) -> bool {
        self.block.has_huge_pages()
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
