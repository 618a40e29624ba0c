//! The stable interface. Its types wrap the layers' own, which are free to change, and check what
//! the layers take on trust.

mod analysis;
mod bitboard;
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
mod settings;
mod tablebases;

pub use analysis::{Analysis, Answer, Line, Score, Wdl};
pub use bitboard::{Bitboard, SquareIter};
pub use engine::{Engine, Search, StopHandle};
pub use epd::{EpdReader, EpdRecord};
pub use errors::{FenError, IllegalMove, ParseMoveError, ParseMoveErrorKind, ReadError};
pub use game::{Game, Outcome};
pub use limits::Limits;
pub use moves::{Move, MoveIter, MoveList};
pub use perft::{Perft, PerftError, PerftMethod, PerftStatistics};
pub use pgn::{PgnElement, PgnGame, PgnReader, TagNameError};
pub use pieces::{CastlingSide, Color, ParseSquareError, Piece, PieceKind, Square};
pub use position::Position;
pub use settings::{Setting, Settings};
pub use tablebases::{NoTablebases, ProbeError, ProbeErrorKind, TablebaseOutcome, Tablebases};

pub use crate::engine::{HashFileError, ResourceError, SettingError};
pub use crate::platform::OutOfMemory;
