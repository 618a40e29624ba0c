//! The bytes of a file, one at a time, with the means to put some back.

use std::io::{self, BufRead, Bytes};

const DOS_END: u8 = 0x1a;

/// Gives every line ending as LF, and leaves out NULs and DOS end-of-file marks.
pub(super) struct Source<R> {
    input: Option<Bytes<R>>,
    /// Bytes that were put back, the next one last.
    returned: Vec<u8>,
    after_return: bool,
    /// The next byte's line, from 1.
    pub line: usize,
    /// How many bytes have been taken.
    pub offset: u64,
    /// What ended the input early.
    pub error: Option<io::Error>,
}

impl<R: BufRead> Source<R> {
    pub fn new(input: R) -> Self {
        Self {
            input: Some(input.bytes()),
            returned: Vec::new(),
            after_return: false,
            line: 1,
            offset: 0,
            error: None,
        }
    }

    pub fn next(&mut self) -> Option<u8> {
        let byte = self.returned.pop().or_else(|| self.fetch())?;
        self.line += usize::from(byte == b'\n');
        self.offset += 1;
        Some(byte)
    }

    pub fn next_if(&mut self, is_wanted: impl FnOnce(u8) -> bool) -> Option<u8> {
        self.peek().filter(|&byte| is_wanted(byte))?;
        self.next()
    }

    pub fn peek(&mut self) -> Option<u8> {
        if self.returned.is_empty() {
            let byte = self.fetch();
            self.returned.extend(byte);
        }
        self.returned.last().copied()
    }

    /// Takes `expected`, if that is what comes next.
    pub fn eat(&mut self, expected: &[u8]) -> bool {
        let is_next = |&&wanted: &&u8| self.next_if(|byte| byte == wanted).is_some();
        let matched = expected.iter().take_while(is_next).count();
        if matched < expected.len() {
            self.put_back(&expected[..matched]);
        }
        matched == expected.len()
    }

    /// Takes a run of bytes, and returns the first `most` of them.
    pub fn run(&mut self, most: usize, belongs: impl Fn(u8) -> bool) -> Vec<u8> {
        let mut run = Vec::new();
        while let Some(byte) = self.next_if(&belongs) {
            run.extend((run.len() < most).then_some(byte));
        }
        run
    }

    /// Undoes the taking of `bytes`.
    pub fn put_back(&mut self, bytes: &[u8]) {
        self.line -= bytes.iter().filter(|&&byte| byte == b'\n').count();
        self.offset -= bytes.len() as u64;
        self.returned.extend(bytes.iter().rev());
    }

    fn fetch(&mut self) -> Option<u8> {
        loop {
            match self.input.as_mut()?.next() {
                Some(Ok(0 | DOS_END)) => {}
                Some(Ok(byte)) => {
                    let follows_return = std::mem::replace(&mut self.after_return, byte == b'\r');
                    if byte != b'\n' || !follows_return {
                        return Some(if self.after_return { b'\n' } else { byte });
                    }
                }
                end => (self.input, self.error) = (None, end.and_then(Result::err)),
            }
        }
    }
}
