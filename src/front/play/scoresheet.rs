//! What has happened in a game: its moves, its result, and what was taken back.

use std::time::Duration;

use crate::chess::{Bitboard, Color, Ending, Game, Move, PieceKind, Position};
use crate::notation::pgn::{self, Element};
use crate::notation::san;

/// Nobody need claim a draw after five occurrences, or seventy-five moves.
const AUTOMATIC_REPETITIONS: usize = 4;
const AUTOMATIC_PLIES: usize = 150;

/// A result that the position alone does not give.
#[derive(Clone, Copy, Debug, derive_more::Display, PartialEq, Eq)]
pub enum Termination {
    #[display("{_0} resigns: {} wins", !*_0)]
    Resigned(Color),
    #[display("Draw by agreement")]
    Agreed,
    Claimed(Ending),
    #[display("{_0} is out of time: {} wins", !*_0)]
    OutOfTime(Color),
    #[display("Draw: {_0} is out of time, but {} cannot mate", !*_0)]
    DrawnOnTime(Color),
    /// As an opened file gave it.
    #[display("{}", in_words(_0))]
    Recorded(&'static str),
}

pub struct Turn {
    pub mv: Move,
    pub name: String,
    pub after: Position,
    /// What the mover had left.
    pub clock: Option<Duration>,
    /// The comments, glyphs and variations that follow the move.
    pub notes: Vec<Element>,
}

#[derive(Default)]
pub struct Scoresheet {
    game: Game,
    turns: Vec<Turn>,
    termination: Option<Termination>,
    /// What each undo removed, latest last.
    undone: Vec<(Vec<Turn>, Option<Termination>)>,
    /// How many moves a file holds, unless something has happened since it was written.
    saved_plies: Option<usize>,
}

impl Scoresheet {
    pub fn new(start: Position) -> Self {
        Self {
            game: Game::new(start),
            saved_plies: Some(0),
            ..Self::default()
        }
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    pub fn termination(&self) -> Option<Termination> {
        self.termination
    }

    /// The position after the first `plies` moves.
    pub fn position_at(&self, plies: usize) -> &Position {
        let last = self.turns[..plies].last();
        last.map_or(self.game.start(), |turn| &turn.after)
    }

    /// The draw that either player may claim, but need not.
    pub fn claimable(&self) -> Option<Ending> {
        let is_automatic = self.game.repetitions() >= AUTOMATIC_REPETITIONS
            || self.game.position().halfmove_clock() >= AUTOMATIC_PLIES;
        let is_optional =
            |ending: &Ending| matches!(ending, Ending::Repetition | Ending::FiftyMoves);
        self.game
            .ending()
            .filter(|ending| is_optional(ending) && !is_automatic)
    }

    pub fn play(&mut self, mv: Move, clock: Option<Duration>, notes: Vec<Element>) {
        let name = san::write(self.game.position(), mv);
        self.game.play(mv);
        self.turns.push(Turn {
            mv,
            name,
            after: *self.game.position(),
            clock,
            notes,
        });
        self.undone.clear();
        self.saved_plies = None;
    }

    pub fn conclude(&mut self, termination: Termination) {
        self.termination = Some(termination);
        self.undone.clear();
        self.saved_plies = None;
    }

    /// Keeps the first `plies` moves, and no termination.
    pub fn take_back(&mut self, plies: usize) {
        let removed = self.turns.split_off(plies);
        self.undone.push((removed, self.termination.take()));
        self.game.truncate(plies);
    }

    /// Reverses the last [`Self::take_back`], if nothing has happened since.
    pub fn redo(&mut self) -> bool {
        let Some((turns, termination)) = self.undone.pop() else {
            return false;
        };
        turns.iter().for_each(|turn| self.game.play(turn.mv));
        self.turns.extend(turns);
        self.termination = termination;
        true
    }

    /// The notes of the first `plies` moves.
    pub fn edit_notes(&mut self, plies: usize) -> Vec<&mut Vec<Element>> {
        self.saved_plies = None;
        self.turns[..plies]
            .iter_mut()
            .map(|turn| &mut turn.notes)
            .collect()
    }

    pub fn mark_saved(&mut self) {
        self.saved_plies = Some(self.turns.len());
    }

    /// Whether there are moves, on the board or waiting for a redo, that no file holds.
    pub fn is_unsaved(&self) -> bool {
        match self.saved_plies {
            Some(plies) => self.turns.len() > plies,
            None => {
                !self.turns.is_empty() || self.undone.iter().any(|(turns, _)| !turns.is_empty())
            }
        }
    }
}

impl Termination {
    /// The flag of the side to move has fallen.
    pub fn out_of_time(position: &Position) -> Self {
        let side = position.side_to_move();
        if could_mate(position, !side) {
            Self::OutOfTime(side)
        } else {
            Self::DrawnOnTime(side)
        }
    }

    pub fn result(self) -> &'static str {
        match self {
            Self::Resigned(loser) | Self::OutOfTime(loser) => pgn::result(Some(!loser)),
            Self::Recorded(result) => result,
            Self::Agreed | Self::Claimed(_) | Self::DrawnOnTime(_) => pgn::result(None),
        }
    }
}

/// Whether `side` has the material to mate, with the other's help. A lone knight, or bishops of
/// one colour, need the king to be hemmed in by a piece that cannot parry the check.
fn could_mate(position: &Position, side: Color) -> bool {
    let force = |color| position.by_color(color) & !position.king(color).bit();
    let (ours, theirs) = (force(side), force(!side));
    let bishops = position.by_kind(PieceKind::Bishop);
    if ours.is_empty() {
        false
    } else if !ours.several() && (ours & position.knights()).any() {
        (theirs & !position.by_kind(PieceKind::Queen)).any()
    } else if (ours & !bishops).is_empty() {
        let shades = [Bitboard::DARK_SQUARES, !Bitboard::DARK_SQUARES];
        (position.pawns() | position.knights()).any()
            || shades.into_iter().all(|shade| (bishops & shade).any())
    } else {
        true
    }
}

fn in_words(result: &str) -> &'static str {
    match result {
        "1-0" => "White wins",
        "0-1" => "Black wins",
        "1/2-1/2" => "Draw",
        _ => "The arbiter has ruled",
    }
}
