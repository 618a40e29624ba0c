//! `bench` and `speedtest`, as the command line and UCI share them.

mod compare;
mod plan;
mod runs;
mod speedtest;
mod trial;
mod work;

pub use plan::{Plan, read_games};
pub use runs::Runs;
pub use speedtest::Speedtest;
pub use trial::TrialFlags;
pub use work::{Conditions, Limit, count_leaves};
