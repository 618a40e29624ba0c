//! The engine's side of a game: its moves, its hints and its answers to draw offers.

use super::analyst::follow;
use crate::chess::{Game, Move, Position};
use crate::engine::{Engine, ReportedScore, Setting};
use crate::platform::Random;
use crate::search::Limits;

/// In its first moves, the engine plays any of its best few that is within a margin of the best.
const OPENING_MOVES: u32 = 5;
const OPENING_PIECES: u32 = 28;
const OPENING_LINES: usize = 4;
const OPENING_MARGIN: i32 = 25;

/// The engine takes a draw if it is this many centipawns worse.
const WORSE: i32 = 50;
/// It also takes one if it is no better than this, late in the game or with few pieces left.
const LEVEL: i32 = 15;
const LATE_MOVE: u32 = 30;
const FEW_PIECES: u32 = 12;

#[derive(Clone, Copy, Debug, derive_more::Display, PartialEq, Eq)]
pub enum Strength {
    #[display("level {_0}")]
    Level(u32),
    #[display("{_0} Elo")]
    Elo(u32),
}

impl Strength {
    pub const FULL: Self = Self::Level(20);

    fn settings(self) -> [Setting; 2] {
        match self {
            Self::Level(level) => [Setting::LimitStrength(false), Setting::SkillLevel(level)],
            Self::Elo(elo) => [Setting::LimitStrength(true), Setting::Elo(elo)],
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Move,
    Hint,
    /// To answer an offer from the side to move.
    DrawOffer,
}

pub struct Opponent {
    engine: Engine,
    strength: Strength,
    /// What the search under way is for, and its position.
    task: Option<(Purpose, Position)>,
    /// The latest line, with its score for White.
    pub line: String,
}

impl Opponent {
    pub fn new(engine: Engine, strength: Strength) -> Self {
        Self {
            engine,
            strength,
            task: None,
            line: String::new(),
        }
    }

    pub fn is_thinking(&self) -> bool {
        self.task.is_some()
    }

    pub fn new_game(&mut self) {
        self.cancel();
        self.engine.new_game();
    }

    pub fn cancel(&mut self) {
        self.engine.cancel();
        self.line.clear();
        self.task = None;
    }

    /// Only its own moves are weakened.
    pub fn think(&mut self, purpose: Purpose, game: &Game, limits: Limits) {
        self.cancel();
        let (position, is_moving) = (*game.position(), purpose == Purpose::Move);
        let strength = if is_moving {
            self.strength
        } else {
            Strength::FULL
        };
        if strength != Strength::FULL {
            // What a hint left in the table would make it stronger than was asked for.
            self.forget_full_strength();
        }
        let is_opening = position.fullmove_number() <= OPENING_MOVES
            && position.occupied().len() >= OPENING_PIECES;
        let varies = is_moving
            && is_opening
            && strength == Strength::FULL
            && self.engine.book_moves(&position).is_empty();
        let lines = Setting::MultiPv(if varies { OPENING_LINES } else { 1 });
        for setting in strength.settings().into_iter().chain([lines]) {
            // Every value is within its range.
            let _ = self.engine.set(setting);
        }
        self.engine.start(game, limits);
        self.task = Some((purpose, position));
    }

    fn forget_full_strength(&mut self) {
        let last = self.engine.settings();
        if !last.limit_strength && Strength::Level(last.skill_level) == Strength::FULL {
            self.engine.new_game();
        }
    }

    /// Takes in what the engine has reported: with `wait`, until its search is over. That gives what
    /// the search was for, the move that it chose, and the best score.
    pub fn listen(&mut self, wait: bool) -> Option<(Purpose, Move, ReportedScore)> {
        let (purpose, position) = self.task?;
        let analysis = follow(&self.engine, &position, &mut self.line, wait)?.analysis;
        self.task = None;
        let score = |line| analysis.reported_score(line);
        let best = score(analysis.lines.first()?);
        let lines = analysis.lines.iter();
        let rivals = lines.take_while(|it| is_as_good(score(it), best)).count();
        let chosen = Random::unpredictable().below(rivals);
        Some((purpose, analysis.lines[chosen].best(), best))
    }
}

fn is_as_good(score: ReportedScore, best: ReportedScore) -> bool {
    use ReportedScore::Centipawns;
    match (score, best) {
        (Centipawns(score), Centipawns(best)) => best - score <= OPENING_MARGIN,
        _ => score == best,
    }
}

/// `score` is the engine's own.
pub fn accepts_draw(position: &Position, score: ReportedScore) -> bool {
    let is_played_out =
        position.fullmove_number() >= LATE_MOVE || position.occupied().len() <= FEW_PIECES;
    match score {
        ReportedScore::Centipawns(lead) => lead <= if is_played_out { LEVEL } else { -WORSE },
        ReportedScore::Mate(moves) => moves < 0,
    }
}
