//! The engine as a bystander: the line of the position that is shown, and the review of a game.
//! It has engines of its own, so that what it learns does not strengthen the opponent.

use std::time::Duration;

use crossbeam::channel::{Receiver, unbounded};

use super::scoresheet::Scoresheet;
use crate::chess::{Game, Move, Position};
use crate::engine::review::ReviewedMove;
use crate::engine::{Analysis, Answer, Engine, Report};
use crate::front::Fallible;
use crate::notation::pgn::Ply;
use crate::notation::san;
use crate::search::Limits;

#[derive(Default)]
pub struct Analyst {
    engine: Option<Engine>,
    /// The position that `line` belongs to.
    position: Option<Position>,
    pub line: String,
}

/// The best line of `analysis`, with its score for White.
fn describe(position: &Position, analysis: &Analysis) -> Option<String> {
    let line = analysis.lines.first()?;
    let score = analysis
        .reported_score(line)
        .for_white(position.side_to_move());
    let moves = san::write_numbered(position, &line.moves);
    Some(format!("{score} at depth {}: {moves}", line.depth))
}

/// Keeps `line` up with the reports of a search of `position`, and returns its answer if that has
/// come. With `wait`, it waits for that.
pub fn follow(
    engine: &Engine,
    position: &Position,
    line: &mut String,
    wait: bool,
) -> Option<Answer> {
    let patience = if wait { Duration::MAX } else { Duration::ZERO };
    loop {
        match engine.reports().recv_timeout(patience).ok()? {
            Report::Analysis(analysis) => *line = describe(position, &analysis).unwrap_or_default(),
            Report::Finished(answer) => return Some(*answer),
            Report::Considering { .. } => {}
        }
    }
}

impl Analyst {
    pub fn rest(&mut self) {
        self.engine.iter_mut().for_each(Engine::cancel);
        (self.position, self.line) = (None, String::new());
    }

    /// Turns to the position after `plies` moves, unless it is at work on that one. With `wait`, it
    /// returns only once its `time` is over.
    pub fn study(&mut self, sheet: &Scoresheet, plies: usize, time: Duration, wait: bool) {
        let position = sheet.position_at(plies);
        let is_new = self.position != Some(*position);
        if is_new {
            self.rest();
            self.position = Some(*position);
            let mut game = sheet.game().clone();
            game.truncate(plies);
            let limits = Limits {
                move_time: Some(time),
                ..Limits::default()
            };
            match self.engine.take().map_or_else(Engine::new, Ok) {
                Ok(engine) => self.engine.insert(engine).start(&game, limits),
                Err(cause) => self.line = cause.to_string(),
            }
        }
        if let Some(engine) = &self.engine
            && let Some(answer) = follow(engine, position, &mut self.line, wait && is_new)
        {
            self.line = describe(position, &answer.analysis).unwrap_or_default();
        }
    }
}

/// A review under way, on a thread of its own. It ends soon after this is dropped.
pub struct Review {
    pub game: Vec<Move>,
    pub moves: Vec<ReviewedMove>,
    reviewed: Receiver<ReviewedMove>,
}

impl Review {
    pub fn start(game: &Game) -> Fallible<Self> {
        let (mut engine, (sender, reviewed)) = (Engine::new()?, unbounded());
        let (start, moves) = (*game.start(), game.moves().to_vec());
        std::thread::Builder::new().spawn(move || {
            let (plies, usual) = (moves.into_iter().map(Ply::from), Limits::default());
            engine
                .review_game(start, plies, &usual)
                .try_for_each(|it| sender.send(it).ok())
        })?;
        Ok(Self {
            game: game.moves().into(),
            moves: Vec::new(),
            reviewed,
        })
    }

    /// Takes in what is ready, or with `wait`, all of it. Returns whether the review is complete.
    pub fn listen(&mut self, wait: bool) -> bool {
        if wait {
            self.moves.extend(self.reviewed.iter());
        }
        self.moves.extend(self.reviewed.try_iter());
        self.moves.len() == self.game.len()
    }
}
