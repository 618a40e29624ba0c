//! `bench` and `speedtest`, as the command line and UCI share them.

mod plan;
mod speedtest;
mod work;

pub use plan::{Plan, read_games};
pub use speedtest::Speedtest;
pub use work::{Limit, Report, Speed, count_leaves};
