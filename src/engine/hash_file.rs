//! Saving the transposition table, and loading it again. `docs/formats.md` describes the file.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::{Contents, Engine};
use crate::chess::{Position, ShortMove};
use crate::eval::network::checksum;
use crate::eval::{MAX_PLY, Score};
use crate::platform::open_ordinary;
use crate::tt::{Bound, Entry};

const MAGIC: &[u8; 8] = b"CAVHASH\0";
const VERSION: u32 = 1;
/// Entries are checked in blocks of this many, so that a table of any size needs little memory.
const BLOCK_ENTRIES: usize = 4096;
const ENTRY_BYTES: usize = 14;

/// Why the table was not saved or loaded. The table and any old file are as they were.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} the hash file {}: {cause}", path.display())]
pub struct HashFileError {
    action: &'static str,
    path: PathBuf,
    cause: io::Error,
}

/// What a table's entries rest on.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Header {
    /// The start position's key, which stands for all of them.
    keys: u64,
    /// A checksum of whatever decides the scores.
    evaluation: u64,
    entries: u64,
}

impl Engine {
    /// Writes the table to the hash file, and returns a message for the user.
    pub fn save_hash(&mut self) -> Result<String, HashFileError> {
        self.use_hash_file("save", |engine, path| {
            let header = engine.header(engine.table.entries().count() as u64);
            if header.entries == 0 {
                return Err(io::Error::other("the table is empty"));
            }
            let mut file = AtomicWriteFile::open(replaceable(path)?)?;
            write(&mut file, header, engine.table.entries())?;
            file.commit()?;
            Ok(format!(
                "saved {} entries to {}",
                header.entries,
                path.display()
            ))
        })
    }

    /// Replaces the table's entries with the hash file's, and returns a message for the user.
    pub fn load_hash(&mut self) -> Result<String, HashFileError> {
        self.use_hash_file("load", |engine, path| {
            // Nothing is given up until all of the file is known to be good.
            let header = read(open_ordinary(path)?, |_, _| {})?;
            let is_alike = header == engine.header(header.entries);
            engine.clear_hash();
            engine.contents = Contents::Loaded;
            read(open_ordinary(path)?, |key, entry| {
                let is_true = is_alike || entry.score.mate_plies().is_some();
                let move_alone = Entry {
                    score: Score::DRAW,
                    depth: 0,
                    bound: Bound::None,
                    ..entry
                };
                engine
                    .table
                    .store(key, if is_true { entry } else { move_alone });
            })?;
            let caveat = ": they come from another evaluation, so only moves and mates are kept";
            let caveat = if is_alike { "" } else { caveat };
            Ok(format!(
                "loaded {} entries from {}{caveat}",
                header.entries,
                path.display()
            ))
        })
    }

    fn use_hash_file(
        &mut self,
        action: &'static str,
        work: impl FnOnce(&mut Self, &Path) -> io::Result<String>,
    ) -> Result<String, HashFileError> {
        self.stop_and_wait();
        let path = self.settings.hash_file.clone();
        let outcome = if path.as_os_str().is_empty() {
            Err(io::Error::other("HashFile is not set"))
        } else {
            work(self, &path)
        };
        outcome.map_err(|cause| HashFileError {
            action,
            path,
            cause,
        })
    }

    fn header(&self, entries: u64) -> Header {
        let network = if self.settings.use_network {
            &self.network_file[..]
        } else {
            &[]
        };
        Header {
            keys: Position::start().key(),
            evaluation: checksum(network) ^ u64::from(!self.settings.syzygy_50_move_rule),
            entries,
        }
    }
}

/// The file behind any links, unless it holds something else than a table, or is read-only.
fn replaceable(path: &Path) -> io::Result<PathBuf> {
    let old = match open_ordinary(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(path.into()),
        old => old?,
    };
    if old.metadata()?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut start = Vec::new();
    old.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    if !MAGIC.starts_with(&start) {
        return Err(io::Error::other("it exists, and is not a hash file"));
    }
    path.canonicalize()
}

fn write(
    file: &mut impl Write,
    header: Header,
    mut entries: impl Iterator<Item = (u64, Entry)>,
) -> io::Result<()> {
    file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
    let mut block = [header.keys, header.evaluation, header.entries]
        .map(u64::to_le_bytes)
        .concat();
    let mut sum = 0;
    while !block.is_empty() {
        sum = chained(sum, &block);
        block.extend(sum.to_le_bytes());
        file.write_all(&block)?;
        block.clear();
        for (key, entry) in entries.by_ref().take(BLOCK_ENTRIES) {
            block.extend(key.to_le_bytes());
            block.extend(entry.best.0.to_le_bytes());
            block.extend((entry.score.0 as i16).to_le_bytes());
            block.extend([
                entry.depth as u8,
                entry.bound as u8 | u8::from(entry.was_pv) << 2,
            ]);
        }
    }
    Ok(())
}

fn read(mut file: File, mut take: impl FnMut(u64, Entry)) -> io::Result<Header> {
    let mut start = Vec::new();
    (&mut file).take(12).read_to_end(&mut start)?;
    match start
        .strip_prefix(MAGIC)
        .and_then(|rest| rest.try_into().ok())
        .map(u32::from_le_bytes)
    {
        Some(VERSION) => {}
        Some(other) => {
            return Err(io::Error::other(format!(
                "it has format version {other}, but this program reads {VERSION}"
            )));
        }
        None => {
            return Err(io::Error::other(
                "it is not a hash file: it lacks the magic number",
            ));
        }
    }
    let mut sum = 0;
    let mut next_block = |length: usize| {
        let mut block = Vec::new();
        (&mut file)
            .take(length as u64 + 8)
            .read_to_end(&mut block)?;
        let stored = block.split_off(length.min(block.len()));
        sum = chained(sum, &block);
        match stored.try_into() {
            Ok(stored) if u64::from_le_bytes(stored) == sum => Ok(block),
            Ok(_) => Err(io::Error::other("it is damaged: a checksum does not match")),
            Err(_) => Err(io::Error::other("it is truncated")),
        }
    };
    let fields = next_block(24)?;
    let [keys, evaluation, entries] =
        [0, 1, 2].map(|index| u64::from_le_bytes(fields.as_chunks().0[index]));
    if keys != Position::start().key() {
        return Err(io::Error::other("its keys are not this program's"));
    }
    for first in (0..entries).step_by(BLOCK_ENTRIES) {
        let count = (entries - first).min(BLOCK_ENTRIES as u64) as usize;
        for bytes in next_block(count * ENTRY_BYTES)?.as_chunks().0 {
            let (key, entry) = decode(bytes);
            if entry.score.0.abs() >= Score::INFINITE.0 || entry.depth > 2 * MAX_PLY as i32 - 8 {
                return Err(io::Error::other("it is damaged: an entry is out of range"));
            }
            take(key, entry);
        }
    }
    Ok(Header {
        keys,
        evaluation,
        entries,
    })
}

fn decode(bytes: &[u8; ENTRY_BYTES]) -> (u64, Entry) {
    let [
        key @ ..,
        best_low,
        best_high,
        score_low,
        score_high,
        depth,
        flags,
    ] = *bytes;
    let entry = Entry {
        best: ShortMove(u16::from_le_bytes([best_low, best_high])),
        score: Score(i16::from_le_bytes([score_low, score_high]).into()),
        depth: depth.into(),
        bound: [Bound::None, Bound::Lower, Bound::Upper, Bound::Exact][usize::from(flags % 4)],
        was_pv: flags & 4 != 0,
    };
    (u64::from_le_bytes(key), entry)
}

/// Each block's checksum takes in those before it, so that blocks cannot change places unseen.
fn chained(earlier: u64, block: &[u8]) -> u64 {
    earlier.rotate_left(1) ^ checksum(block)
}
