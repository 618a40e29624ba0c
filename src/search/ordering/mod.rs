//! Move ordering, and the histories that the search learns as it goes.

pub mod correction;
pub mod history;
pub mod picker;
pub mod scored_moves;
pub mod scoring;
