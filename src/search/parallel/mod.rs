//! All that search threads do for each other. Each searches the same position, and they share the
//! table (Lazy SMP). The rest of the search reaches this module by three ways: a move loop through
//! `division.rs`, shared memory through `access.rs`, and a thread's control through `meeting.rs`.

pub(super) mod access;
mod claims;
pub(super) mod deferred;
mod division;
mod meeting;
mod rounds;
mod standing;
pub(super) mod team;
pub(super) mod verdict;
