//! From scores to chances, by a model fitted to the engine's own games.

use std::sync::Arc;

use super::{Network, Score};
use crate::chess::Board;

/// The chance of winning is a logistic curve in the score, whose place and slope depend on the
/// material left. The chance of losing is its mirror image.
#[derive(Clone, Copy, Debug)]
pub struct WdlModel {
    /// The score at which a win is as likely as not.
    even_chance: f64,
    spread: f64,
}

impl WdlModel {
    /// For the scores of `network`, or of the classical evaluation.
    pub fn new(board: &Board, network: Option<&Arc<Network>>) -> Self {
        let of = |network: &Network| Self::from_model(network.win_model, board.occupied().len());
        let Some(network) = network else {
            // The classical evaluation is in centipawns already.
            let Self {
                even_chance,
                spread,
            } = of(&Network::embedded());
            return Self {
                even_chance: 100.0,
                spread: 100.0 * spread / even_chance,
            };
        };
        of(network)
    }

    pub fn from_model(
        [bare_even, bare_spread, full_even, full_spread]: [i32; 4],
        pieces: u32,
    ) -> Self {
        let fullness = f64::from(pieces.clamp(2, 32) - 2) / 30.0;
        let blend = |bare: i32, full: i32| f64::from(bare) + f64::from(full - bare) * fullness;
        Self {
            even_chance: blend(bare_even, full_even),
            spread: blend(bare_spread, full_spread),
        }
    }

    /// An estimate, scaled so that 100 is an even chance of winning.
    pub fn centipawns(self, score: Score) -> i32 {
        Score::estimate((f64::from(score.0) * 100.0 / self.even_chance).round() as i32).0
    }

    pub fn win_chance(self, score: Score) -> f64 {
        1.0 / (1.0 + ((self.even_chance - f64::from(score.0)) / self.spread).exp())
    }

    /// Wins, draws and losses in a thousand games.
    pub fn permille(self, score: Score) -> [u32; 3] {
        let [wins, losses] =
            [score, -score].map(|score| (1000.0 * self.win_chance(score)).round() as u32);
        [wins, 1000u32.saturating_sub(wins + losses), losses]
    }
}
