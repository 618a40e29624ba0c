//! Text as people really save and send it.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// A longer line is skipped rather than stored.
pub const LONGEST_LINE: usize = 1 << 20;
/// A longer line is decoded in pieces, which end at a space so that no character is cut in two.
const LONG_PIECE: usize = 1 << 16;
/// A word this long is cut anywhere, as every reader refuses it.
const LONGEST_PIECE: usize = 8 << 20;

const DOS_END_OF_FILE: u8 = 0x1a;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the line is too long: over 1 MiB")]
pub struct TooLong;

/// The bytes of a text, with every line ending as LF, and without NULs or DOS end-of-file marks.
pub(super) struct Bytes<R> {
    input: io::Bytes<R>,
    after_return: bool,
}

impl<R: BufRead> Bytes<R> {
    pub fn new(input: R) -> Self {
        Self {
            input: input.bytes(),
            after_return: false,
        }
    }

    pub fn next(&mut self) -> io::Result<Option<u8>> {
        while let Some(byte) = self.input.next().transpose()? {
            if byte != 0 && byte != DOS_END_OF_FILE {
                let follows_return = std::mem::replace(&mut self.after_return, byte == b'\r');
                if byte != b'\n' || !follows_return {
                    return Ok(Some(if self.after_return { b'\n' } else { byte }));
                }
            }
        }
        Ok(None)
    }
}

/// A file's text in UTF-8, however it was saved. It stands in front of every reader of files.
///
/// It decodes a line at a time, so a pipe need not end first, and files that were joined may differ
/// in their encodings.
pub struct Decoded<R> {
    input: Bytes<BufReader<DecodeReaderBytes<R, Vec<u8>>>>,
    piece: Cursor<Vec<u8>>,
}

pub fn decoded<R: Read>(file: R) -> Decoded<R> {
    Decoded {
        input: Bytes::new(without_byte_order_mark(file)),
        piece: Cursor::default(),
    }
}

/// A file's bytes as they are, but for UTF-16, which becomes UTF-8.
pub fn without_byte_order_mark<R: Read>(file: R) -> BufReader<DecodeReaderBytes<R, Vec<u8>>> {
    BufReader::new(
        DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(file),
    )
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    /// The detector's way to ask for Western text where there is doubt, as PGN's standard does.
    const WESTERN: &[u8] = b"fr";
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let encoding = detector.guess(Some(WESTERN), Utf8Detection::Allow);
    encoding.decode_without_bom_handling(bytes).0
}

impl<R: Read> BufRead for Decoded<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.piece.fill_buf()?.is_empty() {
            let mut bytes = Vec::new();
            while let Some(byte) = self.input.next()? {
                bytes.push(byte);
                let is_full = bytes.len() >= [LONGEST_PIECE, LONG_PIECE][usize::from(byte == b' ')];
                if matches!(byte, b'\n' | b'}') || is_full {
                    break;
                }
            }
            if bytes.is_empty() {
                break;
            }
            // The brace that ends a comment must never be taken for half of a character.
            let brace = bytes.pop_if(|last| *last == b'}');
            // Files that were joined have a byte-order mark at each seam.
            self.piece = Cursor::new(decode(&bytes).replace('\u{feff}', "").into());
            self.piece.get_mut().extend(brace);
        }
        self.piece.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.piece.consume(amount);
    }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.piece.read(buffer)
    }
}

/// Lines as bytes, blank ones too. It never waits for a byte past the end of a line.
pub struct ByteLines<R>(Bytes<R>);

impl<R: BufRead> ByteLines<R> {
    pub fn new(input: R) -> Self {
        Self(Bytes::new(input))
    }
}

impl<R: BufRead> Iterator for ByteLines<R> {
    type Item = io::Result<Result<Vec<u8>, TooLong>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut line = Vec::new();
        loop {
            match self.0.next() {
                Err(cause) => return Some(Err(cause)),
                Ok(None) if line.is_empty() => return None,
                Ok(None | Some(b'\n')) if line.len() > LONGEST_LINE => {
                    return Some(Ok(Err(TooLong)));
                }
                Ok(None | Some(b'\n')) => return Some(Ok(Ok(line))),
                Ok(byte) => line.extend(byte.filter(|_| line.len() <= LONGEST_LINE)),
            }
        }
    }
}

/// A line that is not blank, trimmed, with its number from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextLine {
    pub number: usize,
    pub text: Result<String, TooLong>,
}

/// The lines of a text that are not blank.
pub struct Lines<R> {
    input: ByteLines<R>,
    number: usize,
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
            input: ByteLines::new(input),
            number: 0,
        }
    }
}

/// One line that a client sent.
pub fn text_of(line: &[u8]) -> String {
    decode(line).replace('\u{feff}', "").trim().into()
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<TextLine>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let text = match self.input.next()? {
                Ok(line) => line.map(|line| text_of(&line)),
                Err(cause) => return Some(Err(cause)),
            };
            self.number += 1;
            if text.as_deref() != Ok("") {
                let number = self.number;
                return Some(Ok(TextLine { number, text }));
            }
        }
    }
}
