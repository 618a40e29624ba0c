//! What can be wrong with a position or a move.

use super::Move;
use crate::notation::{fen, san};

/// The text is not a FEN, or its position cannot be played. The message names the fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct FenError(pub(super) fen::FenError);

impl FenError {
    /// Whether the text is a FEN, but of a position such as one with no king.
    pub fn is_unplayable(&self) -> bool {
        matches!(self.0, fen::FenError::Unplayable(_))
    }
}

/// The move belongs to another position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not one of this position's legal moves")]
pub struct IllegalMove(pub(super) Move);

impl IllegalMove {
    /// The move that was refused.
    pub fn refused(&self) -> Move {
        self.0
    }
}

/// The text does not name exactly one legal move. The message says why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct ParseMoveError(pub(super) san::MoveError);

/// The kinds of [`ParseMoveError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParseMoveErrorKind {
    /// It is not a move in any position.
    Unreadable,
    /// It is not legal in this one.
    Illegal,
    /// It fits several legal moves.
    Ambiguous,
}

impl ParseMoveError {
    /// Which kind of fault it is.
    pub fn kind(&self) -> ParseMoveErrorKind {
        match self.0 {
            san::MoveError::Unreadable(_) => ParseMoveErrorKind::Unreadable,
            san::MoveError::Illegal { .. } => ParseMoveErrorKind::Illegal,
            san::MoveError::Ambiguous { .. } => ParseMoveErrorKind::Ambiguous,
        }
    }
}

/// Why a game or a line could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The input failed. The reader ends here.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The text is wrong. The reader goes on with the next game or line.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Text {
        /// Where it is wrong, counting from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
}
