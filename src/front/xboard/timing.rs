//! XBoard's time controls, as search limits.

use std::time::Duration;

use crate::search::{GameClock, Limits};

const LONGEST: Duration = Duration::from_secs(1_000_000_000);

/// It starts as XBoard's own default: 40 moves in 5 minutes.
#[derive(Clone, Debug, smart_default::SmartDefault)]
pub struct Timing {
    /// The moves in each period, or 0 if there is only one period.
    #[default(40)]
    period: u32,
    #[default(Duration::from_mins(5))]
    base: Duration,
    increment: Duration,
    /// The ply of the game at which the first period began.
    pub first_ply: usize,
    #[default(Duration::from_mins(5))]
    remaining: Duration,
    /// What `time` last said in this game.
    told: Option<Duration>,
    /// `st`, which replaces the clock.
    per_move: Option<Duration>,
    /// `sd`
    depth: Option<u32>,
    /// `nps`: time is to be measured in nodes, at this rate.
    node_rate: Option<u64>,
}

/// A number of `unit`-second steps. A negative time is none.
fn parse_time(text: &str, unit: f64) -> Option<Duration> {
    let number = text
        .parse::<f64>()
        .ok()
        .filter(|number| number.is_finite())?;
    Some(Duration::from_secs_f64(
        (number * unit).clamp(0.0, LONGEST.as_secs_f64()),
    ))
}

impl Timing {
    /// Takes `level`, `st`, `sd`, `nps` or `time`, sent at `ply`. None if its numbers are bad.
    pub fn set(&mut self, verb: &str, arguments: &str, ply: usize) -> Option<()> {
        match verb {
            "level" => self.set_level(arguments, ply)?,
            "st" => self.per_move = Some(parse_time(arguments, 1.0)?),
            "sd" => self.depth = Some(arguments.parse().ok()?),
            "nps" => self.node_rate = Some(arguments.parse().ok()?).filter(|&rate| rate > 0),
            _ => self.set_time(parse_time(arguments, 0.01)?),
        }
        Some(())
    }

    /// Reads `MOVES MINUTES[:SECONDS] INCREMENT`, which counts from the game's present `ply`.
    fn set_level(&mut self, arguments: &str, ply: usize) -> Option<()> {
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
        self.first_ply = ply;
        Some(())
    }

    fn set_time(&mut self, time: Duration) {
        (self.remaining, self.told) = (time, Some(time));
    }

    pub fn new_game(&mut self) {
        (self.remaining, self.told, self.first_ply) = (self.base, None, 0);
        (self.depth, self.node_rate) = (None, None);
    }

    /// The most that the next move could take. Under a second a move, cutechess sends `st 0`, and
    /// then the time for each move as `time`.
    pub fn time_left(&self) -> Duration {
        match self.per_move {
            None => self.remaining,
            Some(Duration::ZERO) => self.told.unwrap_or_default(),
            Some(time) => time,
        }
    }

    /// For the side to move at `ply`. Moves taken back from before the first period add to it.
    fn moves_to_go(&self, ply: usize) -> Option<u32> {
        let made = (ply.saturating_sub(self.first_ply) / 2) as u32;
        let taken_back = self.first_ply.saturating_sub(ply).div_ceil(2) as u32;
        (self.period > 0).then(|| (self.period - made % self.period).saturating_add(taken_back))
    }

    /// Keeps the clock for a client that never sends `time`.
    pub fn charge(&mut self, spent: Duration, nodes: u64, ply: usize) {
        let by_nodes = |rate: u64| Duration::from_secs_f64(nodes as f64 / rate as f64);
        let spent = self.node_rate.map_or(spent, by_nodes);
        let refill = if self.moves_to_go(ply) == Some(1) {
            self.base
        } else {
            Duration::ZERO
        };
        let income = self.increment + refill;
        self.remaining = (self.remaining.saturating_sub(spent) + income).min(LONGEST);
    }

    pub fn limits(&self, ply: usize) -> Limits {
        let clock = GameClock {
            remaining: self.remaining,
            increment: self.increment,
            moves_to_go: self.moves_to_go(ply),
        };
        let mut limits = Limits {
            depth: self.depth,
            may_use_book: true,
            ..Limits::default()
        };
        match (self.node_rate, self.per_move) {
            // cutechess asks for a plain node limit with `st 0` or `st 1`, and a plain depth with `st 0`.
            (Some(rate), Some(Duration::ZERO)) => limits.nodes = Some(rate),
            (None, Some(_)) if self.depth.is_some() && self.time_left().is_zero() => {}
            (Some(rate), per_move) => {
                let time = per_move.unwrap_or_else(|| clock.usual_share());
                limits.nodes = Some((time.as_secs_f64() * rate as f64) as u64);
            }
            // That time is a clock's, whose flag falls.
            (None, Some(Duration::ZERO)) => limits.move_time = Some(self.time_left() * 4 / 5),
            (None, Some(time)) => limits.move_time = Some(time),
            (None, None) => limits.clock = Some(clock),
        }
        limits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_counts_from_when_it_is_sent() {
        let mut timing = Timing::default();
        timing.set_level("21 0:04 0", 38).unwrap();
        let moves_to_go = |timing: &Timing, ply| timing.limits(ply).clock.unwrap().moves_to_go;
        let counts = [38, 39, 40, 78, 80, 36].map(|ply| moves_to_go(&timing, ply).unwrap());
        assert_eq!(counts, [21, 21, 20, 1, 21, 22]);
        timing.new_game();
        assert_eq!(moves_to_go(&timing, 2), Some(20));
    }

    #[test]
    fn st_0_takes_each_move_s_time_from_the_clock() {
        let mut timing = Timing {
            per_move: Some(Duration::ZERO),
            ..Timing::default()
        };
        assert_eq!(timing.limits(0).move_time, Some(Duration::ZERO));
        timing.set_time(Duration::from_secs(1));
        timing.charge(Duration::from_millis(800), 1000, 0);
        timing.depth = Some(30);
        assert_eq!(timing.limits(2).move_time, Some(Duration::from_millis(800)));
    }
}
