//! Transparent huge pages.

use std::io;

use memmap2::{Advice, MmapMut};
use procfs_core::FromBufRead;
use procfs_core::process::MemoryMaps;

use super::allowance::spare_bytes;

const HUGE_PAGE: usize = 2 << 20;
const WORTH_CHECKING: usize = 64 << 20;

/// Zeroed memory that starts on a huge-page boundary, somewhere in a mapping a page too long.
pub struct Block {
    mapping: MmapMut,
    lead: usize,
    size: usize,
}

impl Block {
    pub fn new(bytes: usize) -> io::Result<Self> {
        let size = bytes
            .checked_next_multiple_of(HUGE_PAGE)
            .filter(|&size| size < WORTH_CHECKING || size as u64 <= spare_bytes())
            .ok_or(io::ErrorKind::OutOfMemory)?;
        let mapping = MmapMut::map_anon(size.saturating_add(HUGE_PAGE))?;
        let lead = mapping.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        // A kernel without huge pages refuses the advice, and small pages serve.
        let _ = mapping.advise_range(Advice::HugePage, lead, size);
        Ok(Self {
            mapping,
            lead,
            size,
        })
    }

    pub fn start(&mut self) -> *mut u8 {
        self.mapping[self.lead..].as_mut_ptr()
    }

    /// The advice makes the block an area of its own in the kernel's account of the process.
    pub fn has_huge_pages(&self) -> bool {
        let areas = std::fs::read("/proc/self/smaps").unwrap_or_default();
        let start = self.mapping.as_ptr().addr() + self.lead;
        huge_and_resident_bytes(&areas, start as u64)
            .is_some_and(|(huge, resident)| 2 * huge > resident.min(self.size as u64))
    }
}

/// What `/proc/self/smaps` says of the area that holds `address`.
fn huge_and_resident_bytes(areas: &[u8], address: u64) -> Option<(u64, u64)> {
    // The parser takes only UTF-8, which the name of a mapped file need not be.
    let areas = MemoryMaps::from_buf_read(String::from_utf8_lossy(areas).as_bytes()).ok()?;
    let mut areas = areas.into_iter();
    let area = areas.find(|area| (area.address.0..area.address.1).contains(&address))?;
    let figures = area.extension.map;
    Some((*figures.get("AnonHugePages")?, *figures.get("Rss")?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_figure_comes_from_the_area_that_holds_the_address() {
        let areas = b"1000-2000 r--s 00000000 08:01 7 /caf\xe9/KRvK.rtbw\n\
                      Rss: 4 kB\nAnonHugePages: 0 kB\n\
                      200000-600000 rw-p 00000000 00:00 0 \n\
                      Rss: 4096 kB\nAnonHugePages:   2048 kB\n";
        assert_eq!(
            [0x1fff, 0x2000, 0x20_0000].map(|it| super::huge_and_resident_bytes(areas, it)),
            [Some((0, 4096)), None, Some((2 << 20, 4 << 20))]
        );
    }
}
