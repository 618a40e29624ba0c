//! The alpha-beta search. Start reading at `node/mod.rs`.

mod control;
mod mate;
mod node;
mod ordering;
pub mod params;
mod searcher;

pub use control::clock::Budget;
pub use control::limits::{GameClock, Lag, Limits};
pub use control::line::{Line, Progress};
pub use control::shared::{Settings, SharedState};
pub use control::verdict::best_line;
pub use searcher::Worker;
