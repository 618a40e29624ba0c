//! Reading and writing EPD.

use std::io::Read;
use std::str::FromStr;

use super::{IllegalMove, Move, Position, ReadError};
use crate::notation::epd as inner;
use crate::notation::text::{Decoded, Lines};

/// Reads a file of EPD or FEN a line at a time, in any common encoding, and goes on after a bad line.
///
/// ```
/// use cavalcade::EpdReader;
///
/// let suite = "# Mates\n6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8; id \"back rank\"; c0 \"easy\";";
/// for record in EpdReader::new(suite.as_bytes()) {
///     let record = record?;
///     assert_eq!(record.id(), Some("back rank"));
///     assert_eq!(record.best_moves(), [record.position().parse_move("Ra8")?]);
///     assert!(record.to_string().ends_with(" bm Ra8#; id \"back rank\"; c0 \"easy\";"));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(derive_more::Debug)]
#[debug("EpdReader {{ .. }}")]
pub struct EpdReader<R>(Option<Lines<Decoded<R>>>);

impl<R: Read> EpdReader<R> {
    /// Reads from `input`, which needs no buffer.
    pub fn new(input: R) -> Self {
        Self(Some(Lines::new(input)))
    }
}

impl<R: Read> Iterator for EpdReader<R> {
    type Item = Result<EpdRecord, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match inner::next_record(self.0.as_mut()?)? {
            Ok((line, record)) => record
                .map(EpdRecord::wrap)
                .map_err(|cause| ReadError::Text { line, cause }),
            Err(cause) => {
                self.0 = None;
                Err(cause.into())
            }
        })
    }
}

/// A position with its operations. It is parsed and displayed as a line of EPD.
///
/// ```
/// use cavalcade::{EpdRecord, Position};
///
/// let start = Position::start();
/// let mut record = EpdRecord::new(start);
/// record.add_best_move(start.parse_move("e4")?)?;
/// record.set_id("first");
/// assert_eq!(record.to_string().parse::<EpdRecord>()?, record);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, derive_more::Debug, derive_more::Display, PartialEq, Eq)]
#[debug("EpdRecord({self})")]
pub struct EpdRecord(inner::Record);

impl EpdRecord {
    /// Records are equal however their FENs were written.
    fn wrap(mut record: inner::Record) -> Self {
        record.repair = None;
        Self(record)
    }

    /// A record with no operations.
    pub fn new(position: Position) -> Self {
        Self(inner::Record::new(position.inner()))
    }

    /// The position, with the counters that `hmvc` and `fmvn` give.
    pub fn position(&self) -> Position {
        Position::wrap(&self.0.position)
    }

    /// Its name, from `id`.
    pub fn id(&self) -> Option<&str> {
        self.0.id.as_deref()
    }

    /// The moves of `bm`.
    pub fn best_moves(&self) -> Vec<Move> {
        Move::wrap_all(&self.0.best_moves)
    }

    /// The moves of `am`.
    pub fn avoid_moves(&self) -> Vec<Move> {
        Move::wrap_all(&self.0.avoid_moves)
    }

    /// The moves to mate, from `dm` or `bm #N`: negative if the side to move is mated.
    pub fn mate(&self) -> Option<i32> {
        self.0.mate
    }

    /// Each depth with its perft count, from operations such as `D1 20`.
    pub fn perft_counts(&self) -> &[(u32, u128)] {
        &self.0.perft_counts
    }

    /// Every other opcode, with its operands as they were written.
    pub fn other_operations(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .others
            .iter()
            .map(|(opcode, operands)| (&**opcode, &**operands))
    }

    /// Names it.
    pub fn set_id(&mut self, id: &str) {
        self.0.id = Some(id.into());
    }

    /// Sets or removes `dm`.
    pub fn set_mate(&mut self, moves: Option<i32>) {
        self.0.mate = moves;
    }

    /// Adds a move to `bm`.
    ///
    /// # Errors
    /// If it is not legal.
    pub fn add_best_move(&mut self, mv: Move) -> Result<(), IllegalMove> {
        let mv = self.position().checked(mv)?;
        self.0.best_moves.push(mv);
        Ok(())
    }

    /// Adds a move to `am`.
    ///
    /// # Errors
    /// If it is not legal.
    pub fn add_avoid_move(&mut self, mv: Move) -> Result<(), IllegalMove> {
        let mv = self.position().checked(mv)?;
        self.0.avoid_moves.push(mv);
        Ok(())
    }

    /// Adds a perft count.
    pub fn add_perft_count(&mut self, depth: u32, count: u128) {
        self.0.perft_counts.push((depth, count));
    }
}

impl FromStr for EpdRecord {
    type Err = ReadError;

    fn from_str(line: &str) -> Result<Self, ReadError> {
        let record = inner::parse(line).map(Self::wrap);
        record.map_err(|cause| ReadError::Text {
            line: 1,
            cause: cause.to_string(),
        })
    }
}
