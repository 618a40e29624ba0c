//! The bytes of a text in UTF-8, one at a time, with the means to put some back.

use std::io::{self, BufRead};

use crate::notation::text::Bytes;

pub(super) struct Source<R> {
    input: Option<Bytes<R>>,
    /// Bytes that were put back, the next one last.
    returned: Vec<u8>,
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
            input: Some(Bytes::new(input)),
            returned: Vec::new(),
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

    /// Takes the next character, if it is wanted and is not ASCII.
    pub fn eat_wide(&mut self, is_wanted: fn(char) -> bool) -> bool {
        let length = match self.peek() {
            Some(first @ 0xc0..) => first.leading_ones(),
            _ => return false,
        };
        let bytes: Vec<_> = (0..length).map_while(|_| self.next()).collect();
        let is_eaten = str::from_utf8(&bytes).is_ok_and(|text| text.starts_with(is_wanted));
        if !is_eaten {
            self.put_back(&bytes);
        }
        is_eaten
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
        match self.input.as_mut()?.next() {
            Ok(Some(byte)) => return Some(byte),
            end => (self.input, self.error) = (None, end.err()),
        }
        None
    }
}
