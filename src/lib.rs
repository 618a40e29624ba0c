//! The rules of chess and Chess960, a fast perft, and a strong engine.
//!
//! | For | Start at |
//! |---|---|
//! | FEN, legal moves, algebraic notation and coordinates | [`Position`] |
//! | Setting up a position piece by piece | [`PositionBuilder`] |
//! | A game and its outcome | [`Game`] |
//! | Reading and writing games and test suites | [`PgnReader`], [`EpdReader`] |
//! | Counting move sequences | [`Perft`] |
//! | Finding the best move, and reviewing a game | [`Engine`] |
//! | Probing Syzygy endgame tables | [`Tablebases`] |
//! | The whole program inside another | `run` |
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
//! position included, is an error and never a panic. Nothing but `run` prints.
//!
//! The default feature, `cli`, holds `run` and the program. Without it, half as many crates are built.
//!
//! The `internal` feature opens every module to the project's own tests, benches and tools. Nothing
//! that it exposes is stable.
#![cfg_attr(not(feature = "internal"), deny(missing_docs))]
// No type of the layers may show through the stable interface.
#![cfg_attr(not(feature = "internal"), deny(unnameable_types))]
// Parts of the layers serve only the program. The build with it finds any code that is truly dead.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod api;

// The layers, which only the `internal` feature makes public. `docs/architecture.md` gives their order.
#[cfg(not(feature = "internal"))]
mod chess;
#[cfg(feature = "internal")]
pub mod chess;
#[cfg(not(feature = "internal"))]
mod engine;
#[cfg(feature = "internal")]
pub mod engine;
#[cfg(not(feature = "internal"))]
mod eval;
#[cfg(feature = "internal")]
pub mod eval;
#[cfg(all(feature = "cli", not(feature = "internal")))]
mod front;
#[cfg(feature = "internal")]
pub mod front;
#[cfg(not(feature = "internal"))]
mod notation;
#[cfg(feature = "internal")]
pub mod notation;
#[cfg(not(feature = "internal"))]
mod perft;
#[cfg(feature = "internal")]
pub mod perft;
#[cfg(not(feature = "internal"))]
mod platform;
#[cfg(feature = "internal")]
pub mod platform;
#[cfg(not(feature = "internal"))]
mod search;
#[cfg(feature = "internal")]
pub mod search;
#[cfg(not(feature = "internal"))]
mod tablebase;
#[cfg(feature = "internal")]
pub mod tablebase;
#[cfg(not(feature = "internal"))]
mod tt;
#[cfg(feature = "internal")]
pub mod tt;

pub use api::*;

/// Runs the `cavalcade` program on the standard streams. The first argument is the program's name.
/// It returns where the program would exit.
///
/// ```
/// let status = cavalcade::run(["cavalcade", "perft", "3"]);
/// assert_eq!(status, std::process::ExitCode::SUCCESS);
/// ```
#[cfg(feature = "cli")]
pub fn run(
    arguments: impl IntoIterator<Item = impl Into<std::ffi::OsString>>,
) -> std::process::ExitCode {
    front::cli::run(arguments.into_iter().map(Into::into).collect())
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct ManualPage;
