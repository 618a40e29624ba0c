//! Plays one self-play game.

use std::sync::Arc;

use cavalcade::chess::{Color, Game, Position};
use cavalcade::eval::Network;
use cavalcade::platform::{CodePath, OutOfMemory, Random};
use cavalcade::search::{Limits, Line, SearchConfig, SharedState, Worker};
use cavalcade::tablebase::{Outcome, built_in_outcome};
use cavalcade::tt::Table;

use crate::games::GameRecord;

/// Small enough to stay in the cache.
const TABLE_MEGABYTES: usize = 1;
/// An opening that is already this lopsided teaches little.
const WORST_OPENING: i32 = 500;
/// A game is won once both sides have seen this score for a few plies.
const WINNING_SCORE: i32 = 1200;
const WINNING_PLIES: i32 = 4;
/// One game in this many is played on regardless, so that won positions are learnt too.
const PLAYED_OUT: usize = 8;
/// A game is drawn once the score has stayed this small for many plies, late in the game.
const DRAWN_SCORE: i32 = 12;
const DRAWN_PLIES: i32 = 12;
const EARLIEST_DRAW: usize = 70;
const LONGEST_GAME: usize = 400;

#[derive(Clone)]
pub struct Recipe {
    pub seed: u64,
    /// For each move.
    pub limits: Limits,
    pub chess960_percent: usize,
    /// None for the classical evaluation.
    pub network: Option<Arc<Network>>,
    /// Another network, to take one side of each game.
    pub rival: Option<Arc<Network>>,
}

/// The side that a rival takes in the game of this number.
pub fn rival_side(number: u32) -> Color {
    Color::white_if(number % 2 == 1)
}

/// None if the built-in tables do not hold the position.
fn winner_by_tables(position: &Position) -> Option<Option<Color>> {
    Some(match built_in_outcome(position, true)? {
        Outcome::Win => Some(position.side_to_move()),
        Outcome::Draw => None,
        Outcome::Loss => Some(!position.side_to_move()),
    })
}

/// One network's search. The table holds its scores, so no other can share it.
struct Seat {
    network: Option<Arc<Network>>,
    worker: Worker,
    table: Table,
}

impl Seat {
    fn new(network: Option<Arc<Network>>) -> Result<Self, OutOfMemory> {
        Ok(Self {
            network,
            worker: Worker::new(CodePath::chosen())?,
            table: Table::new(TABLE_MEGABYTES)?,
        })
    }

    fn forget(&mut self) {
        self.worker.forget();
        self.table.clear();
    }

    /// None if the game is over.
    fn think(&mut self, game: &Game, limits: &Limits) -> Option<Line> {
        if game.ending().is_some() {
            return None;
        }
        let settings = SearchConfig {
            network: self.network.clone(),
            ..SearchConfig::default()
        };
        let shared = SharedState::new(game, limits.clone(), settings);
        self.table.begin_search();
        self.worker
            .search(&shared, &self.table, 0, &mut |_| {})
            .pop()
    }
}

pub struct Player {
    recipe: Recipe,
    own: Seat,
    rival: Option<Seat>,
}

impl Player {
    pub fn new(recipe: Recipe) -> Result<Self, OutOfMemory> {
        let rival = recipe.rival.clone().map(|rival| Seat::new(Some(rival)));
        Ok(Self {
            own: Seat::new(recipe.network.clone())?,
            rival: rival.transpose()?,
            recipe,
        })
    }

    /// The game depends on the recipe and its number alone.
    pub fn play(&mut self, number: u32) -> GameRecord {
        let mut random = Random::new(Random::new(self.recipe.seed).bits() ^ u64::from(number));
        self.own.forget();
        self.rival.iter_mut().for_each(Seat::forget);
        let mut game = self.fair_opening(&mut random);
        let may_resign = random.below(PLAYED_OUT) > 0;
        let mut record = GameRecord {
            id: (self.recipe.seed, number),
            start: *game.position(),
            moves: Vec::new(),
            winner: None,
        };
        // Plies in a row that White has been winning, or if negative, losing.
        let (mut white_winning, mut drawn) = (0i32, 0);
        // The search has no tables, so that small endings get estimates to learn from. It may
        // misplay them, so the result is that of the first position that the tables hold.
        let mut known_winner = None;
        while let Some(line) = self.think(&game, number) {
            let mover = game.position().side_to_move();
            record.moves.push((line.best(), line.score.0 as i16));
            game.play(line.best());
            known_winner = known_winner.or_else(|| winner_by_tables(game.position()));

            let for_white = if mover == Color::White {
                line.score.0
            } else {
                -line.score.0
            };
            white_winning = match for_white / WINNING_SCORE {
                0 => 0,
                1.. => white_winning.max(0) + 1,
                _ => white_winning.min(0) - 1,
            };
            drawn = if for_white.abs() <= DRAWN_SCORE {
                drawn + 1
            } else {
                0
            };
            if line.score.is_decisive() || may_resign && white_winning.abs() >= WINNING_PLIES {
                record.winner = Some(Color::white_if(for_white > 0));
                break;
            }
            if drawn >= DRAWN_PLIES && record.moves.len() >= EARLIEST_DRAW
                || record.moves.len() >= LONGEST_GAME
            {
                break;
            }
        }
        let by_rule = game.ending().and_then(|ending| ending.winner());
        record.winner = known_winner.unwrap_or(record.winner.or(by_rule));
        record
    }

    fn fair_opening(&mut self, random: &mut Random) -> Game {
        loop {
            let is_chess960 = random.below(100) < self.recipe.chess960_percent;
            let start = if is_chess960 {
                Position::random_start(random)
            } else {
                Position::start()
            };
            let plies = if is_chess960 { 2 } else { 6 } + random.below(4);
            let game = Game::new(start.after_random_moves(plies, random));
            let line = self.own.think(&game, &self.recipe.limits);
            if line.is_some_and(|line| line.score.0.abs() <= WORST_OPENING) {
                return game;
            }
        }
    }

    fn think(&mut self, game: &Game, number: u32) -> Option<Line> {
        let is_rivals_turn = game.position().side_to_move() == rival_side(number);
        let rival = self.rival.as_mut().filter(|_| is_rivals_turn);
        rival
            .unwrap_or(&mut self.own)
            .think(game, &self.recipe.limits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::standings::Standings;

    #[test]
    fn a_rival_takes_one_side_of_each_game_and_its_results_are_told_apart() {
        let mut player = Player::new(Recipe {
            seed: 1,
            limits: Limits::to_depth(2),
            chess960_percent: 20,
            network: None,
            rival: Some(Network::embedded()),
        })
        .unwrap();
        let mut standings = Standings::default();
        (0..100).for_each(|number| standings.add(&player.play(number)));
        let Standings { won, lost, drawn } = standings;
        assert_eq!(won + lost + drawn, 100);
        assert!(2 * lost > 3 * won, "the classical terms: {standings}");
        let first = player.play(3).moves;
        player.play(4);
        assert_eq!(player.play(3).moves, first);
    }
}
