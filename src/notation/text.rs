//! Lines of text as people really save and send them.

use std::io::{self, BufRead, Read};

/// A longer line is skipped rather than stored.
pub const LONGEST_LINE: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the line is too long: over 1 MiB")]
pub struct TooLong;

/// A line that is not blank, trimmed, with its number from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextLine {
    pub number: usize,
    pub text: Result<String, TooLong>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Unknown,
    /// UTF-8, or Latin-1 for a line that is not valid UTF-8.
    Bytes,
    Utf16 {
        big_endian: bool,
    },
}

/// Reads lines ended by LF, CRLF or CR, without byte-order marks, NULs or DOS end-of-file marks.
/// It never reads past the end of a line, so it serves a conversation as well as a file.
pub struct Lines<R> {
    input: R,
    encoding: Encoding,
    number: usize,
    after_return: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self {
            input,
            encoding: Encoding::Unknown,
            number: 0,
            after_return: false,
        }
    }

    fn next_byte(&mut self) -> io::Result<Option<u8>> {
        self.input.by_ref().bytes().next().transpose()
    }

    fn next_unit(&mut self) -> io::Result<Option<u16>> {
        let Some(first) = self.next_byte()? else {
            return Ok(None);
        };
        if self.encoding == Encoding::Unknown {
            self.encoding = Encoding::Bytes;
            if first >= 0xfe && self.input.fill_buf()?.first() == Some(&(first ^ 1)) {
                self.input.consume(1);
                self.encoding = Encoding::Utf16 {
                    big_endian: first == 0xfe,
                };
                return self.next_unit();
            }
        }
        let Encoding::Utf16 { big_endian } = self.encoding else {
            return Ok(Some(first.into()));
        };
        let pair = [first, self.next_byte()?.unwrap_or(0)];
        Ok(Some(if big_endian {
            u16::from_be_bytes(pair)
        } else {
            u16::from_le_bytes(pair)
        }))
    }

    fn next_line(&mut self) -> io::Result<Option<Result<String, TooLong>>> {
        const DOS_END: u16 = 0x1a;
        let (mut units, mut is_last) = (Vec::new(), true);
        while let Some(unit) = self.next_unit()? {
            if unit == 0 || unit == DOS_END {
                continue;
            }
            let follows_return =
                std::mem::replace(&mut self.after_return, unit == u16::from(b'\r'));
            if self.after_return || unit == u16::from(b'\n') && !follows_return {
                is_last = false;
                break;
            } else if unit != u16::from(b'\n') && units.len() <= LONGEST_LINE {
                units.push(unit);
            }
        }
        self.number += 1;
        let text = || {
            if units.len() > LONGEST_LINE {
                Err(TooLong)
            } else {
                Ok(self.decode(&units))
            }
        };
        Ok((!is_last || !units.is_empty()).then(text))
    }

    fn decode(&self, units: &[u16]) -> String {
        let bytes = || units.iter().map(|&unit| unit as u8).collect();
        let utf8 = (self.encoding == Encoding::Bytes)
            .then(|| String::from_utf8(bytes()).ok())
            .flatten();
        // Latin-1 is the first 256 code points, so it reads as UTF-16 does.
        let text = utf8
            .unwrap_or_else(|| String::from_utf16_lossy(units).replace("\u{ef}\u{bb}\u{bf}", ""));
        text.replace('\u{feff}', "").trim().into()
    }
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
