//! The game as lines of text, for pipes and scripts.

use std::io::{self, Write};

use super::commands::GREETING;
use super::{LiveGame, clock};
use crate::chess::Color;
use crate::front::diagram;
use crate::notation::text::{self, Lines};

pub fn run(mut game: LiveGame) -> io::Result<()> {
    let mut input = Lines::conversation(text::without_byte_order_mark(io::stdin().lock()));
    let (mut out, mut shown) = (io::stdout(), String::new());
    writeln!(out, "{GREETING}")?;
    while !game.has_quit {
        game.study();
        let question = game.question.as_ref().map(ToString::to_string);
        for message in game.messages.drain(..).chain(question) {
            writeln!(out, "{message}")?;
        }
        let view = view(&game);
        if view != shown {
            writeln!(out, "{view}")?;
            shown = view;
            if let [Some(white), Some(black)] =
                Color::BOTH.map(|side| game.time_left(side).map(clock::face))
            {
                writeln!(out, "Clocks: White {white}, Black {black}")?;
            }
        }
        if game.opponent.is_thinking() {
            game.listen(true);
            continue;
        }
        match input.next().transpose()?.map(|line| line.text) {
            Some(Ok(text)) => game.submit(&text),
            Some(Err(cause)) => writeln!(out, "{cause}")?,
            None => break,
        }
    }
    // A question that is still open gets no answer.
    game.submit("");
    let failed = |failure| Err(io::Error::other(format!("cannot save {failure}")));
    game.failed_save.map_or(Ok(()), failed)
}

fn view(game: &LiveGame) -> String {
    let board = diagram::board(game.shown_position(), game.is_flipped);
    let mut view = format!("\n{board}\n\n{}", game.status());
    view.extend(
        game.shown_notes()
            .map(|notes| format!("\n{}", notes.trim_end())),
    );
    if game.shows_line && !game.line().is_empty() {
        view += &format!("\nEngine's line: {}", game.line());
    }
    view
}
