//! Portable Game Notation, for saving a game.

use std::time::{SystemTime, UNIX_EPOCH};

use super::{fen, san};
use crate::chess::{Color, Game, Position};

const LINE_WIDTH: usize = 79;

/// The result of a finished game.
pub fn result(winner: Option<Color>) -> &'static str {
    match winner {
        Some(Color::White) => "1-0",
        Some(Color::Black) => "0-1",
        None => "1/2-1/2",
    }
}

/// `players` are White and Black. `result` is `*` for a game still in progress.
pub fn write(game: &Game, players: [&str; 2], result: &str, played: SystemTime) -> String {
    let (date, start) = (date(played), fen::write(game.start()));
    let mut tags = vec![
        ("Event", "Casual game"),
        ("Site", "?"),
        ("Date", &date),
        ("Round", "-"),
        ("White", players[0]),
        ("Black", players[1]),
        ("Result", result),
    ];
    if game.start().needs_chess960() {
        tags.push(("Variant", "Chess960"));
    }
    if *game.start() != Position::start() {
        tags.extend([("SetUp", "1"), ("FEN", &start)]);
    }
    let tag = |(name, value): &(&str, &str)| {
        format!(
            "[{name} \"{}\"]\n",
            value.replace('\\', "\\\\").replace('"', "\\\"")
        )
    };

    let mut lines: Vec<String> = Vec::new();
    for word in san::write_numbered(game.start(), game.moves())
        .into_iter()
        .chain([result.into()])
    {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LINE_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word),
        }
    }
    format!(
        "{}\n{}\n\n",
        tags.iter().map(tag).collect::<String>(),
        lines.join("\n")
    )
}

/// In UTC.
fn date(time: SystemTime) -> String {
    let mut days = time
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_secs() / 86_400);
    let (mut year, mut month) = (1970u64, 1);
    loop {
        let is_leap =
            year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let length = [
            31,
            28 + u64::from(is_leap),
            31,
            30,
            31,
            30,
            31,
            31,
            30,
            31,
            30,
            31,
        ][month - 1];
        if days < length {
            return format!("{year}.{month:02}.{:02}", days + 1);
        }
        (days, year, month) = (days - length, year + u64::from(month == 12), month % 12 + 1);
    }
}
