//! The rules of chess and Chess960, a fast perft, and a strong engine.
//!
//! | For | Start at |
//! |---|---|
//! | FEN, legal moves, algebraic notation and coordinates | [`Position`] |
//! | A game and its outcome | [`Game`] |
//! | Counting move sequences | [`Perft`] |
//! | Finding the best move | [`Engine`] |
//! | The whole program inside another | [`run`] |
//!
//! ```
//! use cavalcade::{Engine, Game, Limits};
//!
//! let mut game = Game::default();
//! game.play(game.position().parse_move("e4")?)?;
//! assert_eq!(game.position().legal_moves().len(), 20);
//!
//! let answer = Engine::new()?.search(&game, &Limits::new().depth(6))?;
//! if let Some(reply) = answer.best_move {
//!     println!("{}", game.position().san(reply)?);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The fastest code that the processor can run is chosen at run time. Bad input, a move from another
//! position included, is an error and never a panic. Nothing but [`run`] prints.
//!
//! The `internal` feature opens every module to the project's own tests, benches and tools. Nothing
//! that it exposes is stable.
#![deny(missing_docs)]
// No type of the layers may show through the stable interface.
#![cfg_attr(not(feature = "internal"), deny(unnameable_types))]

use std::ffi::OsString;
use std::process::ExitCode;

mod api;

/// Each layer imports only from those listed before it in `docs/architecture.md`.
#[path = ""]
#[cfg_attr(feature = "internal", allow(missing_docs))]
mod layers {
    pub mod chess;
    pub mod engine;
    pub mod eval;
    pub mod front;
    pub mod notation;
    pub mod perft;
    pub mod platform;
    pub mod search;
    pub mod tablebase;
    pub mod tt;
}

pub use api::*;
#[cfg(feature = "internal")]
pub use layers::*;
#[cfg(not(feature = "internal"))]
use layers::*;

/// Runs the `cavalcade` program on the standard streams. The first argument is the program's name.
/// It returns where the program would exit.
///
/// ```
/// let status = cavalcade::run(["cavalcade", "perft", "3"]);
/// assert_eq!(status, std::process::ExitCode::SUCCESS);
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    front::cli::run(arguments.into_iter().map(Into::into).collect())
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct ManualPage;
