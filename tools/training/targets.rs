//! Labels from self-play: what each position of a game is to be worth.

use cavalcade::chess::{Bitboard, Color, Move, Position};
use cavalcade::eval::Score;
use cavalcade::eval::network::format::SCORE_ONE;
use cavalcade::platform::Baseline;

use crate::games::{GameRecord, half_points};
use crate::passes::expected_result;
use crate::runs::{LARGEST_LABEL, Run, Step};

/// The most labels in a run. Longer ones are quicker, but leave a batch less varied.
const RUN_LABELS: u64 = 8;
/// The most that the expected result drifts in a ply.
const DRIFT: f32 = 0.05;

/// How much a change of score later in a game counts in a target, against one a ply earlier.
#[derive(Clone, Copy, Default)]
pub struct Foresight {
    /// For the part of a change that is within `DRIFT`.
    pub drift: f32,
    /// For the rest. A swing is mostly a blunder, which says little of the positions before it.
    pub swing: f32,
    /// How much of a target is the result of the game instead.
    pub result: f32,
}

/// For each ply, its score and a fading share of each later change. That sees further than one
/// search, with far less noise than the result.
fn outlooks(game: &GameRecord, foresight: Foresight) -> Vec<f32> {
    let mut outlooks: Vec<_> = game
        .moves
        .iter()
        .map(|&(_, score)| expected_result(score.into()))
        .collect();
    if let (Some(last), None) = (outlooks.last_mut(), game.winner) {
        *last = 0.5;
    }
    let (mut drift, mut swing, mut next) = (0.0, 0.0, None);
    for outlook in outlooks.iter_mut().rev() {
        let change: f32 = next
            .replace(*outlook)
            .map_or(0.0, |next| 1.0 - next - *outlook);
        let small = change.clamp(-DRIFT, DRIFT);
        drift = foresight.drift * (small - drift);
        swing = foresight.swing * (change - small - swing);
        *outlook += drift + swing;
    }
    outlooks
}

/// Whether the network will be asked about `position`, where the search gave this move and score:
/// it is quiet, and not yet decided. A checkpoint knows its data by their number, so changing this
/// choice would orphan it.
pub fn is_sample(position: &Position, mv: Move, score: i16) -> bool {
    let is_quiet = !position.in_check() && (mv.is_quiet() || !position.see(Baseline, mv, 0));
    let is_open = !Score(score.into()).is_decisive() && !is_lone_king_hunt(position);
    is_quiet && is_open && position.occupied().len() <= 32
}

pub fn runs(game: &GameRecord, foresight: Foresight) -> Vec<Run> {
    let (mut position, mut came_by, mut runs) = (game.start, None, Vec::<Run>::new());
    for (&(mv, score), outlook) in game.moves.iter().zip(outlooks(game, foresight)) {
        let result = f32::from(half_points(game.winner, position.side_to_move())) / 2.0;
        let target = (outlook + foresight.result * (result - outlook)).clamp(0.0, 1.0);
        let label = (target / (1.0 - target)).ln() * SCORE_ONE as f32;
        let label = label.round().clamp(-LARGEST_LABEL, LARGEST_LABEL) as i16;
        let label = is_sample(&position, mv, score).then_some(label);
        let mut is_in_run = true;
        match (runs.last_mut(), came_by) {
            (Some(run), Some(step)) if run.room() > 0 && run.labels() < RUN_LABELS => {
                run.push(step, true, label)
            }
            _ if label.is_some() => runs.push(Run::new(&position, label)),
            _ => is_in_run = false,
        }
        (position, came_by) = (
            position.after(mv),
            (is_in_run && Step::can_be(mv)).then_some(mv),
        );
    }
    runs
}

fn is_lone_king_hunt(position: &Position) -> bool {
    let (bishops, dark) = (position.diagonals(), Bitboard::DARK_SQUARES);
    let has_pair = (bishops & dark).any() && (bishops & !dark).any();
    let can_mate =
        position.straights().any() || has_pair || bishops.any() && position.knights().any();
    can_mate
        && Color::BOTH
            .iter()
            .any(|&side| !position.by_color(side).several())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::random_game;

    /// The outlooks of a won game whose scores give these expected results.
    fn outlooks_of(expected: [f32; 3], drift: f32, swing: f32) -> Vec<f32> {
        let mut game = random_game(0, 3);
        for ((_, score), share) in game.moves.iter_mut().zip(expected) {
            *score = ((share / (1.0 - share)).ln() * SCORE_ONE as f32).round() as i16;
        }
        let foresight = Foresight {
            drift,
            swing,
            result: 0.0,
        };
        let percent = |outlook: f32| (outlook * 100.0).round();
        outlooks(&game, foresight)
            .into_iter()
            .map(percent)
            .collect()
    }

    #[test]
    fn the_runs_of_a_game_hold_each_quiet_position_with_its_score() {
        let sample = |position: &Position, score| (Vec::from_iter(position.placed_pieces()), score);
        for game in (0..20).map(|number| random_game(number, 300)) {
            let (mut position, mut expected, mut found) = (game.start, Vec::new(), Vec::new());
            for &(mv, score) in &game.moves {
                if is_sample(&position, mv, score) {
                    expected.push(sample(&position, score));
                }
                position = position.after(mv);
            }
            for run in runs(&game, Foresight::default()) {
                let mut position = run.position();
                found.extend(run.score().map(|score| sample(&position, score)));
                for step in run.steps() {
                    position = position.after(step.move_from(&position));
                    found.extend(step.score().map(|score| sample(&position, score)));
                }
            }
            assert!(found.len() > 10 && found == expected);
        }
    }

    #[test]
    fn a_drift_reaches_further_back_than_a_swing() {
        // White gains 4 points in a hundred, and then 36 more.
        let game = [0.5, 0.46, 0.9];
        assert_eq!(outlooks_of(game, 0.0, 0.0), [50.0, 46.0, 90.0]);
        assert_eq!(outlooks_of(game, 0.5, 0.5), [61.0, 28.0, 90.0]);
        assert_eq!(outlooks_of(game, 1.0, 1.0), [90.0, 10.0, 90.0]);
        assert_eq!(outlooks_of(game, 1.0, 0.0), [59.0, 41.0, 90.0]);
    }
}
