//! The game as the client has told it, in which a side may pass.

use crate::chess::{Game, Move, Position};

/// The protocol's null move.
pub const PASS: &str = "@@@@";

#[derive(Default)]
pub struct Record {
    /// The play since the last pass. No position repeats one from before it.
    game: Game,
    /// The play before each pass.
    earlier: Vec<Game>,
    plies: usize,
    /// The moves that analysis of the present position is to leave out.
    pub excluded: Vec<Move>,
}

impl Record {
    pub fn new(start: Position) -> Self {
        Self {
            game: Game::new(start),
            ..Self::default()
        }
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn position(&self) -> &Position {
        self.game.position()
    }

    /// Moves and passes.
    pub fn plies(&self) -> usize {
        self.plies
    }

    pub fn play(&mut self, mv: Move) {
        self.game.play(mv);
        self.arrive_at(self.plies + 1);
    }

    /// The side to move must not be in check.
    pub fn pass(&mut self) {
        let mut position = *self.position();
        position.pass();
        let before = std::mem::replace(&mut self.game, Game::new(position));
        self.earlier.push(before);
        self.arrive_at(self.plies + 1);
    }

    pub fn undo(&mut self) {
        if self.game.undo().is_none()
            && let Some(before) = self.earlier.pop()
        {
            self.game = before;
        }
        self.arrive_at(self.plies.saturating_sub(1));
    }

    /// The legal moves that are not excluded.
    pub fn candidates(&self) -> Vec<Move> {
        let moves = self.position().legal_moves().into_iter();
        moves.filter(|mv| !self.excluded.contains(mv)).collect()
    }

    fn arrive_at(&mut self, plies: usize) {
        self.plies = plies;
        self.excluded.clear();
    }
}
