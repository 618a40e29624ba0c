//! Which of a search's news is worth telling.

use std::time::Duration;

use crate::search::{Progress, SharedState};

/// Bounds and current moves are told only in a long search, and not too often.
const QUIET_START: Duration = Duration::from_secs(3);
const CHATTER_INTERVAL: Duration = Duration::from_millis(500);

/// In a game, iterations are told no more often than this. A client replays every line before it
/// reads the move that follows, and the clock runs while it does.
const GAME_INTERVAL: Duration = Duration::from_millis(100);

/// When each kind of news may next be told.
#[derive(Default)]
pub struct Throttle {
    iteration: Duration,
    chatter: Duration,
}

impl Throttle {
    pub fn admits(&mut self, progress: Progress, search: &SharedState) -> bool {
        let now = search.elapsed();
        let (next, first, interval) = match progress {
            Progress::Iteration(_) if search.limits.clock.is_none() => return true,
            Progress::Iteration(_) => (&mut self.iteration, GAME_INTERVAL, GAME_INTERVAL),
            Progress::Bounded(line) if search.settings.lines > 1 || line.score.is_decisive() => {
                return false;
            }
            _ => (&mut self.chatter, QUIET_START, CHATTER_INTERVAL),
        };
        let is_due = now >= first.max(*next);
        if is_due {
            *next = now + interval;
        }
        is_due
    }
}
