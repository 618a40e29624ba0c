//! Text as people really save and send it.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// A longer line is skipped rather than stored.
pub const LONGEST_LINE: usize = 1 << 20;
/// How much of a file in an older encoding is read ahead, to tell which.
const SAMPLE: u64 = 1 << 20;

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
/// It is passed on as it arrives for as long as it is UTF-8, so a pipe need not end first.
pub struct Decoded<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    decoder: Decoder,
    block: Cursor<String>,
}

pub fn decoded<R: Read>(file: R) -> Decoded<R> {
    Decoded {
        input: without_byte_order_mark(file),
        decoder: UTF_8.new_decoder_without_bom_handling(),
        block: Cursor::default(),
    }
}

/// The encoding of what [`without_byte_order_mark`] gives.
pub fn encoding_of(file: impl Read) -> io::Result<&'static Encoding> {
    let mut text = decoded(file);
    io::copy(&mut text, &mut io::sink())?;
    Ok(text.decoder.encoding())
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

impl<R: Read> Decoded<R> {
    fn next_bytes(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = self.input.fill_buf()?.to_vec();
        self.input.consume(bytes.len());
        while self.decoder.encoding() == UTF_8
            && let Err(error) = str::from_utf8(&bytes)
        {
            // A block may end in the middle of a character.
            let wanted = error.error_len().map_or(1, |_| SAMPLE);
            let found = (&mut self.input).take(wanted).read_to_end(&mut bytes)?;
            if wanted == SAMPLE || found == 0 {
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(&bytes, (found as u64) < wanted);
                let encoding = detector.guess(None, Utf8Detection::Deny);
                self.decoder = encoding.new_decoder_without_bom_handling();
            }
        }
        Ok(bytes)
    }
}

impl<R: Read> BufRead for Decoded<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.block.fill_buf()?.is_empty() {
            let bytes = self.next_bytes()?;
            if bytes.is_empty() {
                break;
            }
            let room = self.decoder.max_utf8_buffer_length(bytes.len());
            let mut text = String::with_capacity(room.unwrap_or_default());
            let _ = self.decoder.decode_to_string(&bytes, &mut text, false);
            // Files that were joined have a byte-order mark at each seam.
            self.block = Cursor::new(text.replace('\u{feff}', ""));
        }
        self.block.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.block.consume(amount);
    }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.block.read(buffer)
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
    input: Bytes<R>,
    number: usize,
}

impl<R: Read> Lines<Decoded<R>> {
    /// The lines of a file.
    pub fn new(file: R) -> Self {
        Self::conversation(decoded(file))
    }
}

impl<R: BufRead> Lines<R> {
    /// The lines that a client sends in UTF-8. This never waits for a byte past the end of a line, as
    /// looking for a byte-order mark would after a first line as short as `d`.
    pub fn conversation(input: R) -> Self {
        Self {
            input: Bytes::new(input),
            number: 0,
        }
    }

    /// The next line as it came, blank or not.
    pub fn next_bytes(&mut self) -> io::Result<Option<Result<Vec<u8>, TooLong>>> {
        let mut line = Vec::new();
        loop {
            match self.input.next()? {
                None if line.is_empty() => return Ok(None),
                None | Some(b'\n') if line.len() > LONGEST_LINE => return Ok(Some(Err(TooLong))),
                None | Some(b'\n') => return Ok(Some(Ok(line))),
                byte => line.extend(byte.filter(|_| line.len() <= LONGEST_LINE)),
            }
        }
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<TextLine>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let text = match self.next_bytes().transpose()? {
                Ok(line) => line.map(|it| String::from_utf8_lossy(&it).trim().to_owned()),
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
