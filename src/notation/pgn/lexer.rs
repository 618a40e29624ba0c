//! From bytes to tokens. No token holds more than a game may, however long it runs.

use std::io::BufRead;

use super::source::Source;
use super::{Fault, LARGEST_GAME, NO_RESULT, Tag, words};

/// Far more than any move or tag name, and enough to quote in a message.
const LONGEST_WORD: usize = 255;
/// How far past a comment's closing brace another is looked for, if it holds an opening one.
const LONGEST_NESTING: usize = 1 << 16;

pub(super) enum Token {
    Tag(Result<Tag, Fault>),
    Comment(Vec<u8>),
    Glyph(u8),
    Open,
    Close,
    /// A move number. `is_first` is for `1.`, with which a game may begin.
    Number {
        is_first: bool,
    },
    Result(&'static str),
    /// What should be a move.
    Word(String),
    Fault(Fault),
}

/// What stands between a token and the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    Space,
    LineBreak,
    BlankLine,
}

pub(super) struct Lexeme {
    pub token: Token,
    pub gap: Gap,
    pub line: usize,
    pub last_line: usize,
    /// The offsets at which it starts and ends.
    pub span: (u64, u64),
}

pub(super) struct Lexer<R> {
    pub source: Source<R>,
    gap: Gap,
    /// The offset up to which a comment's partner brace has been looked for in vain.
    searched: u64,
}

impl<R: BufRead> Lexer<R> {
    pub fn new(input: R) -> Self {
        Self {
            source: Source::new(input),
            gap: Gap::BlankLine,
            searched: 0,
        }
    }

    pub fn next(&mut self) -> Option<Lexeme> {
        while self.skip_gap() {}
        let (line, start) = (self.source.line, self.source.offset);
        let token = match self.source.next()? {
            b'[' => self.tag(),
            b'{' => self.comment(),
            b';' => Token::Comment(self.source.run(LARGEST_GAME, |byte| byte != b'\n')),
            b'(' => Token::Open,
            b')' => Token::Close,
            b'*' => Token::Result(NO_RESULT),
            b'$' => self.glyph(),
            byte @ (b'}' | b']') => Token::Fault(Fault::Unopened(byte.into())),
            byte => self.word(byte),
        };
        Some(Lexeme {
            token,
            gap: std::mem::replace(&mut self.gap, Gap::Space),
            line,
            last_line: self.source.line,
            span: (start, self.source.offset),
        })
    }

    /// Whether a blank line comes before the next token. It reads no further than that line.
    pub fn is_at_blank_line(&mut self) -> bool {
        while self.gap < Gap::BlankLine && self.skip_gap() {}
        self.gap == Gap::BlankLine
    }

    /// Passes over one space, line break or escaped line, if there is one.
    fn skip_gap(&mut self) -> bool {
        match self.source.peek() {
            Some(b'\n') if self.gap == Gap::Space => self.gap = Gap::LineBreak,
            Some(b'\n') => self.gap = Gap::BlankLine,
            Some(b'%' | b'#') if self.gap > Gap::Space => {
                self.source.run(0, |byte| byte != b'\n');
            }
            Some(byte) if byte <= b' ' || byte == b',' => {}
            _ => return self.source.eat_wide(is_wide_space),
        }
        self.source.next();
        true
    }

    fn skip_space(&mut self) -> bool {
        self.source.next_if(is_space).is_some() || self.source.eat_wide(is_wide_space)
    }

    fn tag(&mut self) -> Token {
        while self.skip_space() {}
        let name = self.source.run(LONGEST_WORD, is_in_tag_name);
        let name = String::from_utf8_lossy(&name).into_owned();
        if !name.starts_with(|letter: char| letter.is_ascii_alphanumeric()) {
            return Token::Fault(Fault::StrayBracket);
        }
        while self.skip_space() || self.source.eat(b"\n") {}
        let value = self.source.eat(b"\"").then(|| self.tag_value()).flatten();
        match value {
            Some(value) => Token::Tag(Ok(Tag::repaired(name, &value))),
            None if self.gap == Gap::Space => Token::Fault(Fault::Tag(name)),
            None => {
                let rest = |byte| !matches!(byte, b'\n' | b'[' | b']');
                self.source.run(0, rest);
                self.source.eat(b"]");
                Token::Tag(Err(Fault::Tag(name)))
            }
        }
    }

    /// Quotes and backslashes are often left unescaped, so a value ends only at `"]`, and does so
    /// even after a backslash if the line ends there.
    fn tag_value(&mut self) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        while let Some(byte) = self.source.next_if(|byte| byte != b'\n') {
            if byte == b']'
                && let Some(value) = text.trim_ascii_end().strip_suffix(b"\"")
            {
                let backslashes = value.iter().rev().take_while(|&&byte| byte == b'\\');
                if backslashes.count().is_multiple_of(2) || self.is_at_line_end() {
                    return Some(value.to_vec());
                }
            }
            // The game is too large by now, and only the tag's end matters.
            if text.len() > LARGEST_GAME {
                text.clear();
            }
            text.push(byte);
        }
        None
    }

    fn is_at_line_end(&mut self) -> bool {
        let spaces = self.source.run(LONGEST_WORD, is_space);
        let is_at_end = self.source.peek().is_none_or(|byte| byte == b'\n');
        self.source.put_back(&spaces);
        is_at_end
    }

    /// A comment that lacks its brace must not swallow the games after it. So if a line in it starts
    /// like a tag, and the next brace is not a closing one, reading resumes at that line.
    fn comment(&mut self) -> Token {
        let (mut text, mut next_game) = (Vec::new(), None);
        while let Some(byte) = self.source.next() {
            text.push(byte);
            match byte {
                b'}' => {
                    self.close_inner_comments(&mut text);
                    text.pop();
                    return Token::Comment(text);
                }
                b'"' if next_game.is_none() => next_game = start_of_tag_line(&text),
                b'{' if next_game.is_some() => break,
                _ => {}
            }
            if text.len() > LARGEST_GAME {
                if next_game.is_some() {
                    break;
                }
                text.drain(..text.len() - LONGEST_WORD);
            }
        }
        self.source
            .put_back(&text[next_game.unwrap_or(text.len())..]);
        Token::Fault(Fault::Unclosed("comment"))
    }

    /// By the standard, the first closing brace ends a comment. But programs quote one comment in
    /// another, so `text` goes on to a later brace that would otherwise close nothing.
    fn close_inner_comments(&mut self, text: &mut Vec<u8>) {
        let (end, mut open) = (text.len(), 0_usize);
        let mut owed = text.iter().filter(|&&byte| byte == b'{').count();
        let mut kept = end;
        while owed > 0 && self.source.offset >= self.searched && text.len() - end < LONGEST_NESTING
        {
            let Some(byte) = self.source.next() else {
                break;
            };
            let starts_line = text.last() == Some(&b'\n');
            text.push(byte);
            match byte {
                b'{' => open += 1,
                b'}' if open > 0 => open -= 1,
                b'}' => (owed, kept) = (owed - 1, text.len()),
                // A brace after these may be in a tag, a line's comment or another game.
                b'"' | b';' if open == 0 => break,
                b'\n' | b'%' | b'#' if starts_line && open == 0 => break,
                _ => {}
            }
        }
        self.searched = self.searched.max(self.source.offset);
        self.source.put_back(&text.split_off(kept));
    }

    fn glyph(&mut self) -> Token {
        let digits = self.source.run(LONGEST_WORD, |byte| byte.is_ascii_digit());
        let digits = String::from_utf8_lossy(&digits);
        match digits.parse() {
            Ok(glyph) => Token::Glyph(glyph),
            Err(_) => Token::Fault(Fault::Glyph(format!("${digits}"))),
        }
    }

    fn word(&mut self, first: u8) -> Token {
        let mut word = vec![first];
        while word.len() < LONGEST_WORD {
            if self.source.eat_wide(is_wide_space) {
                self.source.put_back(b" ");
            }
            let Some(byte) = self.source.next_if(is_in_word) else {
                break;
            };
            word.push(byte);
        }
        if let Some(result) = words::result(&String::from_utf8_lossy(&word)) {
            return Token::Result(result);
        }
        let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let rest = &word[digits..];
        let is_dotted = rest.starts_with(b".") || rest.starts_with("…".as_bytes());
        let is_bare =
            matches!(first, b'1'..=b'9') && rest.first().is_none_or(u8::is_ascii_alphabetic);
        if is_dotted || is_bare {
            self.source.put_back(rest);
            let is_first = self.dots() == 1 && word[..digits] == *b"1";
            return Token::Number { is_first };
        }
        if matches!(word.last(), Some(b'1' | b'8')) {
            let mut promotions =
                ["(Q)", "(R)", "(B)", "(N)", "(q)", "(r)", "(b)", "(n)"].into_iter();
            let promotion = promotions.find(|piece| self.source.eat(piece.as_bytes()));
            word.extend(promotion.unwrap_or_default().bytes());
        }
        Token::Word(String::from_utf8_lossy(&word).into())
    }

    /// Counts the dots after a move number, which may be spaced, as in `1. ... e5`.
    fn dots(&mut self) -> usize {
        let mut dots = 0;
        loop {
            if self.source.eat(b".") {
                dots += 1;
            } else if self.source.eat("…".as_bytes()) {
                dots += 3;
            } else if !self.skip_space() {
                return dots;
            }
        }
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// A space beyond ASCII's, or a mark that takes up no room.
fn is_wide_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

fn is_in_word(byte: u8) -> bool {
    byte > b' ' && !b"[]{}();*$,".contains(&byte)
}

fn is_in_tag_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_+#=:-.".contains(&byte)
}

/// Where the line break is, if `text` ends in a line such as `[Event "`.
fn start_of_tag_line(text: &[u8]) -> Option<usize> {
    let named = text.strip_suffix(b"\"")?.trim_ascii_end();
    let bracket = named.iter().rposition(|&byte| !is_in_tag_name(byte))?;
    let line_break = named[..bracket].iter().rposition(|&byte| !is_space(byte))?;
    (named[bracket] == b'[' && bracket + 1 < named.len() && named[line_break] == b'\n')
        .then_some(line_break)
}
