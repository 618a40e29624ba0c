//! `play`.

use std::time::Duration;

use clap::{Args, value_parser};

use super::Outcome;
use super::shared::{engine_with, read_position, seconds};
use crate::front::play::{self, Contest, Player};

/// Play a game: on a full-screen board, or line by line if the input is not a terminal
#[derive(Args)]
#[command(after_help = "\
Examples:
  cavalcade play --skill 3
  cavalcade play --white engine --black human --time 0.5
  cavalcade play --black human    (two people)")]
pub struct Play {
    /// [default: human]
    #[arg(long, value_enum)]
    white: Option<Player>,
    /// [default: engine, or human if White is the engine]
    #[arg(long, value_enum)]
    black: Option<Player>,
    /// The position to start from
    #[arg(long)]
    fen: Option<String>,
    /// From 0, which a beginner can beat, to 20
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u8).range(0..=20))]
    skill: u8,
    /// The engine's thinking time for each move
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    time: Duration,
}

impl Play {
    pub fn run(self) -> Outcome {
        let start = read_position(self.fen.as_deref().unwrap_or("startpos"))?;
        let white = self.white.unwrap_or(Player::Human);
        let black = self.black.unwrap_or(if white == Player::Human {
            Player::Engine
        } else {
            Player::Human
        });
        play::run(Contest::new(
            engine_with(&[])?,
            start,
            [white, black],
            self.skill,
            self.time,
        ))?;
        Ok(true)
    }
}
