//! `play`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, value_parser};

use super::Outcome;
use super::shared::{engine_with, read_position, seconds};
use crate::chess::Position;
use crate::engine::{Setting, Settings};
use crate::front::log::warn;
use crate::front::play::{self, Archived, Player, Strength, Terms, TimeControl};

const RATINGS: std::ops::RangeInclusive<i64> =
    *Settings::ELO.start() as i64..=*Settings::ELO.end() as i64;

/// Play a game: on a full-screen board, or line by line if the input is not a terminal
#[derive(Args)]
#[command(after_help = "\
Examples:
  cavalcade play --elo 1500 --clock 5+3
  cavalcade play --white engine --black human --skill 3
  cavalcade play --black human --chess960    (two people)
  cavalcade play --open game.pgn")]
pub struct Play {
    /// [default: human]
    #[arg(long, value_enum)]
    white: Option<Player>,
    /// [default: engine, or human if White is the engine]
    #[arg(long, value_enum)]
    black: Option<Player>,
    /// The position to start from
    #[arg(long, group = "start")]
    fen: Option<String>,
    /// Play Chess960, from the start with this number (0 to 959), or from a random one
    #[arg(long, group = "start", value_name = "NUMBER", value_parser = value_parser!(u16).range(0..960))]
    chess960: Option<Option<u16>>,
    /// Carry on or step through a PGN game, with its players, strength and clocks
    #[arg(long, group = "start", value_name = "FILE")]
    open: Option<PathBuf>,
    /// Which game of the file to open [default: 1]
    #[arg(long, requires = "open", conflicts_with_all = ["fen", "chess960"], value_name = "N")]
    game: Option<NonZero<usize>>,
    /// From 0, which a beginner can beat, to 20 [default: 20]
    #[arg(long, value_parser = value_parser!(u32).range(0..=20))]
    skill: Option<u32>,
    /// The engine's rating, from 1320 to 3190
    #[arg(long, conflicts_with = "skill", value_parser = value_parser!(u32).range(RATINGS))]
    elo: Option<u32>,
    /// The engine's thinking time for a hint, and for each move if there is no clock
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    time: Duration,
    /// Minutes for each side, and seconds gained with each move, as in 5+3
    #[arg(long, value_name = "MINUTES+SECONDS")]
    clock: Option<TimeControl>,
    /// A Polyglot opening book for the engine to play from
    #[arg(long, value_name = "FILE")]
    book: Option<PathBuf>,
    /// How many threads search at full strength
    #[arg(long, value_name = "N", default_value_t = Settings::default().threads)]
    threads: usize,
    /// The size of the hash table
    #[arg(long, value_name = "MB", default_value_t = Settings::default().hash_megabytes)]
    hash: usize,
}

impl Play {
    pub fn run(self) -> Outcome {
        let number = self.game.map_or(1, NonZero::get);
        let open = |path: &Path| {
            let opened = Archived::open(path, number);
            opened.map_err(|cause| format!("cannot open {}: {cause}", path.display()))
        };
        let opened = self.open.as_deref().map(open).transpose()?;
        let file = opened.as_ref();
        if let Some(repair) = file.and_then(Archived::repair) {
            warn(repair);
        }
        let start = match (file, self.chess960) {
            (Some(game), _) => Some(game.start()),
            (None, Some(Some(number))) => Some(Position::chess960(number.into())),
            (None, Some(None)) => None,
            (None, None) => Some(read_position(
                self.fen.as_deref().unwrap_or("startpos"),
                false,
            )?),
        };
        let strength = self
            .elo
            .map(Strength::Elo)
            .or(self.skill.map(Strength::Level));
        let terms = Terms {
            players: self.players(file),
            start,
            strength: strength
                .or_else(|| file?.strength())
                .unwrap_or(Strength::FULL),
            thinking_time: self.time,
            clock: self.clock.or_else(|| file?.clock()),
        };
        let engine = engine_with(&[
            Setting::Threads(self.threads),
            Setting::Hash(self.hash),
            Setting::OwnBook(true),
            Setting::BookFile(self.book.unwrap_or_default()),
        ])?;
        play::run(engine, terms, opened)?;
        Ok(true)
    }

    fn players(&self, opened: Option<&Archived>) -> [Player; 2] {
        if let (None, None, Some(game)) = (self.white, self.black, opened) {
            return game.players();
        }
        match self.white.unwrap_or(Player::Human) {
            Player::Human => [Player::Human, self.black.unwrap_or(Player::Engine)],
            Player::Engine => [Player::Engine, self.black.unwrap_or(Player::Human)],
        }
    }
}
