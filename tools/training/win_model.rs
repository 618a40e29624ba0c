//! Fits the model that turns scores into chances of winning, drawing and losing.

use std::collections::BTreeMap;

use cavalcade::chess::{Color, Position};
use cavalcade::eval::{Score, WdlModel};

use crate::games::half_points;

const SCORE_BIN: i32 = 10;
const LARGEST_SCORE: u16 = 1000;
/// Smaller endings are few and long, and their fortresses would tilt the model for all the others.
pub const FEWEST_PIECES: u32 = 7;

/// Losses, draws and wins, by the number of pieces and the score.
#[derive(Default)]
pub struct Results(BTreeMap<(u32, i32), [f64; 3]>);

impl Results {
    /// Takes in a position's `score`, for its side to move, in a game that had this `winner`.
    pub fn add(&mut self, position: &Position, score: i16, winner: Option<Color>) {
        let pieces = position.occupied().len();
        if score.unsigned_abs() < LARGEST_SCORE && (FEWEST_PIECES..=32).contains(&pieces) {
            let score = (f64::from(score) / f64::from(SCORE_BIN)).round() as i32 * SCORE_BIN;
            let result = half_points(winner, position.side_to_move());
            self.0.entry((pieces, score)).or_default()[usize::from(result)] += 1.0;
        }
    }

    /// How many samples were taken in.
    pub fn count(&self) -> usize {
        self.0.values().flatten().sum::<f64>() as usize
    }
}

/// The model under which the games' results are likeliest, found by coordinate descent.
pub fn fit(Results(tallies): &Results) -> [i32; 4] {
    let surprise = |model: [i32; 4]| -> f64 {
        let of_bin = |(&(pieces, score), counts): (&(u32, i32), &[f64; 3])| {
            let wdl = WdlModel::from_model(model, pieces);
            let (win, loss) = (wdl.win_chance(Score(score)), wdl.win_chance(-Score(score)));
            [loss, 1.0 - win - loss, win]
                .iter()
                .zip(counts)
                .map(|(chance, count)| -count * chance.max(1e-9).ln())
                .sum::<f64>()
        };
        tallies.iter().map(of_bin).sum()
    };
    let mut best = [200, 100, 200, 100];
    for step in [32, 8, 2, 1] {
        loop {
            let neighbours = (0..8).map(|change| {
                let mut model = best;
                model[change / 2] = (model[change / 2] + [step, -step][change % 2]).clamp(10, 2000);
                model
            });
            let current = surprise(best);
            let Some(better) = neighbours
                .into_iter()
                .find(|&model| surprise(model) < current)
            else {
                break;
            };
            best = better;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use cavalcade::notation::fen;

    use super::*;

    #[test]
    fn small_endings_and_decided_games_are_not_counted() {
        let ending = fen::parse("7k/P7/8/8/8/8/8/K7 w - - 0 60").unwrap();
        let mut results = Results::default();
        results.add(&ending, 50, None);
        results.add(&Position::start(), 2000, None);
        assert_eq!(results.count(), 0);
        results.add(&Position::start(), 50, None);
        assert_eq!(results.count(), 1);
    }
}
