//! Fits the model that turns scores into chances of winning, drawing and losing.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use cavalcade::chess::{Color, Position};
use cavalcade::eval::{Score, WdlModel};
use cavalcade::tablebase::BUILT_IN_MEN;
use itertools::Itertools;

use crate::games::half_points;

const SCORE_BIN: i32 = 10;
const LARGEST_SCORE: u16 = 1000;
/// The built-in tables know the result of any smaller ending.
pub const FEWEST_PIECES: u32 = BUILT_IN_MEN + 1;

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

    /// A forecast for each result of each kind of position.
    fn forecasts(&self, model: [i32; 4]) -> impl Iterator<Item = Forecast> {
        self.0.iter().flat_map(move |(&(pieces, score), counts)| {
            let wdl = WdlModel::from_model(model, pieces);
            let (win, loss) = (wdl.win_chance(Score(score)), wdl.win_chance(-Score(score)));
            let chances = [loss, 1.0 - win - loss, win].into_iter().zip(counts);
            chances.map(move |(chance, &hits)| Forecast {
                pieces,
                chance,
                hits,
                trials: counts.iter().sum(),
            })
        })
    }

    /// The model whose chances have the least squared error, found by coordinate descent. A kind of
    /// position weighs as the root of its count, or the long level stretches of drawn games would
    /// outweigh the scores at which games are decided.
    pub fn fit(&self) -> [i32; 4] {
        let error = |model: [i32; 4]| -> f64 {
            let forecasts = self.forecasts(model);
            forecasts
                .map(|it| it.trials.sqrt() * (it.chance - it.hits / it.trials).powi(2))
                .sum()
        };
        let mut best = [200, 100, 200, 100];
        for step in [32, 8, 2, 1] {
            loop {
                let neighbours = (0..2 * best.len()).map(|change| {
                    let mut model = best;
                    model[change / 2] =
                        (model[change / 2] + [step, -step][change % 2]).clamp(10, 2000);
                    model
                });
                let current = error(best);
                let Some(better) = neighbours.into_iter().find(|&model| error(model) < current)
                else {
                    break;
                };
                best = better;
            }
        }
        best
    }

    /// For each tenth of the chances that `model` gives to a win, a draw or a loss with so many
    /// `pieces`: their mean, and how often the result came, both in 100.
    pub fn calibration(&self, model: [i32; 4], pieces: &RangeInclusive<u32>) -> Vec<[f64; 2]> {
        let forecasts = self
            .forecasts(model)
            .filter(|it| pieces.contains(&it.pieces));
        let tenths = forecasts.into_group_map_by(|it| ((it.chance * 10.0) as u32).min(9));
        let summarise = |(_, tenth): (u32, Vec<Forecast>)| {
            let total = |part: fn(&Forecast) -> f64| tenth.iter().map(part).sum::<f64>();
            [total(|it| it.chance * it.trials), total(|it| it.hits)]
                .map(|sum| 100.0 * sum / total(|it| it.trials))
        };
        BTreeMap::from_iter(tenths)
            .into_iter()
            .map(summarise)
            .collect()
    }
}

/// The chance that a model gives one result, and how often that came about.
struct Forecast {
    pieces: u32,
    chance: f64,
    hits: f64,
    trials: f64,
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

    #[test]
    fn the_fit_finds_a_planted_model_and_the_check_tells_it_from_another() {
        let planted = [230, 50, 130, 80];
        let kinds = itertools::iproduct!([5, 7, 16, 32], (-600..600).step_by(50));
        let results = Results(BTreeMap::from_iter(kinds.map(|(pieces, score)| {
            let chances = WdlModel::from_model(planted, pieces).permille(-Score(score));
            ((pieces, score), chances.map(f64::from))
        })));
        let worst_error = |model| {
            let tenths = results.calibration(model, &(5..=7)).into_iter();
            tenths
                .map(|[said, came]| (said - came).abs())
                .fold(0.0, f64::max)
        };
        let found = results.fit();
        assert!(
            found.iter().zip(planted).all(|(a, b)| a.abs_diff(b) <= 8),
            "{found:?}"
        );
        assert!(worst_error(found) < 2.0 && worst_error([150, 50, 130, 80]) > 20.0);
    }
}
