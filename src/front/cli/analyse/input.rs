//! The files or positions to read: telling PGN from EPD, and picking the subjects that are wanted.

use std::io::{self, BufRead, Cursor, Read};
use std::path::Path;

use super::jobs::Reading;
use super::{Analyse, Printer};
use crate::front::cli::shared;
use crate::notation::{epd, pgn, printable};
use crate::perft::{Shard, standard_fen};

/// How far to look for a line that shows the format.
const LONGEST_PREAMBLE: u64 = 1 << 20;

pub type Input = Box<dyn BufRead + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Epd,
    Pgn,
}

/// A game with its number, or a position with that of its line.
#[derive(derive_more::Constructor)]
pub struct Numbered<R> {
    /// The file's name, if there are several.
    pub file: Option<String>,
    pub number: usize,
    pub record: R,
}

impl Analyse {
    /// The first file is open already, and the others must have its format.
    pub(super) fn subjects<R: Printer>(
        self,
        first: (Format, Input),
    ) -> impl Iterator<Item = Reading<R::Subject>> + Send {
        let (format, are_several) = (first.0, self.files.len() > 1);
        let mut first = Some(first);
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let all = self.files.clone().into_iter().flat_map(move |path| {
            let name = are_several.then(|| printable(&path.display().to_string()));
            let subjects = match first.take().map_or_else(|| open(&path), Ok) {
                Ok((found, input)) if found == format => R::read(input, name.clone(), &self),
                Ok(_) => Box::new(std::iter::once(Ok(Err(
                    "games and positions cannot be analysed in one run".into(),
                )))),
                Err(cause) => Box::new(std::iter::once(Err(cause))),
            };
            let prefix = name.map_or(String::new(), |name| name + ": ");
            subjects.map(move |reading| Ok(reading?.map_err(|cause| format!("{prefix}{cause}"))))
        });
        let owners = (1..=shard.count).cycle();
        let is_wanted =
            move |(reading, owner): &(Reading<_>, u32)| reading.is_err() || *owner == shard.number;
        all.zip(owners)
            .filter(is_wanted)
            .map(|(reading, _)| reading)
    }
}

/// The first line that starts with a position, a tag or a move decides, or else the file's name.
pub fn open(path: &Path) -> io::Result<(Format, Input)> {
    if let Some(line) = path
        .to_str()
        .and_then(position_in)
        .filter(|_| !path.exists())
    {
        return Ok((Format::Epd, Box::new(Cursor::new(line.to_owned()))));
    }
    let mut input = shared::open(path)?.take(LONGEST_PREAMBLE);
    let (mut head, mut format) = (Vec::new(), None);
    while format.is_none() {
        let start = head.len();
        if input.read_until(b'\n', &mut head)? == 0 {
            break;
        }
        format = head[start..]
            .split(|&byte| byte == b'\r')
            .find_map(format_of);
    }
    let by_name = match path.extension() {
        Some(end) if end.eq_ignore_ascii_case("pgn") => Format::Pgn,
        _ => Format::Epd,
    };
    let whole = Cursor::new(head).chain(input.into_inner());
    Ok((format.unwrap_or(by_name), Box::new(whole)))
}

/// The FEN or EPD that an argument gives or names, if it is meant as one. A board with a rank too
/// few counts, so that the error is about that, and not about a missing file.
fn position_in(argument: &str) -> Option<&str> {
    let board = argument.split_whitespace().next()?;
    let is_rank = |rank: &str| !rank.is_empty() && rank.chars().all(char::is_alphanumeric);
    let is_board = board.split('/').count() >= 7 && board.split('/').all(is_rank);
    standard_fen(argument).or((is_board || board == "startpos").then_some(argument))
}

fn format_of(line: &[u8]) -> Option<Format> {
    if epd::starts_with_position(&String::from_utf8_lossy(line)) {
        Some(Format::Epd)
    } else {
        pgn::opens_a_game(line).then_some(Format::Pgn)
    }
}
