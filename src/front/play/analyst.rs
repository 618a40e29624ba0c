//! The engine as a bystander: the line of the position that is shown, and the review of a game.
//! It has engines of its own, so that what it learns does not strengthen the opponent.

use std::time::Duration;

use crossbeam::channel::{Receiver, unbounded};

use crate::chess::{Game, Move, Position};
use crate::engine::review::{self, DEFAULT_DEPTH, ReviewedMove};
use crate::engine::{Analysis, Engine, Report};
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
pub fn describe(position: &Position, analysis: &Analysis) -> Option<String> {
    let line = analysis.lines.first()?;
    let score = analysis
        .reported_score(line)
        .for_white(position.side_to_move());
    let moves = san::write_numbered(position, &line.moves).join(" ");
    Some(format!("{score} at depth {}: {moves}", line.depth))
}

impl Analyst {
    pub fn rest(&mut self) {
        self.engine.iter_mut().for_each(Engine::cancel);
        (self.position, self.line) = (None, String::new());
    }

    /// Turns to the position of `game`, unless it is at work on that one. With `wait`, it returns
    /// only once its `time` is over.
    pub fn study(
        &mut self,
        position: &Position,
        game: impl Fn() -> Game,
        time: Duration,
        wait: bool,
    ) {
        let is_new = self.position != Some(*position);
        if is_new {
            self.rest();
            self.position = Some(*position);
            match self.engine.take().map_or_else(Engine::new, Ok) {
                Ok(engine) => self.engine.insert(engine).start(
                    &game(),
                    Limits {
                        move_time: Some(time),
                        ..Limits::default()
                    },
                ),
                Err(cause) => self.line = cause.to_string(),
            }
        }
        let Some(reports) = self.engine.as_ref().map(Engine::reports) else {
            return;
        };
        while let Some(report) = if wait && is_new {
            reports.recv().ok()
        } else {
            reports.try_recv().ok()
        } {
            match report {
                Report::Analysis(analysis) => {
                    self.line = describe(position, &analysis).unwrap_or_default()
                }
                Report::Finished(answer) => {
                    return self.line = describe(position, &answer.analysis).unwrap_or_default();
                }
                Report::Considering { .. } => {}
            }
        }
    }
}

/// A review under way, on a thread of its own. It ends soon after this is dropped.
pub struct Review {
    pub game: Vec<Move>,
    pub moves: Vec<ReviewedMove>,
    stretches: Receiver<Vec<ReviewedMove>>,
}

impl Review {
    pub fn start(game: &Game) -> Result<Self, Box<dyn std::error::Error>> {
        let (mut engine, (sender, stretches)) = (Engine::new()?, unbounded());
        let (start, moves) = (*game.start(), game.moves().to_vec());
        std::thread::Builder::new().spawn(move || {
            let plies = moves.into_iter().map(|mv| Ply {
                mv: Some(mv),
                line: 0,
            });
            let limits = Limits::to_depth(DEFAULT_DEPTH);
            review::stretches(start, plies)
                .try_for_each(|it| sender.send(engine.review(&it, &limits)).ok())
        })?;
        Ok(Self {
            game: game.moves().into(),
            moves: Vec::new(),
            stretches,
        })
    }

    /// Takes in what is ready, or with `wait`, all of it. Returns whether the review is complete.
    pub fn listen(&mut self, wait: bool) -> bool {
        if wait {
            self.moves.extend(self.stretches.iter().flatten());
        }
        self.moves.extend(self.stretches.try_iter().flatten());
        self.moves.len() == self.game.len()
    }
}
