//! Portable Game Notation: read as programs really write it, and written by the standard.
//!
//! The reader takes [decoded](super::text::decoded) text, so tags and comments are UTF-8.

mod draft;
mod fault;
mod lexer;
mod read;
mod source;
mod words;
mod write;

pub use fault::{DEEPEST_NESTING, Fault, LARGEST_GAME, PgnError};
pub use read::{Reader, opens_a_game, read_moves};
pub use words::tagged_result;

use super::fen;
use crate::chess::{Color, Game, Move, Position};

/// The result of a game that is in progress, or of which nothing is known.
pub const NO_RESULT: &str = "*";

/// One game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub tags: Vec<Tag>,
    pub start: Position,
    /// Whether the `Variant` tag or the castling rights say so.
    pub chess960: bool,
    /// Its moves are legal, and its variations are balanced and each follow a move.
    pub movetext: Vec<Element>,
    /// `1-0`, `0-1`, `1/2-1/2` or `*`, or an arbiter's `0-0`, `1/2-0` or `0-1/2`.
    pub result: &'static str,
}

/// Move text is kept flat, so that no depth of nesting needs recursion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Element {
    Ply(Ply),
    Comment(Vec<u8>),
    /// A numeric annotation glyph, such as 2 for `?`.
    Glyph(u8),
    /// Opens an alternative to the last move.
    Open,
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ply {
    /// None for a null move.
    pub mv: Option<Move>,
    /// The line of the file that it was read from, or 0.
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    name: String,
    /// What stands between the quotes: one line, in which every quote has its backslash.
    escaped: Vec<u8>,
}

/// The symbol of a glyph that judges its move.
pub fn judgement_symbol(glyph: u8) -> Option<&'static str> {
    ["!", "?", "!!", "??", "!?", "?!"]
        .get(usize::from(glyph).checked_sub(1)?)
        .copied()
}

/// The result of a finished game.
pub fn result(winner: Option<Color>) -> &'static str {
    match winner {
        Some(Color::White) => "1-0",
        Some(Color::Black) => "0-1",
        None => "1/2-1/2",
    }
}

impl Record {
    /// The value of the last tag of this name, in any letter case.
    pub fn tag(&self, name: &str) -> Option<Vec<u8>> {
        let mut tags = self.tags.iter();
        tags.rfind(|tag| tag.is(name)).map(Tag::value)
    }

    /// Gives the tag `name` a value, in its old place if it has one, or else removes it.
    pub fn set_tag(&mut self, name: &str, value: Option<&str>) {
        let new = value.map(|value| Tag::new(name, value));
        replace_tags(&mut self.tags, |tag| tag.is(name), new.as_slice());
    }

    /// The value of a tag, which is empty if there is none.
    pub fn text(&self, tag: &str) -> String {
        String::from_utf8_lossy(&self.tag(tag).unwrap_or_default()).into()
    }

    /// The start that the `FEN` tag gives under the `Variant` tag, and whether that is Chess960.
    fn tagged_start(fen: &str, variant: &str) -> Result<(Position, bool), Fault> {
        let says_960 = words::is_chess960(variant)?;
        let start = match says_960 {
            _ if fen.trim().is_empty() => Position::start(),
            Some(chess960) => fen::parse_variant(fen, chess960)?,
            None => fen::parse_guessing_variant(fen)?,
        };
        Ok((start, says_960 == Some(true) || start.needs_chess960()))
    }

    /// What was dropped from its `FEN` tag.
    pub fn repair(&self) -> Option<String> {
        fen::repair(&self.text("FEN"), &self.start)
    }

    pub fn main_line(&self) -> impl Iterator<Item = Ply> {
        let mut depth = 0;
        self.movetext.iter().filter_map(move |element| {
            match element {
                Element::Ply(ply) if depth == 0 => return Some(*ply),
                Element::Open => depth += 1,
                Element::Close => depth -= 1,
                _ => {}
            }
            None
        })
    }

    /// Takes out the main line, each move with the glyphs, comments and variations that follow it.
    /// What stands before the first move stays.
    pub fn take_turns(&mut self) -> Vec<(Ply, Vec<Element>)> {
        let (mut turns, mut depth) = (Vec::new(), 0);
        for element in std::mem::take(&mut self.movetext) {
            depth += usize::from(element == Element::Open);
            depth -= usize::from(element == Element::Close);
            match (element, turns.last_mut()) {
                (Element::Ply(ply), _) if depth == 0 => turns.push((ply, Vec::new())),
                (note, Some((_, notes))) => notes.push(note),
                (note, None) => self.movetext.push(note),
            }
        }
        turns
    }

    /// The main line, unless it has a null move, which the rules do not allow.
    pub fn game(&self) -> Option<Game> {
        let mut game = Game::new(self.start);
        for ply in self.main_line() {
            game.play(ply.mv?);
        }
        Some(game)
    }
}

/// Puts `new` where the first old tag stood, or else at the end.
fn replace_tags(tags: &mut Vec<Tag>, is_old: impl Fn(&Tag) -> bool, new: &[Tag]) {
    let place = tags.iter().position(&is_old).unwrap_or(tags.len());
    tags.retain(|tag| !is_old(tag));
    tags.splice(place..place, new.iter().cloned());
}

impl Default for Record {
    fn default() -> Self {
        Self::of(&Game::default())
    }
}

impl From<Move> for Ply {
    fn from(mv: Move) -> Self {
        Self {
            mv: Some(mv),
            line: 0,
        }
    }
}

impl Ply {
    pub fn played_from(self, position: &Position) -> Position {
        self.mv
            .map_or_else(|| position.after_null_move(), |mv| position.after(mv))
    }
}

impl Element {
    pub fn ply(&self) -> Option<Ply> {
        if let Self::Ply(ply) = *self {
            Some(ply)
        } else {
            None
        }
    }
}

impl From<Move> for Element {
    fn from(mv: Move) -> Self {
        Self::Ply(mv.into())
    }
}

impl Tag {
    /// `name` must be a word, and `value` may be any text.
    pub fn new(name: &str, value: impl AsRef<[u8]>) -> Self {
        let mut escaped = Vec::new();
        for &byte in value.as_ref() {
            escaped.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            escaped.push(if byte.is_ascii_control() { b' ' } else { byte });
        }
        Self {
            name: name.into(),
            escaped,
        }
    }

    /// From a value as it was written. Many programs escape nothing.
    fn repaired(name: String, written: &[u8]) -> Self {
        let (mut escaped, mut is_escaped) = (Vec::new(), false);
        for &byte in written {
            escaped.extend((byte == b'"' && !is_escaped).then_some(b'\\'));
            escaped.push(byte);
            is_escaped = byte == b'\\' && !is_escaped;
        }
        escaped.extend(is_escaped.then_some(b'\\'));
        Self { name, escaped }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn value(&self) -> Vec<u8> {
        let mut bytes = self.escaped.iter().copied().peekable();
        let unescaped = std::iter::from_fn(|| {
            let byte = bytes.next()?;
            let quoted = bytes.next_if(|next| byte == b'\\' && matches!(next, b'"' | b'\\'));
            Some(quoted.unwrap_or(byte))
        });
        unescaped.collect()
    }
}

/// Where a walk through move text stands, in the main line and in each open variation.
#[derive(Default)]
struct Cursor {
    position: Position,
    /// The position before this line's last move, from which a variation would start.
    previous: Option<Position>,
    outer: Vec<(Position, Option<Position>)>,
}

impl Cursor {
    fn new(position: Position) -> Self {
        Self {
            position,
            previous: None,
            outer: Vec::new(),
        }
    }

    fn follow(&mut self, element: &Element) -> Result<(), Fault> {
        match element {
            Element::Ply(Ply { mv: None, .. }) if self.position.in_check() => {
                return Err(Fault::NullMoveInCheck);
            }
            Element::Ply(ply) => {
                self.previous = Some(self.position);
                self.position = ply.played_from(&self.position);
            }
            Element::Open if self.outer.len() == DEEPEST_NESTING => return Err(Fault::TooDeep),
            Element::Open => {
                let branch = self.previous.ok_or(Fault::VariationWithoutMove)?;
                self.outer.push((self.position, self.previous.take()));
                self.position = branch;
            }
            Element::Close => {
                (self.position, self.previous) = self.outer.pop().ok_or(Fault::Unopened(')'))?;
            }
            Element::Comment(_) | Element::Glyph(_) => {}
        }
        Ok(())
    }
}
