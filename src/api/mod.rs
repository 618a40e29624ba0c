//! The stable interface. Its types wrap the layers' own, which are free to change, and check what
//! the layers take on trust.

mod analysis;
mod engine;
mod errors;
mod game;
mod limits;
mod moves;
mod perft;
mod pieces;
mod position;
mod position_id;
mod tablebases;

pub use analysis::{Analysis, Answer, Line, Score, Wdl};
pub use engine::{Engine, Search, StopHandle};
pub use errors::{FenError, IllegalMove, ParseMoveError, ParseMoveErrorKind, ParseSquareError};
pub use game::{Game, Outcome};
pub use limits::Limits;
pub use moves::{Move, MoveIter, MoveList};
pub use perft::{Perft, PerftError, PerftMethod, PerftStatistics};
pub use pieces::{CastlingSide, Color, Piece, PieceKind, Square};
pub use position::Position;
pub use tablebases::{NoTablebases, ProbeError, ProbeErrorKind, TablebaseOutcome, Tablebases};

pub use crate::engine::{ResourceError, Setting, SettingError, Settings};
pub use crate::platform::OutOfMemory;
