//! How long to think.

use std::time::Duration;

use crate::chess::Move;
use crate::eval::Score;
use crate::search::{GameClock, Lag, Limits, Line, params};

/// Overheads that are never planned for, so that even a period's last move survives a stall.
const STALL_RESERVE: u32 = 6;
const LAST_GROWING_MOVE: u32 = 50;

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
            .map(|clock| share_despite(limits.lag, clock, overhead));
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

    /// What this move's overhead and the reserve against a stall leave of the clock.
    pub(super) fn usable(self, overhead: Duration) -> Duration {
        let left = self.remaining.min(Self::LONGEST).saturating_sub(overhead);
        left.saturating_sub(overhead * STALL_RESERVE).max(left / 8)
    }
}

/// Plans for the most that the lag may be, but gives up only so much of what a plan for the certain
/// lag would allow, so that a false alarm does not spoil the opening.
fn share_despite(lag: Lag, clock: GameClock, overhead: Duration) -> (Duration, Duration) {
    let spare = [lag.usual, lag.most].map(|steady| lag.deducted_from(clock, steady, overhead));
    let [bold, wary] = spare.map(|clock| share(clock, overhead));
    let kept = 1.0 - lag.wariness(spare[0]);
    let least = lag.least_thought(clock, overhead);
    let limit = |bold: Duration, wary| bold.mul_f64(kept).max(wary).max(least);
    (limit(bold.0, wary.0), limit(bold.1, wary.1))
}

/// Divides what the next moves will have between them, each paying its overhead. That also keeps
/// a reserve: with an increment, the clock settles at one overhead for each of those moves.
fn share(clock: GameClock, overhead: Duration) -> (Duration, Duration) {
    let usable = clock.usable(overhead);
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
pub struct Pace {
    /// The factor for an ordinary search at this stage of the game.
    usual: f64,
    best: Option<Move>,
    stable_iterations: i32,
    average_score: Option<Score>,
}

impl Pace {
    /// Dividing the clock evenly gives each move less than the last, though the early moves are
    /// seldom the decisive ones. So the factor grows with the move's number. Some clients leave
    /// that out of the position, so the moves that `lag` has seen played count too.
    pub fn at_move(number: u32, lag: Lag) -> Self {
        let number = number.max(lag.played.saturating_add(1));
        let growth = params::time_growth_permille() * number.min(LAST_GROWING_MOVE) as i32;
        Self {
            usual: f64::from(params::time_first_permille() + growth) / 1000.0,
            best: None,
            stable_iterations: 0,
            average_score: None,
        }
    }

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
        stability * falling * doubt * self.usual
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
    fn the_pace_grows_though_the_client_does_not_count_the_moves() {
        let factor = |number, played| {
            Pace::at_move(
                number,
                Lag {
                    played,
                    ..Lag::default()
                },
            )
            .usual
        };
        assert!(factor(30, 0) > factor(1, 0));
        assert_eq!([factor(1, 29), factor(30, 29)], [factor(30, 0); 2]);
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
