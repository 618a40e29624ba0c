//! `perft --checkpoint`: a log of finished subtrees. `docs/formats.md` describes it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::chess::Move;
use crate::eval::network::checksum;
use crate::perft::{Journal, Statistics};
use crate::platform::read_up_to;

const MAGIC: &[u8; 8] = b"CAVPERFT";
const VERSION: u32 = 2;
/// How many statistics version 1 keeps. It has no discovered or double checks, which come last.
const FIRST_STATISTICS: usize = 7;
/// A record's length, the same with its bits turned over, and its checksum.
const FRAME_BYTES: usize = 8;
/// A killed process loses nothing that it has written. A power cut loses this much.
const SYNC_INTERVAL: Duration = Duration::from_secs(20);

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not an ordinary file")]
    Special,
    #[error("another count is writing to it")]
    Busy,
    #[error("not a perft checkpoint")]
    Foreign,
    #[error("format version {0}, but this program reads up to {VERSION}")]
    Version(u32),
    #[error("it belongs to another count: {0}")]
    OtherCount(String),
    #[error("damaged at byte {0}")]
    Damaged(usize),
}

type Subtrees = HashMap<Vec<u8>, Vec<u128>>;

pub struct Checkpoint {
    /// A file stays in the version that it was begun in.
    pub version: u32,
    earlier: Subtrees,
    /// The file, and when it last reached the disk.
    log: Mutex<(File, Instant)>,
}

impl Checkpoint {
    /// Opens or creates the log of the count that `identity` describes. A half-written last record
    /// is cut off. A file with any other problem is left as it is.
    pub fn open(path: &Path, identity: &str) -> Result<Self, Problem> {
        if path.metadata().is_ok_and(|facts| !facts.is_file()) {
            return Err(Problem::Special);
        }
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        // Some network file systems have no locks.
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Problem::Busy);
        }
        let (version, earlier, whole) = read(BufReader::new(&file), identity)?;
        file.set_len(whole as u64)?;
        io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
        if whole == 0 {
            file.write_all(&header(version, identity))?;
        }
        Ok(Self {
            version,
            earlier,
            log: Mutex::new((file, Instant::now())),
        })
    }

    /// The nodes that earlier runs counted.
    pub fn earlier_nodes(&self) -> u128 {
        self.earlier
            .values()
            .fold(0, |sum, counts| sum.saturating_add(counts[0]))
    }
}

impl Journal for Checkpoint {
    fn recall(&self, line: &[Move]) -> Option<&[u128]> {
        self.earlier.get(&line_bytes(line)).map(Vec::as_slice)
    }

    fn record(&self, line: &[Move], counts: &[u128]) -> io::Result<()> {
        let counts = match counts.get(..FIRST_STATISTICS) {
            Some(first) if self.version == 1 => first,
            _ => counts,
        };
        let (file, synced) = &mut *self.log.lock();
        file.write_all(&subtree_record(line, counts))?;
        if synced.elapsed() >= SYNC_INTERVAL {
            *synced = Instant::now();
            file.sync_data()?;
        }
        Ok(())
    }
}

fn line_bytes(line: &[Move]) -> Vec<u8> {
    let moves = line.iter().flat_map(|mv| mv.short().0.to_le_bytes());
    [line.len() as u8].into_iter().chain(moves).collect()
}

fn subtree_record(line: &[Move], counts: &[u128]) -> Vec<u8> {
    let mut body = line_bytes(line);
    body.extend(counts.iter().flat_map(|count| count.to_le_bytes()));
    framed(&body)
}

fn framed(body: &[u8]) -> Vec<u8> {
    let lengths = [body.len() as u16, !(body.len() as u16)].map(u16::to_le_bytes);
    [
        lengths.as_flattened(),
        &(checksum(body) as u32).to_le_bytes(),
        body,
    ]
    .concat()
}

fn header(version: u32, identity: &str) -> Vec<u8> {
    [
        MAGIC,
        &version.to_le_bytes()[..],
        &framed(identity.as_bytes()),
    ]
    .concat()
}

/// The version, the subtrees, and how many bytes are whole.
fn read(mut input: impl BufRead, identity: &str) -> Result<(u32, Subtrees, usize), Problem> {
    let (mut subtrees, length) = (Subtrees::new(), header(VERSION, identity).len());
    let start = read_up_to(&mut input, length)?;
    let Some(version) =
        (1..=VERSION).find(|&version| header(version, identity).starts_with(&start))
    else {
        return Err(mismatch(start.chain(input))?);
    };
    if start.len() < length {
        return Ok((VERSION, subtrees, 0));
    }
    let mut whole = start.len();
    while let Some(body) = next_record(&mut input, whole)? {
        let parts = body
            .first()
            .and_then(|&plies| body.split_at_checked(1 + 2 * usize::from(plies)));
        let Some((line, (counts @ [_, ..], []))) =
            parts.map(|(line, rest)| (line, rest.as_chunks()))
        else {
            return Err(Problem::Damaged(whole));
        };
        let mut counts: Vec<_> = counts.iter().copied().map(u128::from_le_bytes).collect();
        if version == 1 && counts.len() == FIRST_STATISTICS {
            counts.resize(size_of::<Statistics>() / size_of::<u128>(), 0);
        }
        subtrees.insert(line.to_vec(), counts);
        whole += FRAME_BYTES + body.len();
    }
    Ok((version, subtrees, whole))
}

/// Why a file does not start as this count's would.
fn mismatch(mut input: impl BufRead) -> Result<Problem, Problem> {
    let lead = read_up_to(&mut input, MAGIC.len() + size_of_val(&VERSION))?;
    let version = lead
        .strip_prefix(MAGIC)
        .and_then(|rest| rest.try_into().ok());
    Ok(match version.map(u32::from_le_bytes) {
        None => Problem::Foreign,
        Some(1..=VERSION) => match next_record(&mut input, lead.len())? {
            Some(other) => Problem::OtherCount(String::from_utf8_lossy(&other).into()),
            None => Problem::Damaged(lead.len()),
        },
        Some(other) => Problem::Version(other),
    })
}

/// None at the end of the file, which may be torn, or padded with zeroes by a power cut.
fn next_record(input: &mut impl BufRead, offset: usize) -> Result<Option<Vec<u8>>, Problem> {
    let mut record = read_up_to(&mut *input, FRAME_BYTES)?;
    let &[a, b, c, d, _, _, _, _] = &record[..] else {
        return Ok(None);
    };
    if [a, b] == [!c, !d] {
        let length = u16::from_le_bytes([a, b]).into();
        let body = read_up_to(&mut *input, length)?;
        record.extend(&body);
        if body.len() < length {
            return Ok(None);
        } else if record == framed(&body) {
            return Ok(Some(body));
        }
    }
    let is_padded = record.ends_with(&[0]) && input.bytes().all(|byte| matches!(byte, Ok(0)));
    is_padded.then_some(None).ok_or(Problem::Damaged(offset))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Position;

    fn log() -> (Vec<u8>, Subtrees) {
        let moves = Position::start().legal_moves();
        let subtrees = || moves.chunks(2).take(4).zip([7, 0, u128::MAX, 1 << 70]);
        let records = subtrees().flat_map(|(line, count)| subtree_record(line, &[count]));
        let expected = subtrees().map(|(line, count)| (line_bytes(line), vec![count]));
        (
            header(VERSION, "count")
                .into_iter()
                .chain(records)
                .collect(),
            expected.collect(),
        )
    }

    fn is_part_of(some: &Subtrees, all: &Subtrees) -> bool {
        some.iter()
            .all(|(line, counts)| all.get(line) == Some(counts))
    }

    #[test]
    fn a_log_cut_anywhere_gives_its_whole_records() {
        let ((bytes, all), start) = (log(), header(VERSION, "count").len());
        let record = (bytes.len() - start) / all.len();
        for length in 0..=bytes.len() {
            let (_, some, whole) = read(&bytes[..length], "count").unwrap();
            assert!(is_part_of(&some, &all) && whole <= length);
            assert_eq!(some.len(), length.saturating_sub(start) / record);
            if length >= start {
                let padded = [&bytes[..length], &[0; 100]].concat();
                assert!(is_part_of(&read(&padded[..], "count").unwrap().1, &all));
            }
        }
    }

    #[test]
    fn no_changed_bit_is_misread() {
        let (bytes, all) = log();
        let last_record = bytes.len() - (bytes.len() - header(VERSION, "count").len()) / all.len();
        for bit in 0..8 * bytes.len() {
            let mut changed = bytes.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            if let Ok((_, some, whole)) = read(&changed[..], "count") {
                assert!(
                    is_part_of(&some, &all) && whole == last_record && bit / 8 >= whole,
                    "bit {bit}"
                );
            }
        }
    }
}
