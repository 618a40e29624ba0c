//! Reading and writing PGN.

use std::io::Read;

use super::{Game, IllegalMove, Move, Position, ReadError};
use crate::chess;
use crate::notation::pgn::{self as inner, Element, PgnError, Record};
use crate::notation::{quoted, text};

/// Reads a file of PGN a game at a time, in any common encoding, and goes on after a bad game.
///
/// ```
/// use cavalcade::PgnReader;
///
/// let file = "[White \"Fool\"]\n\n1. f3 e5 2. g4?? {Oh no} Qh4# 0-1\n\n1. e5 *";
/// let mut games = PgnReader::new(file.as_bytes());
/// let first = games.next().unwrap()?;
/// assert_eq!(first.tag("White").as_deref(), Some("Fool"));
/// assert!(first.game().unwrap().position().is_checkmate());
/// assert!(first.to_string().contains("2. g4 $4 {Oh no} 2... Qh4# 0-1"));
/// assert!(games.next().unwrap().is_err());
/// # Ok::<(), cavalcade::ReadError>(())
/// ```
#[derive(derive_more::Debug)]
#[debug("PgnReader {{ .. }}")]
pub struct PgnReader<R>(Option<inner::Reader<text::Decoded<R>>>);

impl<R: Read> PgnReader<R> {
    /// Reads from `input`, which needs no buffer.
    pub fn new(input: R) -> Self {
        Self(Some(inner::Reader::new(text::decoded(input))))
    }
}

impl<R: Read> Iterator for PgnReader<R> {
    type Item = Result<PgnGame, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match self.0.as_mut()?.next()? {
            Ok(Ok(record)) => Ok(PgnGame::wrap(record)),
            Ok(Err(PgnError { line, fault, .. })) => Err(ReadError::Text {
                line,
                cause: fault.to_string(),
            }),
            Err(cause) => {
                self.0 = None;
                Err(cause.into())
            }
        })
    }
}

/// A game with its tags, comments, glyphs and variations. It is displayed in the export format,
/// with a blank line after it, so that games written one after another make a file.
///
/// ```
/// use std::io::Write;
///
/// use cavalcade::{Game, PgnGame};
///
/// let mut game = PgnGame::from(&Game::default());
/// game.set_tag("Event", "Club night")?;
/// game.play(game.position().parse_move("e4")?)?;
/// game.add_comment("Best by test");
/// game.set_tag("Result", "1-0")?;
///
/// let mut file = Vec::new();
/// write!(file, "{game}")?;
/// assert!(file.ends_with(b"1. e4 {Best by test} 1-0\n\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, derive_more::Debug, derive_more::Display)]
#[display("{}", String::from_utf8_lossy(&record.to_bytes()))]
#[debug("PgnGame({:?})", self.to_string())]
pub struct PgnGame {
    pub(super) record: Record,
    end: chess::Position,
}

/// A piece of a game's move text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PgnElement {
    /// A move, of the main line or of the variation that is open.
    Move(Move),
    /// The turn passes.
    NullMove,
    /// A comment, without its braces.
    Comment(String),
    /// A numeric annotation glyph, such as 2 for `?`.
    Glyph(u8),
    /// An alternative to the last move begins.
    OpenVariation,
    /// It ends.
    CloseVariation,
}

/// A tag's name must be a word of ASCII letters, digits and underscores.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} cannot be the name of a tag", quoted(.0))]
pub struct TagNameError(String);

impl PgnGame {
    fn wrap(record: Record) -> Self {
        let end = record
            .main_line()
            .fold(record.start, |position, ply| ply.played_from(&position));
        Self { record, end }
    }

    /// Each tag's name and value, in order.
    pub fn tags(&self) -> impl Iterator<Item = (&str, String)> {
        self.record
            .tags
            .iter()
            .map(|tag| (tag.name(), String::from_utf8_lossy(&tag.value()).into()))
    }

    /// The value of a tag, whose name may be in any letter case.
    pub fn tag(&self, name: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.record.tag(name)?).into())
    }

    /// Sets a tag. `Result` also sets the result. The start cannot change, so a `FEN` that gives
    /// another is put right when the game is written.
    ///
    /// # Errors
    /// If `name` is not a word.
    pub fn set_tag(&mut self, name: &str, value: &str) -> Result<(), TagNameError> {
        let is_word = name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_word || !name.starts_with(char::is_alphanumeric) {
            return Err(TagNameError(name.into()));
        } else if name.eq_ignore_ascii_case("Result") {
            self.record.result = inner::tagged_result(value).unwrap_or(inner::NO_RESULT);
        }
        self.record.set_tag(name, Some(value));
        Ok(())
    }

    /// `1-0`, `0-1`, `1/2-1/2` or `*`, or an arbiter's `0-0`, `1/2-0` or `0-1/2`.
    pub fn result(&self) -> &str {
        self.record.result
    }

    /// The position before the first move.
    pub fn start(&self) -> Position {
        Position::wrap(&self.record.start)
    }

    /// The position at the end of the main line.
    pub fn position(&self) -> Position {
        Position::wrap(&self.end)
    }

    /// The main line, unless it has a null move, which the rules do not allow.
    pub fn game(&self) -> Option<Game> {
        self.record.game().map(Game)
    }

    /// All of the move text, in order.
    pub fn elements(&self) -> impl Iterator<Item = PgnElement> {
        self.record.movetext.iter().map(|element| match element {
            Element::Ply(ply) => ply
                .mv
                .map(Move::wrap)
                .map_or(PgnElement::NullMove, PgnElement::Move),
            Element::Comment(text) => PgnElement::Comment(String::from_utf8_lossy(text).into()),
            Element::Glyph(glyph) => PgnElement::Glyph(*glyph),
            Element::Open => PgnElement::OpenVariation,
            Element::Close => PgnElement::CloseVariation,
        })
    }

    /// Adds a move to the main line.
    ///
    /// # Errors
    /// If it is not legal there.
    pub fn play(&mut self, mv: Move) -> Result<(), IllegalMove> {
        let mv = self.position().checked(mv)?;
        self.record.movetext.push(mv.into());
        self.end = self.end.after(mv);
        Ok(())
    }

    /// Adds a comment after the last move.
    pub fn add_comment(&mut self, text: &str) {
        self.record.movetext.push(Element::Comment(text.into()));
    }

    /// Adds a numeric annotation glyph after the last move.
    pub fn add_glyph(&mut self, glyph: u8) {
        self.record.movetext.push(Element::Glyph(glyph));
    }
}

/// The game has no tags, and the result that the rules give it, if any.
impl From<&Game> for PgnGame {
    fn from(game: &Game) -> Self {
        let result = game
            .0
            .ending()
            .map_or(inner::NO_RESULT, |end| inner::result(end.winner()));
        Self::wrap(Record {
            result,
            ..Record::of(&game.0)
        })
    }
}
