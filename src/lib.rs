//! Cavalcade is a chess engine. Its stable interfaces are its commands and its protocols, which
//! the README describes, and [`run`], which lets another program carry it inside.
//!
//! The `internal` feature opens every module to the project's own tests, benches and tools. Nothing
//! that it exposes is stable.

use std::ffi::OsString;
use std::process::ExitCode;

/// Each layer imports only from those listed before it in `docs/architecture.md`.
#[path = ""]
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

#[cfg(feature = "internal")]
pub use layers::*;
#[cfg(not(feature = "internal"))]
use layers::*;

/// Runs the `cavalcade` program on the standard streams. The first argument is the program's name.
///
/// ```
/// let status = cavalcade::run(["cavalcade", "perft", "3"]);
/// assert_eq!(status, std::process::ExitCode::SUCCESS);
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    front::cli::run(arguments.into_iter().map(Into::into).collect())
}
