//! `choose`.

use std::time::{Duration, Instant};

use clap::Args;

use super::Outcome;
use super::shared::{emit, read_position, seconds};
use crate::api::{Engine, Game, Limits, Position};
use crate::notation::{fen, san};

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
        let position: Position = fen::write(&read_position(&self.fen)?).parse()?;
        let texts = san::split_moves(&self.moves);
        let moves: Vec<_> = texts
            .iter()
            .map(|text| position.parse_move(text))
            .collect::<Result<_, _>>()?;
        let mut index = 0;
        if moves.iter().any(|&mv| mv != moves[0]) {
            let mut engine = Engine::new()?;
            let move_time = self
                .seconds
                .mul_f64(0.95)
                .saturating_sub(started.elapsed() + OUTSIDE_MAIN);
            let mut limits = Limits::new().move_time(move_time).only_moves(moves.clone());
            // No mate is quicker than a mate in one.
            if moves
                .iter()
                .flat_map(|&mv| position.after(mv))
                .any(|next| next.is_checkmate())
            {
                limits = limits.mate(1);
            }
            let best = engine.search(&Game::new(position), &limits)?.best_move;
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
