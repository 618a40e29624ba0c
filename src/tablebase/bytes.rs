//! Checked reading of a table's file.

use std::io;
use std::ops::Range;

use itertools::Either;
use memmap2::Mmap;
use thiserror::Error;

use super::material::Material;

pub const CHECKSUM_BYTES: usize = 16;
/// The smallest piece in which disks and downloads write a file.
const SECTOR: usize = 512;

/// A file that is mapped, or one that is built in.
pub type Contents = Either<Mmap, &'static [u8]>;

/// Why a file is left out.
#[derive(Debug, Error)]
pub enum Fault {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("not a Syzygy table of that kind")]
    Foreign,
    #[error("holds another ending's table")]
    OtherSize,
    #[error("holds the table of {0}")]
    Renamed(Material),
    #[error("truncated")]
    Truncated,
    #[error("unfinished: part of it is zeros")]
    Unfinished,
    #[error("its header is damaged")]
    Header,
    #[error("damaged: its checksum is wrong")]
    Checksum,
}

/// The `N` bytes from `start` on.
pub fn array_at<const N: usize>(file: &[u8], start: usize) -> Option<[u8; N]> {
    file.get(start..)?.first_chunk().copied()
}

/// Whether `offset` lies in a sector of zeros, which a download has yet to fill. Compressed data
/// never looks like that. One byte settles nearly every call.
pub fn is_in_hole(file: &[u8], offset: usize) -> bool {
    let is_blank = |sector: &[u8]| sector.iter().all(|&byte| byte == 0);
    file.get(offset) == Some(&0)
        && file
            .chunks(SECTOR)
            .nth(offset / SECTOR)
            .is_some_and(is_blank)
}

/// Walks through a file's sections, none of which may reach past its end.
pub struct Cursor<'a> {
    file: &'a [u8],
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { file, offset: 0 }
    }

    /// Passes over a section without touching it.
    pub fn skip(&mut self, length: u64) -> Result<Range<usize>, Fault> {
        if length > (self.file.len() - self.offset) as u64 {
            return Err(Fault::Truncated);
        }
        let start = self.offset;
        self.offset += length as usize;
        Ok(start..self.offset)
    }

    pub fn align(&mut self, boundary: usize) -> Result<(), Fault> {
        let padding = self.offset.next_multiple_of(boundary) - self.offset;
        self.skip(padding as u64).map(drop)
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Fault> {
        let section = self.skip(length as u64)?;
        let mut samples = section
            .clone()
            .step_by(SECTOR)
            .chain(section.clone().last());
        if samples.any(|offset| is_in_hole(self.file, offset)) {
            return Err(Fault::Unfinished);
        }
        Ok(&self.file[section])
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        array_at(self.take(N)?, 0).ok_or(Fault::Truncated)
    }

    pub fn offset(&self) -> usize {
        self.offset
    }
}
