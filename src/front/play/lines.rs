//! The game as lines of text, for pipes and scripts.

use std::io::{self, Write};

use super::Contest;
use crate::front::diagram;
use crate::notation::text::Lines;

pub fn run(mut contest: Contest) -> io::Result<()> {
    let (mut input, mut out, mut shown) =
        (Lines::new(io::stdin().lock()), io::stdout(), String::new());
    while !contest.has_quit {
        contest
            .messages
            .drain(..)
            .try_for_each(|message| writeln!(out, "{message}"))?;
        let mut view = format!(
            "\n{}\n\n{}",
            diagram::board(contest.game.position(), contest.is_flipped),
            contest.status()
        );
        if contest.shows_line && !contest.line.is_empty() {
            view += &format!("\nEngine's line: {}", contest.line);
        }
        if view != shown {
            writeln!(out, "{view}")?;
            shown = view;
        }
        if contest.is_thinking() {
            contest.listen(true);
            continue;
        }
        match input.next().transpose()?.map(|line| line.text) {
            Some(Ok(text)) => contest.submit(&text),
            Some(Err(cause)) => writeln!(out, "{cause}")?,
            None => break,
        }
    }
    Ok(())
}
