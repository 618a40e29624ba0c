//! All that search threads do for each other. Each searches the same position, and they share the
//! table (Lazy SMP). The rest of the search reaches this module by three ways: a move loop through
//! `division.rs`, shared memory through `access.rs`, and a thread's control through `meeting.rs`.

pub(super) mod access;
mod best_finished;
pub(super) mod best_line;
mod claims;
pub(super) mod deferred;
mod division;
mod meeting;
mod rounds;
pub(super) mod team;
