//! XBoard's time controls, as search limits.

use std::time::Duration;

use crate::search::{GameClock, Limits};

#[derive(Clone, Debug)]
pub struct Timing {
    /// The moves in each period, or 0 if there is only one period.
    period: u32,
    base: Duration,
    increment: Duration,
    pub remaining: Duration,
    /// `st`, which replaces the clock.
    pub per_move: Option<Duration>,
    /// `sd`
    pub depth: Option<u32>,
    /// `nps`: time is to be measured in nodes, at this rate.
    pub node_rate: Option<u64>,
}

impl Default for Timing {
    /// XBoard's own default: 40 moves in 5 minutes.
    fn default() -> Self {
        let base = Duration::from_secs(300);
        Self {
            period: 40,
            base,
            increment: Duration::ZERO,
            remaining: base,
            per_move: None,
            depth: None,
            node_rate: None,
        }
    }
}

/// A number of `unit`-second steps. A negative time is none.
pub fn parse_time(text: &str, unit: f64) -> Option<Duration> {
    const LONGEST: f64 = 1e9;
    let number = text
        .parse::<f64>()
        .ok()
        .filter(|number| number.is_finite())?;
    Some(Duration::from_secs_f64((number * unit).clamp(0.0, LONGEST)))
}

impl Timing {
    /// Reads `MOVES MINUTES[:SECONDS] INCREMENT`.
    pub fn set_level(&mut self, arguments: &str) -> Option<()> {
        let [period, base, increment] = *arguments.split_whitespace().collect::<Vec<_>>() else {
            return None;
        };
        // The protocol reserves whatever follows the time for later use.
        let base = base
            .split(|letter: char| !letter.is_ascii_digit() && !":.".contains(letter))
            .next()?;
        let (minutes, seconds) = base.split_once(':').unwrap_or((base, "0"));
        let base = parse_time(minutes, 60.0)? + parse_time(seconds, 1.0)?;
        (self.period, self.increment) = (period.parse().ok()?, parse_time(increment, 1.0)?);
        (self.base, self.remaining, self.per_move) = (base, base, None);
        Some(())
    }

    pub fn new_game(&mut self) {
        (self.remaining, self.depth, self.node_rate) = (self.base, None, None);
    }

    fn moves_to_go(&self, moves_made: u32) -> Option<u32> {
        (self.period > 0).then(|| self.period - moves_made % self.period)
    }

    /// Keeps the clock for a client that never sends `time`.
    pub fn charge(&mut self, spent: Duration, moves_made: u32) {
        let refill = if self.moves_to_go(moves_made) == Some(1) {
            self.base
        } else {
            Duration::ZERO
        };
        self.remaining = self.remaining.saturating_sub(spent) + self.increment + refill;
    }

    pub fn limits(&self, moves_made: u32) -> Limits {
        let clock = GameClock {
            remaining: self.remaining,
            increment: self.increment,
            moves_to_go: self.moves_to_go(moves_made),
        };
        let mut limits = Limits {
            depth: self.depth,
            ..Limits::default()
        };
        match (self.node_rate, self.per_move) {
            // cutechess asks for a plain node limit with `st 0` or `st 1`, and a plain depth with `st 0`.
            (Some(rate), Some(Duration::ZERO)) => limits.nodes = Some(rate),
            (None, Some(Duration::ZERO)) if self.depth.is_some() => {}
            (Some(rate), per_move) => {
                let time = per_move.unwrap_or_else(|| clock.usual_share());
                limits.nodes = Some((time.as_secs_f64() * rate as f64) as u64);
            }
            (None, Some(time)) => limits.move_time = Some(time),
            (None, None) => limits.clock = Some(clock),
        }
        limits
    }
}
