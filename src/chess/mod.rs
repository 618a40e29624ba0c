//! The rules of chess and Chess960.

pub mod attacks;
mod bitboard;
mod board;
pub mod castling;
mod exchange;
mod game;
mod king_safety;
mod legality;
mod magic_factors;
pub mod movegen;
mod moves;
mod piece;
mod position;
mod setup;
pub mod sliders;
mod square;
mod zobrist;

pub use bitboard::Bitboard;
pub use board::Board;
pub use exchange::exchange_value;
pub use game::{Ending, Game};
pub use king_safety::KingSafety;
pub use moves::{Change, MAX_MOVES, Move, MoveList, ShortMove};
pub use piece::{Color, Piece, PieceKind};
pub use position::Position;
pub use setup::{Setup, SetupError};
pub use square::Square;
