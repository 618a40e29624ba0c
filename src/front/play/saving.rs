//! Writing a game to a file without destroying anything.

use std::fs::{self, File};
use std::io::{self, BufRead, BufWriter, ErrorKind, Read, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use crate::notation::pgn::Reader;
use crate::notation::text;
use crate::platform::{open_ordinary, replacement_for};

/// Where a game stands in a file that may hold others, and what it was there.
pub struct Place {
    pub lines: Range<usize>,
    pub pgn: Vec<u8>,
}

/// The first of `stem.pgn`, `stem-2.pgn`... that is not taken.
pub fn free_name(stem: &str) -> PathBuf {
    let numbered = (2..).map(|number: u32| format!("{stem}-{number}.pgn"));
    let mut names = std::iter::once(format!("{stem}.pgn")).chain(numbered);
    let free = names.find(|name| fs::symlink_metadata(name).is_err());
    free.unwrap_or_default().into()
}

/// The file that `typed` names, with quotes, escapes and `~` read as a shell would. It is all one
/// name, so spaces and a lone apostrophe need no quotes.
pub fn path_from(typed: &str) -> Result<PathBuf, &'static str> {
    // Where a backslash separates folders, it escapes nothing.
    let typed = typed.replace(std::path::is_separator, "/");
    let name = match shlex::split(&typed).filter(|_| typed.contains(['"', '\'', '\\'])) {
        Some(words) => words.join(" "),
        None if typed.starts_with(['"', '\'']) => return Err("a quote is not closed"),
        None => typed,
    };
    match Path::new(&name).strip_prefix("~") {
        Ok(rest) => Ok(std::env::home_dir()
            .ok_or("there is no home folder")?
            .join(rest)),
        Err(_) if name.is_empty() => Err("the name is empty"),
        Err(_) => Ok(name.into()),
    }
}

/// Fails with `AlreadyExists` rather than overwrite.
pub fn create(path: &Path, pgn: &[u8]) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok() {
        // Nobody is asked about a file that could not be written over.
        open_ordinary(path)?;
        replacement_for(path)?;
        return Err(ErrorKind::AlreadyExists.into());
    }
    let mut file = File::create_new(path)?;
    let written = file.write_all(pgn).and_then(|()| file.sync_all());
    drop(file);
    written.inspect_err(|_| _ = fs::remove_file(path))
}

/// The old file stays whole until the new one is.
pub fn replace(path: &Path, pgn: &[u8]) -> io::Result<()> {
    let mut file = replacement_for(path)?;
    file.write_all(pgn)?;
    file.commit()
}

pub fn holds_several_games(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| {
        let mut reader = Reader::new(text::decoded(file));
        while reader.games() < 2 && matches!(reader.next(), Some(Ok(_))) {}
        reader.games() > 1
    })
}

/// Writes a game among a file's others, whose bytes are copied, and in their encoding. It takes its
/// old place, if those lines still hold that game and nothing else. Otherwise it goes at the end.
pub fn merge(path: &Path, pgn: &[u8], old: Option<&Place>) -> io::Result<Place> {
    let encoding = text::encoding_of(open_ordinary(path)?)?;
    let text = String::from_utf8_lossy(pgn);
    let (game, _, lacks_letters) = encoding.encode(text.trim_end());
    if lacks_letters {
        return Err(io::Error::other(format!(
            "it is in {}, which lacks some of this game's letters",
            encoding.name()
        )));
    }
    // The game before may need an end, as one with only tags does.
    for ending in ["", "*\n\n"] {
        let mut file = replacement_for(path)?;
        let before = splice(
            path,
            encoding,
            &[ending.as_bytes(), &game].concat(),
            old,
            &mut file,
        )?;
        let first = 1 + before + ending.lines().count();
        file.rewind()?;
        if starts_a_game(&mut file, first)? {
            file.commit()?;
            return Ok(Place {
                lines: first..first + game.lines().count(),
                pgn: pgn.into(),
            });
        }
    }
    Err(io::Error::other(
        "it has a game that is cut short, and would run into this one",
    ))
}

/// Copies the file with `game` in its place, and counts the lines before that.
fn splice(
    path: &Path,
    encoding: &'static Encoding,
    game: &[u8],
    old: Option<&Place>,
    out: impl Write,
) -> io::Result<usize> {
    let mut input = text::without_byte_order_mark(File::open(path)?);
    let mut out = BufWriter::new(out);
    let (mut before, mut is_placed) = (0, false);
    if let Some(old) = old {
        before += copy_lines(&mut input, &mut out, old.lines.start - 1)?;
        let mut found = Vec::new();
        let length = copy_lines(&mut input, &mut found, old.lines.len())?;
        let held = only_game(encoding.decode_without_bom_handling(&found).0.as_bytes());
        is_placed = held.is_some() && held == only_game(&old.pgn);
        if is_placed {
            out.write_all(&[game, b"\n"].concat())?;
        } else {
            out.write_all(&found)?;
            before += length;
        }
    }
    let rest = copy_lines(&mut input, &mut out, usize::MAX)?;
    if !is_placed {
        out.write_all(&[b"\n", game, b"\n\n"].concat())?;
        before += rest + 1;
    }
    out.flush()?;
    Ok(before)
}

/// Whether a game starts on this line, with no tags before it that could be taken for its own.
fn starts_a_game(file: impl Read, line: usize) -> io::Result<bool> {
    let (mut reader, mut follows_tags) = (Reader::new(text::decoded(file)), false);
    while reader.next().transpose()?.is_some() && reader.lines().start < line {
        follows_tags = reader.has_only_tags();
    }
    Ok(reader.lines().start == line && !follows_tags)
}

/// Copies up to `most` lines, ended by LF, CRLF or CR, and counts them. Each comes out ended.
fn copy_lines(input: &mut impl BufRead, out: &mut impl Write, most: usize) -> io::Result<usize> {
    let (mut lines, mut is_within_line) = (0, false);
    while lines < most {
        let Some(byte) = input.bytes().next().transpose()? else {
            out.write_all(if is_within_line { b"\n" } else { b"" })?;
            return Ok(lines + usize::from(is_within_line));
        };
        out.write_all(&[byte])?;
        is_within_line = match byte {
            b'\r' => input.fill_buf()?.starts_with(b"\n"),
            _ => byte != b'\n',
        };
        lines += usize::from(!is_within_line);
    }
    Ok(lines)
}

/// The game as we would write it, if `text` is one game.
fn only_game(pgn: &[u8]) -> Option<Vec<u8>> {
    let mut reader = Reader::new(text::decoded(pgn));
    let game = reader.next()?.ok()?.ok()?;
    reader.next().is_none().then(|| game.to_bytes())
}
