//! Games, and how they end.

use std::fmt;

use super::{IllegalMove, Move, Outcome, PieceKind, Position};
use crate::chess::{self as inner, attacks};
use crate::engine::polyglot_key;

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
        self.0.ending()
    }

    /// As [`Position::polyglot_key`], but it knows from the last move whether a pawn could take en
    /// passant but for its king's safety.
    pub fn polyglot_key(&self) -> u64 {
        let (position, us) = (self.0.position(), self.0.position().side_to_move());
        let push = self.0.moves().last().filter(|mv| mv.is_double_push());
        let pawns = position.pieces(us, PieceKind::Pawn);
        let crossed = push.map(|mv| mv.to().offset(us.forward()));
        let watched = crossed.filter(|&it| attacks::pawns(us, pawns).contains(it));
        polyglot_key(position, watched.or(position.en_passant()))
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
