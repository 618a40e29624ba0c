//! Tells PGN from EPD.

use std::io::{self, BufRead, Cursor, Read};
use std::path::Path;

use crate::front::cli::shared;
use crate::notation::{epd, pgn};

/// How far to look for a line that shows the format.
const LONGEST_PREAMBLE: u64 = 1 << 20;

pub type Input = Box<dyn BufRead + Send>;

pub enum Format {
    Epd,
    Pgn,
}

/// The first line that starts with a position, a tag or a move decides, or else the file's name.
pub fn open(path: &Path) -> io::Result<(Format, Input)> {
    let mut input = shared::open(path)?.take(LONGEST_PREAMBLE);
    let (mut head, mut format) = (Vec::new(), None);
    while format.is_none() {
        let start = head.len();
        if input.read_until(b'\n', &mut head)? == 0 {
            break;
        }
        format = format_of(&head[start..]);
    }
    let is_named_pgn = path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("pgn"));
    let format = format.unwrap_or(if is_named_pgn {
        Format::Pgn
    } else {
        Format::Epd
    });
    Ok((
        format,
        Box::new(Cursor::new(head).chain(input.into_inner())),
    ))
}

fn format_of(line: &[u8]) -> Option<Format> {
    let text = String::from_utf8_lossy(line);
    if text.split_whitespace().next().is_some_and(epd::is_board) {
        Some(Format::Epd)
    } else {
        pgn::opens_a_game(line).then_some(Format::Pgn)
    }
}
