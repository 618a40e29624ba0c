//! Probing Syzygy tables.

use std::ffi::OsStr;

use parking_lot::Mutex;

use super::{Position, TablebaseOutcome};
use crate::tablebase::{self as inner, Unknown};

/// Syzygy endgame tables of up to seven men. Any number of threads may probe them at once.
///
/// A file is opened when a probe first needs it, and must not be changed after that. One of up to
/// 512 kB has its checksum verified then, and any other of up to five men soon after, on a thread
/// of its own. One of more men is verified only if it becomes suspect.
/// Until a file is verified, each result from it is compared with the results of the position's
/// moves, which takes longer.
///
/// ```
/// use cavalcade::{Position, TablebaseOutcome, Tablebases};
///
/// # let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/syzygy");
/// let tables = Tablebases::open(folder)?;
/// let position: Position = "8/8/1k6/8/8/7P/8/2K5 w".parse()?;
/// assert_eq!(tables.probe_wdl(&position)?, TablebaseOutcome::Win);
/// // The pawn must run at once.
/// assert_eq!(tables.probe_dtz(&position)?, 1);
/// let too_slow = position.after(position.parse_move("Kd2")?)?;
/// assert_eq!(tables.probe_wdl(&too_slow)?, TablebaseOutcome::Draw);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(derive_more::Debug)]
#[debug("Tablebases {{ .. }}")]
pub struct Tablebases {
    tables: inner::Tablebases,
    first_messages: Mutex<Vec<String>>,
}

impl Tablebases {
    /// Finds the tables in a folder, or in several that are joined as in `PATH`.
    ///
    /// # Errors
    /// If there is no table of results that can be used.
    pub fn open(folders: impl AsRef<OsStr>) -> Result<Self, NoTablebases> {
        match inner::Tablebases::open(folders.as_ref()) {
            (Some(tables), messages) => Ok(Self {
                tables,
                first_messages: Mutex::new(messages),
            }),
            (None, messages) => Err(NoTablebases(messages)),
        }
    }

    /// The number of men in the largest table, kings included.
    pub fn most_pieces(&self) -> u32 {
        self.tables.most_pieces()
    }

    /// Returns the messages for the user that have come up since the last call: how many tables
    /// were found, and which files are left out and why.
    pub fn take_messages(&self) -> Vec<String> {
        let first = std::mem::take(&mut *self.first_messages.lock());
        [first, self.tables.take_messages()].concat()
    }

    /// The position's result, whatever its own fifty-move count. This needs the `.rtbw` files of
    /// the ending and of those that its captures lead to.
    ///
    /// # Errors
    /// If the tables do not hold the position, or one that is needed is missing or damaged.
    pub fn probe_wdl(&self, position: &Position) -> Result<TablebaseOutcome, ProbeError> {
        let position = position.inner();
        self.tables.cross_check(&position);
        self.tables.wdl(&position).map_err(ProbeError)
    }

    /// The plies to the next capture, pawn move or mate with best play: positive if the side to
    /// move wins, negative if it loses, and 0 in a draw. A side that is mated has -1. This also
    /// needs the ending's `.rtbz` file, and the `.rtbw` files that its promotions lead to.
    ///
    /// The tables may round a distance down by one ply. So a win is sure to come in time if its
    /// distance and the fifty-move count add up to 99 or less. A distance beyond 100 either way is
    /// that of a cursed win or a blessed loss, and may have had 100 added to mark it so.
    ///
    /// # Errors
    /// If the tables do not hold the position, or one that is needed is missing or damaged.
    pub fn probe_dtz(&self, position: &Position) -> Result<i32, ProbeError> {
        let wdl = self.probe_wdl(position)?;
        let dtz = self.tables.dtz(&position.inner(), wdl);
        let plies = dtz.map_err(ProbeError)?.plies.max(1) as i32;
        Ok(plies * wdl.cmp(&TablebaseOutcome::Draw) as i32)
    }
}

/// The folders hold no table that can be used. The message names any folder or file at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.join("; "))]
pub struct NoTablebases(Vec<String>);

/// The tables have no answer. The message names the table that is needed, if one would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct ProbeError(Unknown);

/// The kinds of [`ProbeError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProbeErrorKind {
    /// A side may still castle, which the tables do not allow for.
    Castling,
    /// The position has more men than the largest table.
    TooManyPieces,
    /// A table that is needed is not in the folders.
    MissingTable,
    /// A table that is needed is left out. [`Tablebases::take_messages`] says why.
    DamagedTable,
}

impl ProbeError {
    /// Which kind of fault it is.
    pub fn kind(&self) -> ProbeErrorKind {
        match self.0 {
            Unknown::Castling => ProbeErrorKind::Castling,
            Unknown::TooManyMen(_) => ProbeErrorKind::TooManyPieces,
            Unknown::Missing(..) => ProbeErrorKind::MissingTable,
            Unknown::Damaged(..) => ProbeErrorKind::DamagedTable,
        }
    }
}
