//! `choose`.

use std::time::{Duration, Instant};

use clap::Args;
use itertools::Itertools;

use super::Outcome;
use super::shared::{emit, read_position, seconds};
use crate::chess::{Game, Move};
use crate::engine::Engine;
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
        let position = read_position(&self.fen, false)?;
        let texts = san::split_moves(&self.moves);
        if texts.is_empty() {
            return Err("there are no moves to choose from".into());
        }
        let moves = texts.iter().map(|text| san::parse(&position, text));
        let moves: Vec<Move> = moves.try_collect()?;
        let mut best = Some(moves[0]);
        if !moves.iter().all_equal() {
            let mut engine = Engine::new()?;
            let spent = started.elapsed() + OUTSIDE_MAIN;
            // No mate is quicker than a mate in one.
            let has_mate = moves.iter().any(|&mv| position.after(mv).is_checkmate());
            let limits = Limits {
                move_time: Some(self.seconds.mul_f64(0.95).saturating_sub(spent)),
                mate: has_mate.then_some(1),
                moves: moves.clone(),
                ..Limits::default()
            };
            best = engine.search(&Game::new(position), limits).best;
        }
        let index = moves.iter().position(|&mv| Some(mv) == best);
        let index = index.ok_or("the search chose none of the moves")?;
        emit!("{index} {}", texts[index])?;
        Ok(true)
    }
}
