//! From games to bytes.

use super::words::DOUBLE_FORFEIT;
use super::{Cursor, Element, NO_RESULT, Record, Tag, replace_tags, words};
use crate::chess::{Color, Game, Position};
use crate::notation::{fen, san};

const LINE_WIDTH: usize = 79;
const UNKNOWN_DATE: &str = "????.??.??";
/// The tags that every game has, in their order.
const ROSTER: [&str; 7] = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];

impl Record {
    /// A game that was played here. `players` are White and Black.
    #[cfg(feature = "cli")]
    pub fn casual(game: &Game, players: [&str; 2], played: std::time::SystemTime) -> Self {
        let mut record = Self::of(game);
        record.tags = vec![
            Tag::new("Event", "Casual game"),
            Tag::new("Date", date(played).as_deref().unwrap_or(UNKNOWN_DATE)),
            Tag::new("Round", "-"),
            Tag::new("White", players[0]),
            Tag::new("Black", players[1]),
        ];
        record
    }

    /// A game with no tags and no result.
    pub fn of(game: &Game) -> Self {
        Self {
            tags: Vec::new(),
            start: *game.start(),
            chess960: game.start().needs_chess960(),
            movetext: game.moves().iter().map(|&mv| mv.into()).collect(),
            result: NO_RESULT,
        }
    }

    /// The game in export format, and a blank line. It holds no control character but LF.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut text = String::new();
        for tag in self.export_tags() {
            let value = String::from_utf8_lossy(&tag.escaped).replace(char::is_control, " ");
            text += &format!("[{} \"{value}\"]\n", tag.name);
        }
        let mut column = LINE_WIDTH;
        for word in self.words() {
            let fits = column + word.len() < LINE_WIDTH;
            // No line of a comment may pass for a tag or an escaped line.
            let gap = match (fits, word.starts_with(['[', '%'])) {
                (true, _) => " ",
                (false, true) => "\n ",
                (false, false) => "\n",
            };
            column = word.len() + if fits { column + 1 } else { gap.len() - 1 };
            text.extend([gap, &word]);
        }
        (text + "\n\n").into()
    }

    /// The seven required tags, supplied if missing, and then the others in their order. Those that
    /// give the result and the start are made to agree with the game.
    fn export_tags(&self) -> Vec<Tag> {
        let mut tags = Vec::new();
        for name in ROSTER {
            let given: Vec<_> = self.tags.iter().filter(|tag| tag.is(name)).collect();
            let value = match (name, self.tag(name)) {
                ("Result", _) => self.result_tag().into(),
                (_, Some(value)) => value,
                ("Date", None) => UNKNOWN_DATE.into(),
                (_, None) => "?".into(),
            };
            // Tags that repeat keep their spelling, since a second `Event` would start a game.
            if let [earlier @ .., last] = &given[..]
                && !earlier.is_empty()
            {
                tags.extend(earlier.iter().copied().cloned());
                tags.push(Tag::new(&last.name, value));
            } else {
                tags.push(Tag::new(name, value));
            }
        }
        let is_other = |tag: &&Tag| !ROSTER.iter().any(|name| tag.is(name));
        tags.extend(self.tags.iter().filter(is_other).cloned());

        let (mut fen, mut variant) = (self.text("FEN"), self.text("Variant"));
        let mut due = Vec::new();
        if self.chess960 && words::is_chess960(&variant) != Ok(Some(true)) {
            variant = "Chess960".into();
            due.push(Tag::new("Variant", &variant));
        }
        if self.start != Position::start() || !fen.trim().is_empty() {
            let is_right = Self::tagged_start(&fen, &variant) == Ok((self.start, self.chess960));
            if !is_right || fen.split(' ').count() != 6 {
                fen = fen::write(&self.start);
            }
            due.extend([Tag::new("SetUp", "1"), Tag::new("FEN", fen)]);
        }
        let is_replaced = |tag: &Tag| due.iter().any(|new| tag.is(&new.name));
        replace_tags(&mut tags, is_replaced, &due);
        tags
    }

    /// The tag's own words are kept where they say more than the result does, as `+:-` and `1-0 ff` do.
    fn result_tag(&self) -> String {
        let own = self.text("Result");
        let says_more = match words::tagged_result(&own) {
            Some(result) => result == self.result && own.trim().starts_with(['+', '-']),
            None => self.termination_marker() == self.result && !matches!(own.trim(), "" | "?"),
        };
        if says_more { own } else { self.result.into() }
    }

    /// The standard ends move text with no arbiter's result, and most readers would castle at `0-0`.
    fn termination_marker(&self) -> &'static str {
        match self.result {
            DOUBLE_FORFEIT | "1/2-0" | "0-1/2" => NO_RESULT,
            result => result,
        }
    }

    /// The pieces of the move text, between which a line may break.
    fn words(&self) -> Vec<String> {
        let (mut cursor, mut words) = (Cursor::new(self.start), Vec::new());
        let mut is_number_due = true;
        for element in &self.movetext {
            match element {
                Element::Ply(ply) => {
                    let position = &cursor.position;
                    let name = ply.mv.map_or("--".into(), |mv| san::write(position, mv));
                    let is_numbered = is_number_due || position.side_to_move() == Color::White;
                    let number = is_numbered.then(|| san::move_number(position) + " ");
                    words.push(number.unwrap_or_default() + &name);
                }
                Element::Comment(text) => words.extend(comment_words(text)),
                Element::Glyph(glyph) => words.push(format!("${glyph}")),
                Element::Open => words.push("(".into()),
                Element::Close => words.push(")".into()),
            }
            if !matches!(element, Element::Glyph(_)) {
                is_number_due = !matches!(element, Element::Ply(_));
            }
            let followed = cursor.follow(element);
            debug_assert_eq!(followed, Ok(()));
        }
        words.extend(cursor.outer.iter().map(|_| ")".into()));
        words.push(self.termination_marker().into());
        words
    }
}

/// A comment in its braces, for which PGN has no escape. A command such as `[%clk 0:01:00]` stays in
/// one piece, since programs look for it so.
fn comment_words(text: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(text).replace(char::is_control, " ");
    let text = text.replace('{', "(").replace('}', ")");
    let mut words: Vec<String> = Vec::new();
    for word in format!("{{{}}}", text.trim_ascii()).split_ascii_whitespace() {
        match words.last_mut() {
            Some(last) if last.len() + word.len() + 1 < LINE_WIDTH && is_open_command(last) => {
                last.extend([" ", word]);
            }
            _ => words.push(word.into()),
        }
    }
    words
}

fn is_open_command(text: &str) -> bool {
    text.rsplit_once("[%")
        .is_some_and(|(_, command)| !command.contains(']'))
}

/// In UTC.
#[cfg(feature = "cli")]
fn date(time: std::time::SystemTime) -> Option<String> {
    let seconds = time.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs();
    let time = time::UtcDateTime::from_unix_timestamp(seconds.try_into().ok()?).ok()?;
    let (year, month, day) = time.to_calendar_date();
    Some(format!("{year}.{:02}.{day:02}", u8::from(month)))
}
