//! The ways in. None of them holds any chess logic.

mod benchmark;
pub mod cli;
mod console;
mod diagram;
mod json;
mod line;
mod log;
mod machine;
mod options;
mod play;
mod queue;
mod uci;
mod xboard;

use crate::engine::NAME;

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
