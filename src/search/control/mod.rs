//! What drives the nodes: the root, the clock, and the limits.

pub mod clock;
pub mod config;
mod deepening;
pub mod limits;
pub mod line;
mod poll;
mod reserve;
mod resume;
mod root;
pub mod shared;
