//! From scores to chances, by a model fitted to the engine's own games.

use std::sync::Arc;

use super::{Network, Score};
use crate::chess::Board;

/// The chance of winning is a logistic curve in the score, whose place and slope depend on the
/// material left. The chance of losing is its mirror image.
#[derive(Clone, Copy, Debug)]
pub struct WdlModel {
    /// The score at which a win is as likely as not.
    pub even_chance: f64,
    spread: f64,
    /// Whether the side to move has more than a lone minor piece, and whether its opponent has.
    can_win: [bool; 2],
}

impl WdlModel {
    /// For the scores of `network`, or of the classical evaluation.
    pub fn new(board: &Board, network: Option<&Arc<Network>>) -> Self {
        let model = network.map_or_else(|| Network::embedded().win_model, |it| it.win_model);
        let mut wdl = Self::from_model(model, board.occupied().len());
        if network.is_none() {
            // The classical evaluation is in centipawns already.
            (wdl.even_chance, wdl.spread) = (100.0, 100.0 * wdl.spread / wdl.even_chance);
        }
        wdl.can_win = [board.side_to_move(), !board.side_to_move()].map(|side| {
            let men = board.by_color(side);
            men.len() > 2 || (men & (board.pawns() | board.straights())).any()
        });
        wdl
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
            can_win: [true; 2],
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
            [(score, self.can_win[0]), (-score, self.can_win[1])].map(|(score, can_win)| {
                (1000.0 * self.win_chance(score)).round() as u32
                    * u32::from(can_win || score.is_win())
            });
        [wins, 1000u32.saturating_sub(wins + losses), losses]
    }
}
