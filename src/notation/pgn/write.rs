//! From games to bytes.

use std::time::{SystemTime, UNIX_EPOCH};

use time::UtcDateTime;

use super::{Cursor, Element, NO_RESULT, Record, Tag, words};
use crate::chess::{Color, Game, Position};
use crate::notation::{fen, san};

const LINE_WIDTH: usize = 79;
const UNKNOWN_DATE: &str = "????.??.??";
/// The tags that every game has, in their order.
const ROSTER: [&str; 7] = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];

impl Record {
    /// A game that was played here. `players` are White and Black, and `result` is `*` while it lasts.
    pub fn casual(game: &Game, players: [&str; 2], result: &str, played: SystemTime) -> Self {
        let (start, chess960) = (*game.start(), game.start().needs_chess960());
        let mut tags = vec![
            Tag::new("Event", "Casual game"),
            Tag::new("Date", date(played).as_deref().unwrap_or(UNKNOWN_DATE)),
            Tag::new("Round", "-"),
            Tag::new("White", players[0]),
            Tag::new("Black", players[1]),
        ];
        tags.extend(chess960.then(|| Tag::new("Variant", "Chess960")));
        if start != Position::start() {
            tags.extend([Tag::new("SetUp", "1"), Tag::new("FEN", fen::write(&start))]);
        }
        Self {
            tags,
            start,
            chess960,
            movetext: game.moves().iter().map(|&mv| mv.into()).collect(),
            result: words::result(result.as_bytes()).unwrap_or(NO_RESULT),
        }
    }

    /// The game and a blank line. The seven required tags come first, and are supplied if missing.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for tag in self.export_tags() {
            text.extend([b"[", tag.name.as_bytes(), b" \"", &tag.escaped, b"\"]\n"].concat());
        }
        text.push(b'\n');
        let mut column = 0;
        for word in self.words() {
            if column > 0 {
                let fits = column + word.len() < LINE_WIDTH;
                text.push(if fits { b' ' } else { b'\n' });
                column = if fits { column + 1 } else { 0 };
            }
            column += word.len();
            text.extend(word);
        }
        text.extend(b"\n\n");
        text
    }

    fn export_tags(&self) -> Vec<Tag> {
        let missing = ROSTER.into_iter().filter(|name| self.tag(name).is_none());
        let supplied = missing.map(|name| match name {
            "Date" => Tag::new(name, UNKNOWN_DATE),
            "Result" => Tag::new(name, self.result),
            _ => Tag::new(name, "?"),
        });
        let mut tags: Vec<_> = self.tags.iter().cloned().chain(supplied).collect();
        tags.sort_by_key(|tag| ROSTER.iter().take_while(|name| !tag.is(name)).count());
        tags
    }

    /// The pieces of the move text, between which a line may break.
    fn words(&self) -> Vec<Vec<u8>> {
        let (mut cursor, mut words) = (Cursor::new(self.start), Vec::new());
        let mut is_number_due = true;
        for element in &self.movetext {
            words.push(match element {
                Element::Ply(ply) => {
                    let position = &cursor.position;
                    let name = ply.mv.map_or("--".into(), |mv| san::write(position, mv));
                    let is_numbered = is_number_due || position.side_to_move() == Color::White;
                    let number = is_numbered.then(|| san::move_number(position) + " ");
                    (number.unwrap_or_default() + &name).into()
                }
                Element::Comment(text) => braced(text),
                Element::Glyph(glyph) => format!("${glyph}").into(),
                Element::Open => "(".into(),
                Element::Close => ")".into(),
            });
            if !matches!(element, Element::Glyph(_)) {
                is_number_due = !matches!(element, Element::Ply(_));
            }
            let followed = cursor.follow(element);
            debug_assert_eq!(followed, Ok(()));
        }
        words.push(self.result.into());
        words
    }
}

/// PGN has no escape for a closing brace. Nor may a line of a comment pass for a tag, an escaped
/// line or the end of the game.
fn braced(text: &[u8]) -> Vec<u8> {
    let safe = text.iter().enumerate().map(|(index, &byte)| match byte {
        b'}' => b')',
        b'\n' if matches!(text.get(index + 1), Some(b'[' | b'%' | ..=b' ')) => b' ',
        b'\n' => byte,
        _ => byte.max(b' '),
    });
    [b"{", safe.collect::<Vec<_>>().trim_ascii(), b"}"].concat()
}

/// In UTC.
fn date(time: SystemTime) -> Option<String> {
    let seconds = time.duration_since(UNIX_EPOCH).ok()?.as_secs();
    let time = UtcDateTime::from_unix_timestamp(seconds.try_into().ok()?).ok()?;
    let (year, month, day) = time.to_calendar_date();
    Some(format!("{year}.{:02}.{day:02}", u8::from(month)))
}
