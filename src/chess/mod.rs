//! The rules of chess and Chess960.

pub mod attacks;
mod bare;
mod bitboard;
mod board;
pub mod castling;
mod check_info;
mod checks;
mod game;
mod legality;
mod magic_factors;
pub mod movegen;
mod moves;
mod piece;
mod position;
mod see;
mod setup;
pub mod sliders;
mod square;
mod threats;
mod zobrist;

pub use bare::BarePosition;
pub use bitboard::{Bitboard, Squares};
pub use board::Board;
pub use check_info::CheckInfo;
pub use checks::CheckSquares;
pub use game::{Ending, Game};
pub use moves::{Change, MAX_MOVES, Move, MoveList, ShortMove};
pub use piece::{Color, Piece, PieceKind};
pub use position::Position;
pub use see::exchange_value;
pub use setup::{Setup, SetupError};
pub use square::Square;
pub use threats::Threats;
