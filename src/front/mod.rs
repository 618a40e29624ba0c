//! The ways in. None of them holds any chess logic.

pub mod cli;
mod console;
mod diagram;
pub mod options;
mod paths;
mod play;
mod queue;
mod uci;
mod xboard;

/// What the engine calls itself to clients.
const NAME: &str = concat!("Cavalcade ", env!("CARGO_PKG_VERSION"));
