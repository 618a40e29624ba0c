//! Lines of text as people really save and send them.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// A longer line is skipped rather than stored.
pub const LONGEST_LINE: usize = 1 << 20;

const DOS_END_OF_FILE: u8 = 0x1a;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the line is too long: over 1 MiB")]
pub struct TooLong;

/// A line that is not blank, trimmed, with its number from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextLine {
    pub number: usize,
    pub text: Result<String, TooLong>,
}

pub type Decoded<R> = BufReader<DecodeReaderBytes<R, Vec<u8>>>;

/// A file's bytes without its byte-order mark: UTF-16 becomes UTF-8, and the rest is untouched.
pub fn decoded<R: Read>(file: R) -> Decoded<R> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    BufReader::new(decoder.utf8_passthru(true).strip_bom(true).build(file))
}

/// Reads lines ended by LF, CRLF or CR, without byte-order marks, NULs or DOS end-of-file marks.
pub struct Lines<R> {
    input: R,
    number: usize,
    after_return: bool,
}

impl<R: Read> Lines<Decoded<R>> {
    /// The lines of a file.
    pub fn new(file: R) -> Self {
        Self::conversation(decoded(file))
    }
}

impl<R: BufRead> Lines<R> {
    /// The lines that a client sends. This never waits for a byte past the end of a line, as
    /// looking for a byte-order mark would after a first line as short as `d`.
    pub fn conversation(input: R) -> Self {
        Self {
            input,
            number: 0,
            after_return: false,
        }
    }

    fn next_line(&mut self) -> io::Result<Option<Result<String, TooLong>>> {
        let (mut line, mut is_last) = (Vec::new(), true);
        for byte in self.input.by_ref().bytes() {
            let byte = byte?;
            if byte == 0 || byte == DOS_END_OF_FILE {
                continue;
            }
            let follows_return = std::mem::replace(&mut self.after_return, byte == b'\r');
            if self.after_return || byte == b'\n' && !follows_return {
                is_last = false;
                break;
            } else if byte != b'\n' && line.len() <= LONGEST_LINE {
                line.push(byte);
            }
        }
        self.number += 1;
        let text = || {
            (line.len() <= LONGEST_LINE)
                .then(|| text_of(&line))
                .ok_or(TooLong)
        };
        Ok((!is_last || !line.is_empty()).then(text))
    }
}

/// cutechess sends a path in Latin-1, whatever the file system calls it, and other clients in UTF-8.
pub fn text_of(line: &[u8]) -> String {
    // Files that were joined have a mark at each seam.
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
    let text =
        str::from_utf8(line).map_or_else(|_| encoding_rs::mem::decode_latin1(line), Into::into);
    text.replace('\u{feff}', "").trim().into()
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<TextLine>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.next_line().transpose()? {
                Ok(Ok(text)) if text.is_empty() => {}
                other => {
                    return Some(other.map(|text| TextLine {
                        number: self.number,
                        text,
                    }));
                }
            }
        }
    }
}
