//! What drives the nodes: the root, the clock, and what the threads share.

pub mod clock;
mod deepening;
pub mod limits;
pub mod line;
mod poll;
pub mod relay;
mod root;
pub mod rounds;
pub mod shared;
pub mod verdict;
