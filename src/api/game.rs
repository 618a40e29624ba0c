//! Games, and how they end.

use std::fmt;

use super::{Color, IllegalMove, Move, Position};
use crate::chess::{self as inner, Ending};

/// A starting position and the moves played from it. The default is the start of a standard game.
///
/// ```
/// use cavalcade::{Color, Game, Outcome};
///
/// let mut game = Game::default();
/// for text in ["f3", "e5", "g4", "Qh4#"] {
///     game.play(game.position().parse_move(text)?)?;
/// }
/// assert_eq!(game.outcome(), Some(Outcome::Checkmate { winner: Color::Black }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Game(pub(super) inner::Game);

impl Game {
    /// A game with no moves yet.
    pub fn new(start: Position) -> Self {
        Self(inner::Game::new(start.inner()))
    }

    /// The position before the first move.
    pub fn start(&self) -> Position {
        Position::wrap(self.0.start())
    }

    /// The position after the last move.
    pub fn position(&self) -> Position {
        Position::wrap(self.0.position())
    }

    /// The moves so far, first to last.
    pub fn moves(&self) -> impl ExactSizeIterator<Item = Move> + DoubleEndedIterator + Clone {
        self.0.moves().iter().copied().map(Move::wrap)
    }

    /// Makes `mv`. A game may go on after a draw, as it does when nobody claims it.
    ///
    /// # Errors
    /// If the move is not legal. The game is then unchanged.
    pub fn play(&mut self, mv: Move) -> Result<(), IllegalMove> {
        self.0.play(self.position().checked(mv)?);
        Ok(())
    }

    /// Takes back the last move, if there is one, and returns it.
    pub fn undo(&mut self) -> Option<Move> {
        self.0.undo().map(Move::wrap)
    }

    /// How the game ends in its present position, if it does. A draw that can be claimed counts.
    pub fn outcome(&self) -> Option<Outcome> {
        Some(match self.0.ending()? {
            Ending::Checkmate { winner } => Outcome::Checkmate {
                winner: Color::wrap(winner),
            },
            Ending::Stalemate => Outcome::Stalemate,
            Ending::InsufficientMaterial => Outcome::InsufficientMaterial,
            Ending::FiftyMoves => Outcome::FiftyMoves,
            Ending::Repetition => Outcome::Repetition,
        })
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Game")
            .field("start", &self.start())
            .field("moves", &self.moves().collect::<Vec<_>>())
            .finish()
    }
}

/// How the rules end a game. It is displayed as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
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

impl Outcome {
    /// None for a draw.
    pub fn winner(self) -> Option<Color> {
        match self {
            Self::Checkmate { winner } => Some(winner),
            _ => None,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let ending = match *self {
            Self::Checkmate { winner } => Ending::Checkmate {
                winner: winner.inner(),
            },
            Self::Stalemate => Ending::Stalemate,
            Self::InsufficientMaterial => Ending::InsufficientMaterial,
            Self::FiftyMoves => Ending::FiftyMoves,
            Self::Repetition => Ending::Repetition,
        };
        out.pad(&ending.to_string())
    }
}
