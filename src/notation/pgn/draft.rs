//! From tokens to one game.

use std::collections::HashSet;
use std::ops::Range;

use super::lexer::{Gap, Lexeme, Token};
use super::words::{self, DOUBLE_FORFEIT};
use super::{Cursor, Element, Fault, LARGEST_GAME, NO_RESULT, Ply, Record, Tag};
use crate::chess::Position;
use crate::notation::intent::plain;
use crate::notation::san::{self, MoveError};

/// What the last token, comments aside, means for the next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Last {
    /// A move number, after which a move is due.
    Number,
    /// A glyph that is also the letter of a piece: `N`, or `D`, a queen in much of Europe.
    Letter(char),
    /// `0-0` in a double forfeit: the result, unless more follows. It would be at this index.
    Zeros { line: usize, index: usize },
    #[default]
    Other,
}

/// A game that is being read. After its first fault it only looks for its end.
#[derive(Default)]
pub(super) struct Draft {
    record: Record,
    cursor: Cursor,
    tag_names: HashSet<String>,
    /// The values of these two tags, which may come in either order.
    fen: String,
    variant: String,
    /// The offset of its first token.
    offset: Option<u64>,
    pub lines: Option<Range<usize>>,
    /// The line on which the outermost open variation began, and how many are open.
    variation_line: usize,
    depth: usize,
    /// Words of the main line, good or bad.
    words: usize,
    /// Whether it has a tag, a move, a move number or a result, as stray text has not.
    pub is_game: bool,
    pub is_past_tags: bool,
    pub is_finished: bool,
    last: Last,
    fault: Option<(usize, Fault)>,
}

impl Draft {
    pub fn new(start: Position) -> Self {
        Self {
            record: Record {
                start,
                ..Record::default()
            },
            cursor: Cursor::new(start),
            ..Self::default()
        }
    }

    /// Whether `next` begins another game, though this one has had no result.
    pub fn ends_before(&self, next: &Lexeme) -> bool {
        let is_stray = self.fault.is_some() && !self.is_game;
        match &next.token {
            Token::Tag(_) if self.is_past_tags => true,
            Token::Tag(Ok(tag)) => {
                self.tag_names.contains(&tag.name)
                    && (next.gap == Gap::BlankLine || tag.is("Event"))
            }
            Token::Number { is_first: true } if self.depth == 0 => match next.gap {
                Gap::Space => false,
                Gap::LineBreak => is_stray || self.words > 1,
                Gap::BlankLine => is_stray || self.words > 0,
            },
            _ => false,
        }
    }

    pub fn add(&mut self, lexeme: Lexeme) {
        self.note_structure(&lexeme);
        self.lines.get_or_insert(lexeme.line..0).end = lexeme.last_line + 1;
        if self.fault.is_none() {
            let size = lexeme.span.1 - *self.offset.get_or_insert(lexeme.span.0);
            let added = match lexeme.token {
                Token::Fault(fault) => Err(fault),
                _ if size > LARGEST_GAME as u64 => Err(Fault::TooLarge),
                token => self.add_token(token, lexeme.line),
            };
            self.fault = added.err().map(|fault| (lexeme.line, fault));
        }
    }

    /// Keeps what is needed to find the end of the game.
    fn note_structure(&mut self, lexeme: &Lexeme) {
        match &lexeme.token {
            Token::Comment(_) => return,
            Token::Tag(tag) => {
                self.is_game = true;
                if let (Ok(tag), None) = (tag, &self.fault) {
                    self.tag_names.insert(tag.name.clone());
                }
                return;
            }
            Token::Open => {
                if self.depth == 0 {
                    self.variation_line = lexeme.line;
                }
                self.depth += 1;
            }
            Token::Close => self.depth = self.depth.saturating_sub(1),
            Token::Word(_) => self.words += usize::from(self.depth == 0),
            Token::Result(_) => self.is_finished = self.depth == 0,
            _ => {}
        }
        self.is_past_tags = true;
    }

    fn add_token(&mut self, token: Token, line: usize) -> Result<(), Fault> {
        let last = match token {
            Token::Comment(_) => Last::Other,
            _ => std::mem::replace(&mut self.last, Last::Other),
        };
        if let Last::Zeros { line, index } = last {
            let comments = self.record.movetext.split_off(index);
            self.add_move(DOUBLE_FORFEIT, line)?;
            self.record.movetext.extend(comments);
        }
        match token {
            Token::Tag(tag) => self.add_tag(tag?)?,
            Token::Comment(text) => self.push(Element::Comment(on_one_line(&text)))?,
            Token::Glyph(glyph) => self.push(Element::Glyph(glyph))?,
            Token::Open => self.push(Element::Open)?,
            Token::Close => self.push(Element::Close)?,
            Token::Word(word) => self.add_word(&word, line, last)?,
            Token::Result(result) if self.is_finished => self.add_result(result)?,
            Token::Result(NO_RESULT) => {}
            // A variation may quote another game, down to its result.
            Token::Result(result) => self.push(Element::Comment(result.into()))?,
            Token::Number { .. } => (self.is_game, self.last) = (true, Last::Number),
            Token::Fault(fault) => return Err(fault),
        }
        Ok(())
    }

    fn add_tag(&mut self, tag: Tag) -> Result<(), Fault> {
        let (record, value) = (&mut self.record, tag.value());
        let text = String::from_utf8_lossy(&value);
        if tag.is("Result") {
            record.result = words::tagged_result(&text).unwrap_or(NO_RESULT);
        } else if tag.is("FEN") || tag.is("Variant") {
            match tag.is("FEN") {
                true => self.fen = text.into(),
                false => self.variant = text.into(),
            }
            (record.start, record.chess960) = Record::tagged_start(&self.fen, &self.variant)?;
            self.cursor = Cursor::new(record.start);
        }
        record.tags.push(tag);
        Ok(())
    }

    /// A result that is known stands, whether the tag or the move text gives it.
    fn add_result(&mut self, moves: &'static str) -> Result<(), Fault> {
        self.is_game = true;
        match self.record.result {
            NO_RESULT => self.record.result = moves,
            tag if moves != tag && moves != NO_RESULT => {
                return Err(Fault::TwoResults { tag, moves });
            }
            _ => {}
        }
        Ok(())
    }

    fn add_word(&mut self, word: &str, line: usize, last: Last) -> Result<(), Fault> {
        let (text, glyphs) = words::split_glyphs(word);
        let is_move_due = last == Last::Number || self.cursor.previous.is_none();
        if let Last::Letter(letter) = last
            && let piece = if letter == 'D' { 'Q' } else { letter }
            && let Ok(_) | Err(MoveError::Ambiguous { .. }) =
                san::parse(&self.cursor.position, &format!("{piece}{text}"))
        {
            return Err(Fault::DetachedPiece(format!("{letter} {word}")));
        }
        match word.parse() {
            Ok('N' | 'D') if is_move_due => return Err(MoveError::Unreadable(word.into()).into()),
            Ok(letter @ ('N' | 'D')) => self.last = Last::Letter(letter),
            _ => {}
        }
        let may_be_result = self.record.result == DOUBLE_FORFEIT && self.depth == 0;
        if may_be_result && last != Last::Number && plain(word) == DOUBLE_FORFEIT {
            let index = self.record.movetext.len();
            self.last = Last::Zeros { line, index };
        } else if !san::is_annotation(text) {
            self.add_move(text, line)?;
        }
        let mover = !self.cursor.position.side_to_move();
        let mut glyphs = glyphs.into_iter();
        glyphs.try_for_each(|glyph| self.push(Element::Glyph(words::glyph_for(glyph, mover))))
    }

    fn add_move(&mut self, text: &str, line: usize) -> Result<(), Fault> {
        let is_move = !words::is_null_move(text);
        let mv = is_move
            .then(|| san::parse(&self.cursor.position, text))
            .transpose()?;
        self.push(Element::Ply(Ply { mv, line }))?;
        self.is_game = true;
        Ok(())
    }

    fn push(&mut self, element: Element) -> Result<(), Fault> {
        self.cursor.follow(&element)?;
        self.record.movetext.push(element);
        Ok(())
    }

    /// The game, or its fault with the line of that. None if there was nothing but comments.
    pub fn finish(self) -> Option<Result<Record, (usize, Fault)>> {
        let unclosed =
            (self.depth > 0).then_some((self.variation_line, Fault::Unclosed("variation")));
        match self.fault.or(unclosed) {
            Some(fault) => Some(Err(fault)),
            None => self.is_game.then_some(Ok(self.record)),
        }
    }
}

/// Where a comment's lines break means nothing, and changes whenever it is written.
fn on_one_line(comment: &[u8]) -> Vec<u8> {
    let words = comment.split(u8::is_ascii_whitespace);
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(&b' ')
}
