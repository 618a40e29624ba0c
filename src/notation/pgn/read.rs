//! From tokens to games.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, BufRead};

use super::lexer::{Gap, Lexeme, Lexer, Token};
use super::{Cursor, DEEPEST_NESTING, Element, LARGEST_GAME, NO_RESULT, Ply, Record, Tag, words};
use crate::chess::{Game, Position};
use crate::notation::fen::{self, FenError};
use crate::notation::quoted;
use crate::notation::san::{self, MoveError};

/// What is wrong with a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Move(#[from] MoveError),
    #[error(transparent)]
    Fen(#[from] FenError),
    #[error("the variant {} is neither chess nor Chess960", quoted(.0))]
    Variant(String),
    #[error("the tag {} should be written as [Name \"value\"]", quoted(.0))]
    Tag(String),
    #[error("{} is not a glyph from $0 to $255", quoted(.0))]
    Glyph(String),
    #[error("a null move cannot answer a check")]
    NullMoveInCheck,
    #[error("a null move cannot be played here")]
    NullMove,
    #[error("a {0} is not closed")]
    Unclosed(&'static str),
    #[error("'{0}' closes nothing")]
    Unopened(char),
    #[error("'[' starts no tag")]
    StrayBracket,
    #[error("a variation has no move before it to replace")]
    VariationWithoutMove,
    #[error("variations are nested more than {DEEPEST_NESTING} deep")]
    TooDeep,
    #[error("the game is too large: over {} MiB", LARGEST_GAME >> 20)]
    TooLarge,
    #[error("the moves must be those of one game, without tags")]
    NotOneGame,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct PgnError {
    /// The game's number from 1, or none for stray text between games.
    pub game: Option<usize>,
    pub line: usize,
    pub fault: Fault,
}

impl fmt::Display for PgnError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(game) = self.game {
            write!(out, "game {game}, ")?;
        }
        write!(out, "line {}: {}", self.line, self.fault)
    }
}

/// Reads one game at a time, and goes on after a bad one.
pub struct Reader<R> {
    lexer: Lexer<R>,
    /// The token that ended the last game by beginning another.
    held: Option<Lexeme>,
    start: Position,
    games: usize,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Self {
        Self {
            lexer: Lexer::new(input),
            held: None,
            start: Position::start(),
            games: 0,
        }
    }

    /// How many games have been read, good or bad.
    pub fn games(&self) -> usize {
        self.games
    }

    fn read_game(&mut self) -> Option<Result<Record, PgnError>> {
        let mut draft = Draft::new(self.start);
        while let Some(lexeme) = self.held.take().or_else(|| self.lexer.next()) {
            if draft.ends_before(&lexeme) {
                self.held = Some(lexeme);
                break;
            }
            draft.add(lexeme);
            if draft.is_finished {
                while let Some(comment) = self.lexer.adjoining_comment() {
                    draft.add(comment);
                }
                break;
            }
        }
        self.games += usize::from(draft.is_game);
        let game = draft.is_game.then_some(self.games);
        let outcome = draft.finish()?;
        Some(outcome.map_err(|(line, fault)| PgnError { game, line, fault }))
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = io::Result<Result<Record, PgnError>>;

    fn next(&mut self) -> Option<Self::Item> {
        let game = self.read_game();
        self.lexer.source.error.take().map(Err).or(game.map(Ok))
    }
}

/// The main line of move text such as `1.e4 e5 2.Nf3`, played from `start`.
pub fn read_moves(start: &Position, text: &str) -> Result<Game, Fault> {
    let mut reader = Reader::new(text.as_bytes());
    reader.start = *start;
    let Some(record) = reader.read_game() else {
        return Ok(Game::new(*start));
    };
    let record = record.map_err(|error| error.fault)?;
    if !record.tags.is_empty() || reader.read_game().is_some() {
        return Err(Fault::NotOneGame);
    }
    record.game().ok_or(Fault::NullMove)
}

/// Whether a line starts with a tag or a move, and so shows its file to be PGN.
pub fn opens_a_game(line: &[u8]) -> bool {
    let mut lexer = Lexer::new(line);
    let mut tokens = std::iter::from_fn(|| lexer.next()).map(|lexeme| lexeme.token);
    match tokens.find(|token| !matches!(token, Token::Comment(_) | Token::Number { .. })) {
        Some(Token::Tag(tag)) => tag.is_ok(),
        Some(Token::Word(word)) => san::is_move_shaped(words::split_glyph(&word).0),
        _ => false,
    }
}

/// A game that is being read. After its first fault it only looks for its end.
struct Draft {
    record: Record,
    cursor: Cursor,
    tag_names: HashSet<String>,
    /// The offset of its first token.
    offset: Option<u64>,
    /// The line on which the outermost open variation began, and how many are open.
    variation_line: usize,
    depth: usize,
    /// Words of the main line, good or bad.
    words: usize,
    /// Whether it has a tag, a move, a move number or a result, as stray text has not.
    is_game: bool,
    is_past_tags: bool,
    is_finished: bool,
    fault: Option<(usize, Fault)>,
}

impl Draft {
    fn new(start: Position) -> Self {
        Self {
            record: Record {
                tags: Vec::new(),
                start,
                chess960: false,
                movetext: Vec::new(),
                result: NO_RESULT,
            },
            cursor: Cursor::new(start),
            tag_names: HashSet::new(),
            offset: None,
            variation_line: 0,
            depth: 0,
            words: 0,
            is_game: false,
            is_past_tags: false,
            is_finished: false,
            fault: None,
        }
    }

    /// Whether `next` begins another game, though this one has had no result.
    fn ends_before(&self, next: &Lexeme) -> bool {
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

    fn add(&mut self, lexeme: Lexeme) {
        self.note_structure(&lexeme);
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
                // Comments before the tags belong to no game.
                if !std::mem::replace(&mut self.is_game, true) {
                    *self = Self::new(self.record.start);
                    self.is_game = true;
                }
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
        match token {
            Token::Tag(tag) => self.add_tag(tag?)?,
            Token::Comment(text) => self.push(Element::Comment(text.trim_ascii().to_vec()))?,
            Token::Glyph(glyph) => self.push(Element::Glyph(glyph))?,
            Token::Open => self.push(Element::Open)?,
            Token::Close => self.push(Element::Close)?,
            Token::Word(word) => self.add_word(&word, line)?,
            Token::Result(result) if self.is_finished => {
                (self.record.result, self.is_game) = (result, true);
            }
            // A variation may quote another game, down to its result.
            Token::Result(_) => {}
            Token::Number { .. } => self.is_game = true,
            Token::Fault(fault) => return Err(fault),
        }
        Ok(())
    }

    fn add_tag(&mut self, tag: Tag) -> Result<(), Fault> {
        let (record, value) = (&mut self.record, tag.value());
        let text = String::from_utf8_lossy(&value);
        if tag.is("Result") {
            record.result = words::result(value.trim_ascii()).unwrap_or(NO_RESULT);
        } else if tag.is("Variant") {
            record.chess960 =
                words::is_chess960(&value).ok_or_else(|| Fault::Variant(text.into()))?;
        } else if tag.is("FEN") && !text.trim().is_empty() {
            record.start = fen::parse_guessing_variant(&text)?;
            self.cursor = Cursor::new(record.start);
        }
        record.tags.push(tag);
        Ok(())
    }

    fn add_word(&mut self, word: &str, line: usize) -> Result<(), Fault> {
        let (text, glyph) = words::split_glyph(word);
        let position = &self.cursor.position;
        let is_null = words::is_null_move(text);
        if is_null && position.in_check() {
            return Err(Fault::NullMoveInCheck);
        } else if is_null || !san::is_annotation(text) {
            let mv = (!is_null).then(|| san::parse(position, text)).transpose()?;
            self.push(Element::Ply(Ply { mv, line }))?;
            self.is_game = true;
        }
        glyph.map_or(Ok(()), |glyph| self.push(Element::Glyph(glyph)))
    }

    fn push(&mut self, element: Element) -> Result<(), Fault> {
        self.cursor.follow(&element)?;
        self.record.movetext.push(element);
        Ok(())
    }

    /// The game, or its fault with the line of that. None if there was nothing but comments.
    fn finish(mut self) -> Option<Result<Record, (usize, Fault)>> {
        let unclosed =
            (self.depth > 0).then_some((self.variation_line, Fault::Unclosed("variation")));
        self.record.chess960 |= self.record.start.needs_chess960();
        match self.fault.or(unclosed) {
            Some(fault) => Some(Err(fault)),
            None => self.is_game.then_some(Ok(self.record)),
        }
    }
}
