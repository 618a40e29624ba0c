//! Proving mates, with no evaluation and no pruning. `prover.rs` is the search; `go mate` and the
//! hunts between ordinary iterations are its two uses.

mod estimate;
mod hunt;
mod proof;
mod prover;
mod solver;

pub use hunt::MateHunts;
