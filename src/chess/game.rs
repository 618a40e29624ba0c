use std::fmt;

use super::{Color, Move, Position};

/// Taking a move back replays fewer than this many.
const MILESTONE_PLIES: usize = 32;

/// A position and the moves that led to it.
#[derive(Clone, Debug, Default)]
pub struct Game {
    start: Position,
    position: Position,
    moves: Vec<Move>,
    /// The key of the position before each move.
    keys: Vec<u64>,
    /// The position after each [`MILESTONE_PLIES`] moves.
    milestones: Vec<Position>,
}

/// How the rules end a game. It is displayed as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// The side to move is in check, and has no legal move.
    Checkmate {
        /// The side that gave mate.
        winner: Color,
    },
    /// The side to move is not in check, and has no legal move.
    Stalemate,
    /// Besides the kings there is at most a knight, or only bishops on squares of one colour.
    InsufficientMaterial,
    /// Each side has made fifty moves without a capture or a pawn move.
    FiftyMoves,
    /// The position has stood three times.
    Repetition,
}

impl Game {
    pub fn new(start: Position) -> Self {
        Self {
            start,
            position: start,
            moves: Vec::new(),
            keys: Vec::new(),
            milestones: Vec::new(),
        }
    }

    pub fn start(&self) -> &Position {
        &self.start
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The keys of the earlier positions that could still come again, oldest first.
    pub fn repeatable_keys(&self) -> &[u64] {
        &self.keys[self
            .keys
            .len()
            .saturating_sub(self.position.halfmove_clock())..]
    }

    /// The sorted keys of the positions that have stood twice, and so are drawn if they come again.
    pub fn drawn_keys(&self) -> Vec<u64> {
        // Past a hundred plies, the fifty-move rule draws them anyway.
        let earlier = self.repeatable_keys().iter().rev().take(100);
        let mut keys = Vec::from_iter(earlier.copied().chain([self.position.key()]));
        keys.sort_unstable();
        let repeated = keys.chunk_by(u64::eq).filter(|same| same.len() > 1);
        repeated.map(|same| same[0]).collect()
    }

    /// Makes the legal move `mv`.
    pub fn play(&mut self, mv: Move) {
        self.keys.push(self.position.key());
        self.moves.push(mv);
        self.position = self.position.after(mv);
        if self.moves.len().is_multiple_of(MILESTONE_PLIES) {
            self.milestones.push(self.position);
        }
    }

    /// Takes back the last move, if there is one.
    pub fn undo(&mut self) -> Option<Move> {
        let undone = *self.moves.last()?;
        self.truncate(self.moves.len() - 1);
        Some(undone)
    }

    /// Takes back all but the first `plies` moves.
    pub fn truncate(&mut self, plies: usize) {
        self.moves.truncate(plies);
        self.keys.truncate(plies);
        self.milestones.truncate(self.moves.len() / MILESTONE_PLIES);
        let milestone = *self.milestones.last().unwrap_or(&self.start);
        let since = self.moves[self.milestones.len() * MILESTONE_PLIES..].iter();
        self.position = since.fold(milestone, |position, &mv| position.after(mv));
    }

    /// How many times the position has stood on the board before.
    pub fn repetitions(&self) -> usize {
        self.repeatable_keys()
            .iter()
            .filter(|&&key| key == self.position.key())
            .count()
    }

    pub fn ending(&self) -> Option<Ending> {
        let position = &self.position;
        if position.legal_moves().is_empty() {
            let winner = !position.side_to_move();
            Some(if position.in_check() {
                Ending::Checkmate { winner }
            } else {
                Ending::Stalemate
            })
        } else if position.has_insufficient_material() {
            Some(Ending::InsufficientMaterial)
        } else if position.halfmove_clock() >= 100 {
            Some(Ending::FiftyMoves)
        } else {
            (self.repetitions() >= 2).then_some(Ending::Repetition)
        }
    }
}

impl Ending {
    /// None for a draw.
    pub fn winner(self) -> Option<Color> {
        match self {
            Self::Checkmate { winner } => Some(winner),
            _ => None,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Checkmate { winner } => out.pad(&format!("Checkmate: {winner} wins")),
            Self::Stalemate => out.pad("Draw by stalemate"),
            Self::InsufficientMaterial => out.pad("Draw by insufficient material"),
            Self::FiftyMoves => out.pad("Draw by the fifty-move rule"),
            Self::Repetition => out.pad("Draw by threefold repetition"),
        }
    }
}
