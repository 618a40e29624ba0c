//! The alpha-beta search. Start reading at `node/mod.rs`.

mod control;
pub mod hit_rates;
mod mate;
mod node;
mod ordering;
mod parallel;
pub mod params;
mod searcher;

#[cfg(feature = "internal")]
pub use control::clock::Budget;
pub use control::config::{Promise, Resumption, SearchConfig};
pub use control::limits::{GameClock, Lag, Limits};
pub use control::line::{Line, Progress};
pub use control::shared::SharedState;
pub use parallel::best_line::best_line;
pub use searcher::Worker;
