//! What can be wrong with a game, and the limits on one.

use crate::notation::fen::FenError;
use crate::notation::quoted;
use crate::notation::san::MoveError;

/// The most bytes in one game, tags and comments included.
pub const LARGEST_GAME: usize = 4 << 20;
/// The most variations that may be open at once.
pub const DEEPEST_NESTING: usize = 256;

/// What is wrong with a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Move(#[from] MoveError),
    #[error(transparent)]
    Fen(#[from] FenError),
    #[error("the variant {} is neither chess nor Chess960", quoted(.0))]
    Variant(String),
    #[error("the tag {} should be written as [Name \"value\"]", quoted(.0))]
    Tag(String),
    #[error("{} is not a glyph from $0 to $255", quoted(.0))]
    Glyph(String),
    #[error("the Result tag says {tag}, but the moves end with {moves}")]
    TwoResults {
        tag: &'static str,
        moves: &'static str,
    },
    #[error("{} could be one move, or a glyph and another move", quoted(.0))]
    DetachedPiece(String),
    #[error("a null move cannot answer a check")]
    NullMoveInCheck,
    #[error("a null move cannot be played here")]
    NullMove,
    #[error("a {0} is not closed")]
    Unclosed(&'static str),
    #[error("'{0}' closes nothing")]
    Unopened(char),
    #[error("'[' starts no tag")]
    StrayBracket,
    #[error("a variation has no move before it to replace")]
    VariationWithoutMove,
    #[error("variations are nested more than {DEEPEST_NESTING} deep")]
    TooDeep,
    #[error("the game is too large: over {} MiB", LARGEST_GAME >> 20)]
    TooLarge,
    #[error("the moves must be those of one game, without tags")]
    NotOneGame,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}line {line}: {fault}", game.map_or(String::new(), |game| format!("game {game}, ")))]
pub struct PgnError {
    /// The game's number from 1, or none for stray text between games.
    pub game: Option<usize>,
    pub line: usize,
    pub fault: Fault,
}
