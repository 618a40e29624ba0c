//! Random, roughly level openings, for a test framework to start games from.

use super::Engine;
use crate::chess::{Game, Position};
use crate::platform::Random;
use crate::search::Limits;

const PLIES_FROM_START: usize = 8;
const PLIES_FROM_BOOK: usize = 2;
const CHECK_NODES: u64 = 5000;
const WORST_SCORE: i32 = 400;
/// If a book has no level positions, any playable one will do after this many tries.
const PATIENCE: usize = 100;

/// A few random moves from the start, or from one of `book`. None if they only ever end the game.
pub fn random_opening(
    engine: &mut Engine,
    book: &[Position],
    random: &mut Random,
) -> Option<Position> {
    (0..2 * PATIENCE).find_map(|attempt| {
        let (start, plies) = random
            .choose(book)
            .map_or((Position::start(), PLIES_FROM_START), |&start| {
                (start, PLIES_FROM_BOOK)
            });
        let game = Game::new(start.after_random_moves(plies + random.below(2), random));
        let answer = engine.search(&game, Limits::to_nodes(CHECK_NODES));
        let is_level = answer.analysis.lines.first()?.score.0.abs() <= WORST_SCORE;
        (game.ending().is_none() && (is_level || attempt >= PATIENCE)).then(|| *game.position())
    })
}
