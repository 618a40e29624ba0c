//! The alpha-beta search. Start reading at `node.rs`.

mod clock;
mod correction;
mod deepening;
mod extensions;
mod history;
mod job;
mod learning;
mod limits;
mod line;
mod lookup;
mod node;
pub mod params;
mod picker;
mod pruning;
mod quiescence;
mod ranking;
mod reductions;
mod relay;
mod root;
mod searcher;
mod vote;

pub use job::{Job, Settings};
pub use limits::{GameClock, Limits};
pub use line::{Line, Progress};
pub use searcher::Worker;
pub use vote::elect;
