//! Pages of the system's own size.

use std::io;

use memmap2::MmapMut;

/// Zeroed memory that starts on a page boundary.
pub struct Block(MmapMut);

impl Block {
    pub fn new(bytes: usize) -> io::Result<Self> {
        MmapMut::map_anon(bytes).map(Self)
    }

    pub fn start(&mut self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    pub fn has_huge_pages(&self) -> bool {
        false
    }
}
