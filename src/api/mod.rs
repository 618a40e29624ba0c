//! The stable interface. Plain values, such as a square or a setting, are the layers' own types. The
//! others wrap those of the layers, which are free to change, and check what the layers take on trust.

mod analysis;
mod bitboard;
mod builder;
mod engine;
mod epd;
mod errors;
mod game;
mod limits;
mod moves;
mod perft;
mod pgn;
mod pieces;
mod position;
mod position_id;
mod review;
mod tablebases;

pub use analysis::{Analysis, Answer, Line, Wdl};
pub use bitboard::Bitboard;
pub use builder::PositionBuilder;
pub use engine::{Engine, Search, StopHandle};
pub use epd::{EpdReader, EpdRecord};
pub use errors::{FenError, IllegalMove, ParseMoveError, ParseMoveErrorKind, ReadError};
pub use game::Game;
pub use limits::Limits;
pub use moves::{Move, MoveIter, MoveList};
pub use perft::{Perft, PerftError};
pub use pgn::{PgnElement, PgnGame, PgnReader, TagNameError};
pub use pieces::{CastlingSide, ParseSquareError, Piece};
pub use position::Position;
pub use review::ReviewedMove;
pub use tablebases::{NoTablebases, ProbeError, ProbeErrorKind, Tablebases};

pub use crate::chess::{
    Color, Ending as Outcome, PieceKind, SetupError, Square, Squares as SquareIter,
};
pub use crate::engine::review::Verdict;
pub use crate::engine::{
    HashFileError, ReportedScore as Score, ResourceError, Setting, SettingError, Settings,
};
pub use crate::perft::{Method as PerftMethod, Statistics as PerftStatistics};
pub use crate::platform::OutOfMemory;
pub use crate::tablebase::Wdl as TablebaseOutcome;
