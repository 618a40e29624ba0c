//! A game for people to play.

mod board_view;
mod contest;
mod lines;
mod panel_view;
mod saving;
mod screen;
mod sprites;

pub use contest::{Contest, Player};

use std::io::{self, IsTerminal};

pub fn run(contest: Contest) -> io::Result<()> {
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        screen::run(contest)
    } else {
        lines::run(contest)
    }
}
