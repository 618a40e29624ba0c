//! Counting how often a condition holds in a search, for a quick experiment. Wrap the condition in
//! [`count`] and run `cavalcade bench`, which prints each rate. Take the call out again: it is slow.

use std::collections::BTreeMap;
use std::panic::Location;

use parking_lot::Mutex;

/// By the place of the call: how often the condition held, and how often it was asked.
static COUNTS: Mutex<BTreeMap<&Location, [u64; 2]>> = Mutex::new(BTreeMap::new());

/// Counts `condition`, and passes it on.
#[track_caller]
#[allow(dead_code, reason = "only experiments call it")]
pub fn count(condition: bool) -> bool {
    let mut counts = COUNTS.lock();
    let [hits, calls] = counts.entry(Location::caller()).or_default();
    (*hits, *calls) = (*hits + u64::from(condition), *calls + 1);
    condition
}

/// A line for each place that has counted since the last call.
pub fn take() -> Vec<String> {
    let line = |(place, [hits, calls]): (_, [u64; 2])| {
        let percent = 100.0 * hits as f64 / calls as f64;
        format!("{place}: {hits} of {calls}, {percent:.2}%")
    };
    let counts = std::mem::take(&mut *COUNTS.lock());
    counts.into_iter().map(line).collect()
}
