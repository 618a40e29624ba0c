//! A line from a client. Its commands are text, but a path in it is whatever bytes were sent.

use std::ffi::OsString;

/// Stands for a byte that is not UTF-8. It is one byte too, and no command accepts it.
const SUBSTITUTE: char = '\x1a';

pub struct Line {
    pub text: String,
    /// What was sent, byte for byte beside `text`.
    bytes: Vec<u8>,
}

impl Line {
    /// The line without the space around it or a byte-order mark, unless that leaves nothing.
    pub fn new(sent: &[u8]) -> Option<Self> {
        let mut whole = String::with_capacity(sent.len());
        for chunk in sent.utf8_chunks() {
            whole.push_str(chunk.valid());
            whole.extend(chunk.invalid().iter().map(|_| SUBSTITUTE));
        }
        let text = whole.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
        (!text.is_empty()).then(|| Self {
            bytes: beside(sent, &whole, text).into(),
            text: text.into(),
        })
    }

    /// What was sent for `part`, which is a slice of the text, or empty.
    pub fn as_sent(&self, part: &str) -> OsString {
        os_string(beside(&self.bytes, &self.text, part))
    }
}

/// The bytes that lie where `part` does in `text`.
fn beside<'a>(bytes: &'a [u8], text: &str, part: &str) -> &'a [u8] {
    let start = part.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    &bytes.get(start..).unwrap_or_default()[..part.len()]
}

#[cfg(unix)]
fn os_string(bytes: &[u8]) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(bytes.into())
}

/// Other systems name their files in Unicode.
#[cfg(not(unix))]
fn os_string(bytes: &[u8]) -> OsString {
    String::from_utf8_lossy(bytes).into_owned().into()
}
