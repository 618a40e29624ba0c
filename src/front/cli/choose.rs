//! `choose`.

use std::time::{Duration, Instant};

use clap::Args;

use super::Outcome;
use super::shared::{emit, engine_with, read_position, seconds};
use crate::chess::Game;
use crate::notation::san;
use crate::search::Limits;

/// For loading the program before it could read the clock, and for leaving.
const OUTSIDE_MAIN: Duration = Duration::from_millis(25);

/// Pick the best of some moves, and print its index from 0 and the move as it was given
#[derive(Args)]
#[command(
    after_help = "Example:\n  cavalcade choose \"6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\" \"Kd2 Ra7 Ra8#\" 0.5"
)]
pub struct Choose {
    fen: String,
    /// The candidates, separated by spaces
    moves: String,
    /// The time to answer in, start-up included
    #[arg(value_parser = seconds)]
    seconds: Duration,
}

impl Choose {
    pub fn run(self) -> Outcome {
        let started = Instant::now();
        let game = Game::new(read_position(&self.fen)?);
        let texts = san::split_moves(&self.moves);
        let moves: Vec<_> = texts
            .iter()
            .map(|text| san::parse(game.position(), text))
            .collect::<Result<_, _>>()?;
        let mut index = 0;
        if moves.iter().any(|&mv| mv != moves[0]) {
            let mut engine = engine_with(&[])?;
            let move_time = self
                .seconds
                .mul_f64(0.95)
                .saturating_sub(started.elapsed() + OUTSIDE_MAIN);
            // No mate is quicker than a mate in one.
            let mate = moves
                .iter()
                .any(|&mv| game.position().after(mv).is_checkmate())
                .then_some(1);
            let limits = Limits {
                move_time: Some(move_time),
                mate,
                moves: moves.clone(),
                ..Limits::default()
            };
            let best = engine.search(&game, limits).best;
            index = moves
                .iter()
                .position(|&mv| Some(mv) == best)
                .ok_or("the search chose none of the moves")?;
        }
        emit!(
            "{index} {}",
            texts
                .get(index)
                .ok_or("there are no moves to choose from")?
        )?;
        Ok(true)
    }
}
