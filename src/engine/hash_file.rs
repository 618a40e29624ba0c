//! Saving the transposition table, and loading it again. `docs/formats.md` describes the file.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::origins::{Origin, Origins, move_alone};
use super::{Contents, Engine};
use crate::chess::{Position, ShortMove};
use crate::eval::network::checksum;
use crate::eval::{MAX_PLY, Score};
use crate::platform::{open_ordinary, read_up_to, replacement_for};
use crate::tt::{AGES, Bound, Entry};

const MAGIC: &[u8; 8] = b"CAVHASH\0";
/// Version 2 adds the entries' origins.
const VERSION: u32 = 2;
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
#[derive(Clone, Copy)]
struct Header {
    /// A checksum of whatever decides the scores.
    evaluation: u64,
    entries: u64,
    origins: Origins,
}

impl Engine {
    /// Writes the table to the hash file, and returns a message for the user.
    pub fn save_hash(&mut self) -> Result<String, HashFileError> {
        self.use_hash_file("save", |engine, path| {
            let header = Header {
                evaluation: engine.evaluation(),
                entries: engine.table.entries().count() as u64,
                origins: engine.origins,
            };
            if header.entries == 0 {
                return Err(io::Error::other("the table is empty"));
            }
            let mut file = replacement_for(path)?;
            spare_other_files(path)?;
            write(&mut file, header, engine.oldest_first())?;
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
            let header = read(open_ordinary(path)?, |_, _, _| {})?;
            let is_alike = header.evaluation == engine.evaluation();
            engine.clear_hash();
            (engine.contents, engine.origins) = (Contents::Loaded, header.origins);
            // The table ages as it is filled, so that each entry ends at the age that it had.
            let mut searches_left = usize::from(AGES) - 1;
            let mut advance_to = |age| {
                (age..searches_left).for_each(|_| engine.table.begin_search());
                searches_left = searches_left.min(age);
            };
            read(open_ordinary(path)?, |key, entry, age| {
                advance_to(age);
                let is_true = is_alike || entry.score.mate_plies().is_some();
                let entry = if is_true { entry } else { move_alone(entry) };
                engine.table.write(key, engine.table.pack(entry));
            })?;
            advance_to(0);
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

    fn evaluation(&self) -> u64 {
        let network = self.network_file().unwrap_or_default();
        checksum(network) ^ u64::from(!self.settings.syzygy_50_move_rule)
    }

    /// The entries of one history all get its latest age, so that the deeper outlast the newer.
    fn oldest_first(&self) -> impl Iterator<Item = (u64, Entry, usize)> {
        let histories = self.origins.map(|origin| origin.history);
        let ages = (0..histories.len()).rev();
        let latest = ages.filter(move |&age| !histories[..age].contains(&histories[age]));
        latest.flat_map(move |latest| {
            self.table.entries().filter_map(move |(key, entry, age)| {
                (histories[age] == histories[latest]).then_some((key, entry, latest))
            })
        })
    }
}

/// Fails if `path` holds something else than a table.
fn spare_other_files(path: &Path) -> io::Result<()> {
    match open_ordinary(path).and_then(|old| read_up_to(old, MAGIC.len())) {
        Ok(start) if MAGIC.starts_with(&start) => Ok(()),
        Ok(_) => Err(io::Error::other("it exists, and is not a hash file")),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        Err(cause) => Err(cause),
    }
}

fn write(
    file: &mut impl Write,
    header: Header,
    mut entries: impl Iterator<Item = (u64, Entry, usize)>,
) -> io::Result<()> {
    file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
    // The start position's key stands for all of them.
    let fields = [Position::start().key(), header.evaluation, header.entries];
    let origins = header.origins.map(|origin| [origin.history, origin.root]);
    let words = fields.iter().chain(origins.as_flattened());
    let mut block = Vec::from_iter(words.flat_map(|word| word.to_le_bytes()));
    let mut sum = 0;
    while !block.is_empty() {
        sum = chained(sum, &block);
        block.extend(sum.to_le_bytes());
        file.write_all(&block)?;
        block.clear();
        for (key, entry, age) in entries.by_ref().take(BLOCK_ENTRIES) {
            block.extend(key.to_le_bytes());
            block.extend(entry.best.0.to_le_bytes());
            block.extend((entry.score.0 as i16).to_le_bytes());
            block.extend([
                entry.depth as u8,
                entry.bound as u8 | u8::from(entry.was_pv) << 2 | (age as u8) << 3,
            ]);
        }
    }
    Ok(())
}

fn read(file: File, mut take: impl FnMut(u64, Entry, usize)) -> io::Result<Header> {
    let start = read_up_to(&file, 12)?;
    let version = start.strip_prefix(MAGIC).and_then(<[u8]>::as_array);
    let foreign = || io::Error::other("it is not a hash file: it lacks the magic number");
    let origin_bytes = match u32::from_le_bytes(*version.ok_or_else(foreign)?) {
        1 => 0,
        VERSION => 16 * usize::from(AGES),
        other => {
            return Err(io::Error::other(format!(
                "it has format version {other}, but this program reads 1 to {VERSION}"
            )));
        }
    };
    let mut sum = 0;
    let mut next_block = |length: usize| {
        let mut block = read_up_to(&file, length + 8)?;
        let stored = block.split_off(length.min(block.len()));
        sum = chained(sum, &block);
        match stored.try_into() {
            Ok(stored) if u64::from_le_bytes(stored) == sum => Ok(block),
            Ok(_) => Err(io::Error::other("it is damaged: a checksum does not match")),
            Err(_) => Err(io::Error::other("it is truncated")),
        }
    };
    let fields = next_block(24 + origin_bytes)?;
    let words = Vec::from_iter(fields.as_chunks().0.iter().copied().map(u64::from_le_bytes));
    let [keys, evaluation, entries] = [0, 1, 2].map(|index| words[index]);
    let mut origins = [Origin::UNKNOWN; _];
    for (origin, &[history, root]) in origins.iter_mut().zip(words[3..].as_chunks().0) {
        *origin = Origin { history, root };
    }
    if keys != Position::start().key() {
        return Err(io::Error::other("its keys are not this program's"));
    }
    for first in (0..entries).step_by(BLOCK_ENTRIES) {
        let count = (entries - first).min(BLOCK_ENTRIES as u64) as usize;
        for bytes in next_block(count * ENTRY_BYTES)?.as_chunks().0 {
            let (key, entry, age) = decode(bytes);
            if entry.score.0.abs() >= Score::INFINITE.0 || entry.depth > 2 * MAX_PLY as i32 - 8 {
                return Err(io::Error::other("it is damaged: an entry is out of range"));
            }
            take(key, entry, age);
        }
    }
    Ok(Header {
        evaluation,
        entries,
        origins,
    })
}

fn decode(bytes: &[u8; ENTRY_BYTES]) -> (u64, Entry, usize) {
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
    (u64::from_le_bytes(key), entry, usize::from(flags >> 3))
}

/// Each block's checksum takes in those before it, so that blocks cannot change places unseen.
fn chained(earlier: u64, block: &[u8]) -> u64 {
    earlier.rotate_left(1) ^ checksum(block)
}
