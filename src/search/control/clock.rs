//! How long to think.

use std::time::Duration;

use crate::chess::Move;
use crate::eval::Score;
use crate::search::{GameClock, Lag, Limits, Line, params};

/// Overheads that are never planned for, so that even a period's last move survives a stall.
const STALL_RESERVE: u32 = 6;
/// In sudden death, the lag is set aside for a game of this many moves, and always for some more.
const LONG_GAME: u32 = 350;
const FEWEST_MOVES_LEFT: u32 = 50;

/// The time for one move.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    /// No new iteration begins after this, once [`Pace`] has scaled it.
    pub soft: Option<Duration>,
    /// The search is cut off here.
    pub hard: Option<Duration>,
}

impl Budget {
    /// `overhead` is the least that each move is taken to lose between the engine and the clock.
    pub fn new(limits: &Limits, overhead: Duration) -> Self {
        if limits.infinite {
            return Self::default();
        }
        let fixed = limits
            .move_time
            .map(|time| time.saturating_sub(overhead).max(time / 4));
        let shares = limits
            .clock
            .map(|clock| share_with_lag(clock, overhead, limits.lag));
        let hard = fixed.into_iter().chain(shares.map(|(_, hard)| hard)).min();
        Self {
            soft: shares.map(|(soft, _)| soft),
            hard,
        }
    }
}

impl GameClock {
    /// No clock is longer than this, which keeps the arithmetic from overflowing.
    pub const LONGEST: Duration = Duration::from_secs(1 << 32);

    /// The time that an average move should take.
    pub fn usual_share(self) -> Duration {
        share(self, Duration::ZERO).0
    }
}

/// Sets the worst stall aside. Where the increment does not make up for the lag, the clock also
/// drains with every move, so it must hold that deficit for all the moves to come.
fn share_with_lag(mut clock: GameClock, overhead: Duration, lag: Lag) -> (Duration, Duration) {
    // A lag that varies has runs of slow moves, and time that was spent before them never comes back.
    let expected = lag.usual + lag.worst.saturating_sub(lag.usual).min(lag.usual) / 2;
    let overhead = overhead.max(expected);
    let remaining = clock.remaining.min(GameClock::LONGEST);
    // A first loss may be a stall, or may come again with every move of the period.
    let stalls = clock.moves_to_go.filter(|_| lag.played == 1).unwrap_or(1);
    let stall = lag.worst.saturating_sub(overhead);
    clock.remaining = remaining - stall.saturating_mul(stalls).min(remaining / 2);
    let (soft, hard) = share(clock, overhead);
    let deficit = expected.saturating_sub(clock.increment);
    if deficit.is_zero() {
        return (soft, hard);
    }
    // Even a move paid for by the reserve gets a little thought.
    let (least, horizon) = (deficit / 8, params::time_horizon() as u32);
    let cost = deficit + least;
    let (reserve, moves) = match clock.moves_to_go {
        Some(moves @ 1..=LONG_GAME) => (cost * moves, moves.min(horizon)),
        // However great the lag, a sixth of the game's time is left to think with.
        _ => {
            let for_game = (cost * LONG_GAME).min(lag.first_clock / 6 * 5);
            let unused = for_game.saturating_sub(cost * lag.played.min(LONG_GAME));
            (unused.max(cost * FEWEST_MOVES_LEFT), horizon)
        }
    };
    let spare = remaining.saturating_sub(reserve) / moves;
    let most = (spare * params::time_hard_percent() as u32 / 100).min(spare * moves);
    (soft.min(spare + least / 2), hard.min(most + least))
}

/// Divides what the next moves will have between them, each paying its overhead. That also keeps
/// a reserve: with an increment, the clock settles at one overhead for each of those moves.
fn share(clock: GameClock, overhead: Duration) -> (Duration, Duration) {
    let left = clock
        .remaining
        .min(GameClock::LONGEST)
        .saturating_sub(overhead);
    let usable = left.saturating_sub(overhead * STALL_RESERVE).max(left / 8);
    let horizon = params::time_horizon() as u32;
    let moves_to_go = clock
        .moves_to_go
        .filter(|&moves| moves > 0)
        .map_or(horizon, |moves| moves.min(3 * horizon));
    let moves = moves_to_go.min(horizon);
    let income = clock.increment.min(GameClock::LONGEST) * (moves - 1);
    let pool = (usable + income)
        .saturating_sub(overhead * (moves_to_go - 1))
        .max(usable / 16);
    let most = if moves == 1 {
        usable * 2 / 3
    } else {
        usable / 2
    };
    let soft = (pool / moves).min(most / 2);
    (
        soft,
        (soft * params::time_hard_percent() as u32 / 100).min(most),
    )
}

/// Scales the soft limit by how settled the search looks.
#[derive(Default)]
pub struct Pace {
    best: Option<Move>,
    stable_iterations: i32,
    average_score: Option<Score>,
}

impl Pace {
    /// Takes in a finished iteration, whose best move had `share` of all nodes, from 0 to 1.
    pub fn factor_after(&mut self, line: &Line, share: f64) -> f64 {
        let is_same = self.best.replace(line.best()) == Some(line.best());
        self.stable_iterations = if is_same {
            self.stable_iterations + 1
        } else {
            0
        };
        let average = self.average_score.unwrap_or(line.score);
        self.average_score = Some(line.score.softened(average));

        let percent = |value: i32| f64::from(value) / 100.0;
        let unsettled = params::time_unstable_percent()
            - params::time_stability_step() * self.stable_iterations;
        let stability = percent(unsettled.max(params::time_stable_percent()));
        let limit = params::time_score_drop_limit();
        let falling = percent(100 + (average - line.score).clamp(-limit / 4, limit));
        let doubt = percent(params::time_share_base_percent())
            - percent(params::time_share_slope_percent()) * share;
        stability * falling * doubt * 0.72
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn no_budget_oversteps(left in 0..10_000_000u64, gain in 0..100_000u64, moves in 0..200u32, lag in 0..500u64) {
            let [remaining, increment, overhead] = [left, gain, lag].map(Duration::from_millis);
            let clock = Some(GameClock { remaining, increment, moves_to_go: Some(moves) });
            let budget = Budget::new(&Limits { clock, ..Limits::default() }, overhead);
            assert!(budget.soft <= budget.hard);
            assert!(budget.hard.unwrap() <= remaining.saturating_sub(overhead));
        }
    }

    #[test]
    fn spending_every_hard_limit_always_leaves_time_for_a_stall() {
        for (base, gain, period) in [
            (1000, 10, None),
            (7_200_000, 30_000, None),
            (2000, 0, Some(40)),
            (1000, 0, Some(40)),
        ] {
            let (increment, overhead) = (Duration::from_millis(gain), Duration::from_millis(10));
            let mut remaining = Duration::from_millis(base);
            for played in 0..500 {
                let moves_to_go = period.map(|period| period - played % period);
                let clock = Some(GameClock {
                    remaining,
                    increment,
                    moves_to_go,
                });
                let spent = Budget::new(
                    &Limits {
                        clock,
                        ..Limits::default()
                    },
                    overhead,
                )
                .hard
                .unwrap();
                remaining = remaining
                    .checked_sub(spent + overhead / 2)
                    .expect("the flag fell");
                assert!(remaining >= 4 * overhead, "{remaining:?} is left");
                remaining += increment;
                if moves_to_go == Some(1) {
                    remaining += Duration::from_millis(base);
                }
            }
        }
    }
}
