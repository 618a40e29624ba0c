//! The game as lines of text, for pipes and scripts.

use std::io::{self, Write};

use super::commands::GREETING;
use super::{Contest, clock};
use crate::chess::Color;
use crate::front::diagram;
use crate::notation::text::{self, Lines};

pub fn run(mut contest: Contest) -> io::Result<()> {
    let mut input = Lines::conversation(text::without_byte_order_mark(io::stdin().lock()));
    let (mut out, mut shown) = (io::stdout(), String::new());
    writeln!(out, "{GREETING}")?;
    while !contest.has_quit {
        contest.study();
        let question = contest.question.as_ref().map(ToString::to_string);
        for message in contest.messages.drain(..).chain(question) {
            writeln!(out, "{message}")?;
        }
        let view = view(&contest);
        if view != shown {
            writeln!(out, "{view}")?;
            shown = view;
            if let [Some(white), Some(black)] =
                Color::BOTH.map(|side| contest.time_left(side).map(clock::face))
            {
                writeln!(out, "Clocks: White {white}, Black {black}")?;
            }
        }
        if contest.opponent.is_thinking() {
            contest.listen(true);
            continue;
        }
        match input.next().transpose()?.map(|line| line.text) {
            Some(Ok(text)) => contest.submit(&text),
            Some(Err(cause)) => writeln!(out, "{cause}")?,
            None => break,
        }
    }
    // A question that is still open gets no answer.
    contest.submit("");
    let failed = |failure| Err(io::Error::other(format!("cannot save {failure}")));
    contest.failed_save.map_or(Ok(()), failed)
}

fn view(contest: &Contest) -> String {
    let board = diagram::board(contest.shown_position(), contest.is_flipped);
    let mut view = format!("\n{board}\n\n{}", contest.status());
    view.extend(
        contest
            .shown_notes()
            .map(|notes| format!("\n{}", notes.trim_end())),
    );
    if contest.shows_line && !contest.line().is_empty() {
        view += &format!("\nEngine's line: {}", contest.line());
    }
    view
}
