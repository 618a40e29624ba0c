//! How a list of values is compressed.
//!
//! Common pairs of neighbours were replaced by new symbols, again and again, so a symbol stands for
//! a run of values. The symbols have a canonical Huffman code, and are packed in blocks of one size.
//! A sparse index leads to a block near the wanted value, and the blocks' lengths lead on from there.

use std::ops::Range;

use super::bytes::{Cursor, Fault, array_at, is_in_hole};

/// Stands in a symbol's second half if its first is a value.
const LEAF: usize = 0xfff;
const LONGEST_RUN: u16 = 256;
const LONGEST_CODE: u8 = 56;
const INDEX_ENTRY_BYTES: usize = 6;

/// The codes of one length.
struct CodeLength {
    bits: u8,
    /// The least of them, at the top of the word. Longer codes are less.
    least: u64,
    first_symbol: u16,
}

/// Offsets are from the start of the file.
#[derive(Default)]
pub struct Compressed {
    /// Shortest first.
    code: Box<[CodeLength]>,
    /// Where each symbol's two halves are listed, in twelve bits each.
    symbols: usize,
    /// How many values each symbol stands for.
    runs: Box<[u16]>,
    /// The index has an entry for the middle of every `1 << span_bits` values.
    span_bits: u8,
    index: usize,
    /// The index may point this many entries past the last block's length.
    spare_lengths: u8,
    lengths: Range<usize>,
    block_bits: u8,
    block_count: u32,
    blocks: usize,
}

impl Compressed {
    pub fn read_header(cursor: &mut Cursor) -> Result<Self, Fault> {
        let [block_bits, span_bits, spare_lengths] = cursor.array()?;
        let block_count = u32::from_le_bytes(cursor.array()?);
        if block_bits > 24 || !(1..48).contains(&span_bits) || block_count == 0 {
            return Err(Fault::Header);
        }
        let code = read_code(cursor)?;
        let count = usize::from(u16::from_le_bytes(cursor.array()?));
        let symbols = cursor.offset();
        let pairs = cursor.take(3 * count + count % 2)?;
        let mut runs = vec![0; count].into_boxed_slice();
        for symbol in 0..count {
            measure_run(pairs, &mut runs, symbol, LONGEST_RUN).ok_or(Fault::Header)?;
        }
        Ok(Self {
            code,
            symbols,
            runs,
            span_bits,
            spare_lengths,
            block_bits,
            block_count,
            ..Self::default()
        })
    }

    /// Finds all the indexes, then all the lengths, then all the blocks, of some lists that each
    /// have so many values.
    pub fn locate(cursor: &mut Cursor, mut lists: Vec<(&mut Self, u64)>) -> Result<(), Fault> {
        for (list, values) in &mut lists {
            let entries = values.div_ceil(1 << list.span_bits);
            list.index = cursor.skip(entries * INDEX_ENTRY_BYTES as u64)?.start;
        }
        for (list, _) in &mut lists {
            let entries = u64::from(list.block_count) + u64::from(list.spare_lengths);
            list.lengths = cursor.skip(2 * entries)?;
        }
        for (list, _) in lists {
            cursor.align(64)?;
            let bytes = u64::from(list.block_count) << list.block_bits;
            list.blocks = cursor.skip(bytes)?.start;
        }
        Ok(())
    }

    /// None if the way to it is damaged.
    pub fn value(&self, file: &[u8], index: u64) -> Option<usize> {
        let (block, place) = self.find_block(file, index)?;
        let (mut symbol, mut place) = self.find_symbol(file, block, place)?;
        loop {
            let (first, second) = halves(&file[self.symbols..], symbol)?;
            if second == LEAF {
                return Some(first);
            }
            (symbol, place) = match place.checked_sub(u32::from(*self.runs.get(first)?)) {
                Some(rest) => (second, rest),
                None => (first, place),
            };
        }
    }

    /// The block that holds the value, and how many come before it there.
    fn find_block(&self, file: &[u8], index: u64) -> Option<(usize, u32)> {
        let entry = self.index + (index >> self.span_bits) as usize * INDEX_ENTRY_BYTES;
        if is_in_hole(file, entry) || is_in_hole(file, entry + INDEX_ENTRY_BYTES - 1) {
            return None;
        }
        let mut block = u32::from_le_bytes(array_at(file, entry)?) as usize;
        let span = 1 << self.span_bits;
        let past_middle = (index & (span - 1)) as i64 - (span / 2) as i64;
        let mut place = i64::from(u16::from_le_bytes(array_at(file, entry + 4)?)) + past_middle;
        let (lengths, _) = file[self.lengths.clone()].as_chunks();
        let length_of = |block: usize| {
            let length = i64::from(u16::from_le_bytes(*lengths.get(block)?)) + 1;
            (length > 1 || !is_in_hole(file, self.lengths.start + 2 * block)).then_some(length)
        };
        while place < 0 {
            block = block.checked_sub(1)?;
            place += length_of(block)?;
        }
        while place >= length_of(block)? {
            place -= length_of(block)?;
            block += 1;
        }
        (block < self.block_count as usize).then_some((block, place as u32))
    }

    /// The symbol whose run holds the block's value at `place`, and how many come before it there.
    fn find_symbol(&self, file: &[u8], block: usize, mut place: u32) -> Option<(usize, u32)> {
        let start = self.blocks + (block << self.block_bits);
        let mut bit = 0;
        while bit < 8 << self.block_bits {
            let window = u64::from_be_bytes(array_at(file, start + bit / 8)?) << (bit % 8);
            let length = self.code.iter().find(|length| window >= length.least)?;
            let rank = (window - length.least) >> (64 - length.bits);
            let symbol = usize::from(length.first_symbol) + rank as usize;
            let run = u32::from(*self.runs.get(symbol)?);
            bit += usize::from(length.bits);
            if place < run {
                let is_sound = !is_in_hole(file, start) && !is_in_hole(file, start + (bit - 1) / 8);
                return is_sound.then_some((symbol, place));
            }
            place -= run;
        }
        None
    }
}

/// The file gives the first symbol with each length of code, and the longest codes' come first.
fn read_code(cursor: &mut Cursor) -> Result<Box<[CodeLength]>, Fault> {
    let [longest, shortest] = cursor.array()?;
    if !(1..=longest).contains(&shortest) || longest > LONGEST_CODE {
        return Err(Fault::Header);
    }
    let (firsts, _) = cursor
        .take(2 * usize::from(longest - shortest + 1))?
        .as_chunks();
    let mut code: Vec<CodeLength> = Vec::with_capacity(firsts.len());
    let mut least = 0;
    for (bits, &first) in (shortest..=longest).zip(firsts).rev() {
        let first_symbol = u16::from_le_bytes(first);
        if let Some(longer) = code.last() {
            let count = first_symbol.checked_sub(longer.first_symbol);
            least = (least + u64::from(count.ok_or(Fault::Header)?)) / 2;
        }
        code.push(CodeLength {
            bits,
            least: least << (64 - bits),
            first_symbol,
        });
    }
    Ok(code.into_iter().rev().collect())
}

fn halves(pairs: &[u8], symbol: usize) -> Option<(usize, usize)> {
    let [low, middle, high] = array_at(pairs, 3 * symbol)?;
    let both = u32::from_le_bytes([low, middle, high, 0]) as usize;
    Some((both & 0xfff, both >> 12))
}

/// None if the symbol holds itself, or too much. So every walk down the pairs comes to a value.
fn measure_run(pairs: &[u8], runs: &mut [u16], symbol: usize, depth: u16) -> Option<u16> {
    if *runs.get(symbol)? == 0 {
        runs[symbol] = match halves(pairs, symbol)? {
            (_, LEAF) => 1,
            (first, second) => {
                let depth = depth.checked_sub(1)?;
                measure_run(pairs, runs, first, depth)? + measure_run(pairs, runs, second, depth)?
            }
        };
    }
    Some(runs[symbol]).filter(|&run| run <= LONGEST_RUN)
}
