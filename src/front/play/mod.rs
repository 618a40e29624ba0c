//! A game for people to play.

mod analyst;
mod archive;
mod board_view;
mod clock;
mod commands;
mod lines;
mod live_game;
mod opponent;
mod panel_view;
mod question;
mod saving;
mod scoresheet;
mod screen;
mod sprites;
mod study;
mod terminal;
#[cfg(test)]
mod tests;

pub use archive::Archived;
pub use clock::TimeControl;
pub use live_game::{LiveGame, Player, Terms};
pub use opponent::Strength;

use std::io::{self, IsTerminal};

use crate::engine::Engine;

pub fn run(engine: Engine, terms: Terms, opened: Option<Archived>) -> io::Result<()> {
    let is_on_screen = io::stdin().is_terminal() && io::stdout().is_terminal();
    let game = LiveGame::new(engine, terms, opened, is_on_screen);
    if is_on_screen {
        terminal::run(game)
    } else {
        lines::run(game)
    }
}
