//! Cavalcade is a chess engine. Its stable interfaces are its commands and its protocols, which
//! the README describes, and [`run`], which lets another program carry it inside.
//!
//! The `internal` feature opens every module to the project's own tests, benches and tools. Nothing
//! that it exposes is stable.

use std::ffi::OsString;
use std::process::ExitCode;

#[cfg(feature = "internal")]
pub mod platform;
#[cfg(not(feature = "internal"))]
mod platform;

#[cfg(feature = "internal")]
pub mod chess;
#[cfg(not(feature = "internal"))]
mod chess;

#[cfg(feature = "internal")]
pub mod notation;
#[cfg(not(feature = "internal"))]
mod notation;

#[cfg(feature = "internal")]
pub mod perft;
#[cfg(not(feature = "internal"))]
mod perft;

#[cfg(feature = "internal")]
pub mod eval;
#[cfg(not(feature = "internal"))]
mod eval;

#[cfg(feature = "internal")]
pub mod tt;
#[cfg(not(feature = "internal"))]
mod tt;

#[cfg(feature = "internal")]
pub mod tablebase;
#[cfg(not(feature = "internal"))]
mod tablebase;

#[cfg(feature = "internal")]
pub mod search;
#[cfg(not(feature = "internal"))]
mod search;

#[cfg(feature = "internal")]
pub mod engine;
#[cfg(not(feature = "internal"))]
mod engine;

#[cfg(feature = "internal")]
pub mod front;
#[cfg(not(feature = "internal"))]
mod front;

/// Runs the `cavalcade` program on the standard streams. The first argument is the program's name.
///
/// ```
/// let status = cavalcade::run(["cavalcade", "perft", "3"]);
/// assert_eq!(status, std::process::ExitCode::SUCCESS);
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    front::cli::run(arguments.into_iter().map(Into::into).collect())
}
