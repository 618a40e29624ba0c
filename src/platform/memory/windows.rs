//! Large pages, for an account that has the right to "Lock pages in memory".

use std::io;
use std::ptr::{NonNull, null, null_mut};

use memmap2::MmapMut;
use once_cell::sync::Lazy;
use windows_sys::Win32::Foundation::{CloseHandle, ERROR_SUCCESS, GetLastError};
use windows_sys::Win32::Security::{
    AdjustTokenPrivileges, LookupPrivilegeValueW, SE_LOCK_MEMORY_NAME, SE_PRIVILEGE_ENABLED,
    TOKEN_ADJUST_PRIVILEGES, TOKEN_PRIVILEGES,
};
use windows_sys::Win32::System::Memory::{
    GetLargePageMinimum, MEM_COMMIT, MEM_LARGE_PAGES, MEM_RELEASE, MEM_RESERVE, PAGE_READWRITE,
    VirtualAlloc, VirtualFree,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

/// Zeroed memory that starts on a page boundary.
pub enum Block {
    Large(LargePages),
    Small(MmapMut),
}

impl Block {
    pub fn new(bytes: usize) -> io::Result<Self> {
        match LargePages::new(bytes) {
            Some(pages) => Ok(Self::Large(pages)),
            None => MmapMut::map_anon(bytes).map(Self::Small),
        }
    }

    pub fn start(&mut self) -> *mut u8 {
        match self {
            Self::Large(pages) => pages.0.as_ptr(),
            Self::Small(mapping) => mapping.as_mut_ptr(),
        }
    }

    pub fn has_huge_pages(&self) -> bool {
        matches!(self, Self::Large(_))
    }
}

pub struct LargePages(NonNull<u8>);

impl LargePages {
    /// None without the right, or if memory is too fragmented.
    fn new(bytes: usize) -> Option<Self> {
        static MAY_LOCK_PAGES: Lazy<bool> = Lazy::new(enable_locking);
        // SAFETY: it takes no arguments. It gives zero where there are no large pages.
        let size = bytes.checked_next_multiple_of(unsafe { GetLargePageMinimum() })?;
        let kind = MAY_LOCK_PAGES.then_some(MEM_RESERVE | MEM_COMMIT | MEM_LARGE_PAGES)?;
        // SAFETY: with no address given, this makes a new region and touches no other.
        let start = unsafe { VirtualAlloc(null(), size, kind, PAGE_READWRITE) };
        NonNull::new(start.cast()).map(Self)
    }
}

impl Drop for LargePages {
    fn drop(&mut self) {
        // SAFETY: this is the start of a region from `VirtualAlloc`, released once.
        unsafe { VirtualFree(self.0.as_ptr().cast(), 0, MEM_RELEASE) };
    }
}

/// A process must turn on a right that its account holds.
fn enable_locking() -> bool {
    let (mut token, mut wanted) = (null_mut(), TOKEN_PRIVILEGES::default());
    (wanted.PrivilegeCount, wanted.Privileges[0].Attributes) = (1, SE_PRIVILEGE_ENABLED);
    // SAFETY: each pointer is to a live local of the type asked for, or is a null that the call
    // allows. The token is closed once, and only if it was opened.
    unsafe {
        if LookupPrivilegeValueW(null(), SE_LOCK_MEMORY_NAME, &mut wanted.Privileges[0].Luid) == 0
            || OpenProcessToken(GetCurrentProcess(), TOKEN_ADJUST_PRIVILEGES, &mut token) == 0
        {
            return false;
        }
        // The call succeeds even if the account lacks the right. Only the last error tells.
        let is_enabled = AdjustTokenPrivileges(token, 0, &wanted, 0, null_mut(), null_mut()) != 0
            && GetLastError() == ERROR_SUCCESS;
        CloseHandle(token);
        is_enabled
    }
}
