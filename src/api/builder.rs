//! Setting up a position piece by piece.

use super::{Color, Piece, Position, SetupError, Square};
use crate::chess::Setup;

/// A set-up that need not be legal until it is [built](Self::build). It starts as an empty board
/// with White to move, or from a [`Position`].
///
/// ```
/// use cavalcade::{Color, Piece, PieceKind, PositionBuilder, SetupError};
///
/// let king = |color| Some(Piece { color, kind: PieceKind::King });
/// let builder = PositionBuilder::default().piece("e1".parse()?, king(Color::White));
/// assert_eq!(builder.build(), Err(SetupError::KingCount(Color::Black, 0)));
///
/// let position = builder.piece("e8".parse()?, king(Color::Black)).build()?;
/// assert_eq!(position.to_string(), "4k3/8/8/8/8/8/8/4K3 w - - 0 1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct PositionBuilder(Setup);

impl Default for PositionBuilder {
    fn default() -> Self {
        Self(Setup::empty())
    }
}

impl From<Position> for PositionBuilder {
    fn from(position: Position) -> Self {
        Self(Setup::of(&position.inner()))
    }
}

impl PositionBuilder {
    /// Puts a piece on `square`, in place of any other, or with None empties it.
    pub fn piece(mut self, square: Square, piece: Option<Piece>) -> Self {
        self.0.pieces[square.index()] = piece.map(Piece::inner);
        self
    }

    /// Sets whose move it is.
    pub fn side_to_move(mut self, color: Color) -> Self {
        self.0.side_to_move = color;
        self
    }

    /// Names all the rooks, of both sides, that may still castle.
    pub fn castling_rooks(mut self, rooks: impl IntoIterator<Item = Square>) -> Self {
        self.0.castling_rooks = rooks.into_iter().collect();
        self
    }

    /// Names the square that a pawn has just crossed. The position keeps it only if it can legally
    /// be taken there.
    pub fn en_passant(mut self, square: Option<Square>) -> Self {
        self.0.en_passant = square;
        self
    }

    /// Sets the plies since the last capture or pawn move, and the number of the move, which is at least 1.
    pub fn counters(mut self, halfmove_clock: u16, fullmove_number: u32) -> Self {
        (self.0.halfmove_clock, self.0.fullmove_number) = (halfmove_clock, fullmove_number);
        self
    }

    /// The position.
    ///
    /// # Errors
    /// If it cannot be played, or has a castling right or an en-passant square that its board rules out.
    pub fn build(&self) -> Result<Position, SetupError> {
        Ok(Position::wrap(&self.0.to_exact_position()?))
    }
}
