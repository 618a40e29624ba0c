//! What lag leaves of the clock to think with.

use std::time::Duration;

use super::limits::{GameClock, Lag};

/// In sudden death, the steady lag is set aside for a game of this many moves.
const LONG_GAME: u32 = 220;
/// It is set aside for this many, as far as three eighths of the game's time pay for them.
const LONGEST_GAME: u32 = 350;
const FEWEST_MOVES_LEFT: u32 = 50;
/// At worst, the jitter of some moves adds up to this many times the root of their number.
const BAD_LUCK: f64 = 3.0;

impl Lag {
    /// The clock as it would be with no more lag than `overhead`, which every budget allows for,
    /// if the steady lag turns out to be `steady`.
    pub fn deducted_from(
        self,
        clock: GameClock,
        steady: Duration,
        overhead: Duration,
    ) -> GameClock {
        let excess = |time: Duration| time.saturating_sub(overhead);
        let lag = excess(steady + self.jitter + self.deepest_fall(clock, steady));
        // It is no use saving for a stall far longer than the clock will ever be.
        let is_survivable = self.stall * 2 / 3 < clock.remaining || clock.increment > self.usual;
        let stall = excess(self.stall).min(self.first_clock / 2) * u32::from(is_survivable);
        GameClock {
            remaining: clock
                .remaining
                .saturating_sub(lag + stall + excess(self.tick)),
            increment: clock.increment.saturating_sub(excess(self.usual)),
            ..clock
        }
    }

    /// How far the clock may sink in the moves that are left, even if they take no thought. Jitter
    /// adds up only with the root of the moves, so an increment with time to spare overtakes it.
    fn deepest_fall(self, clock: GameClock, steady: Duration) -> Duration {
        let gain = clock.increment.as_secs_f64() - steady.as_secs_f64();
        let bad_luck = BAD_LUCK * self.jitter.as_secs_f64();
        let mut moves = f64::from(self.moves_left(clock));
        if gain > 0.0 {
            moves = moves.min((bad_luck / gain / 2.0).powi(2));
        }
        Duration::from_secs_f64((bad_luck * moves.sqrt() - gain * moves).max(0.0))
    }

    /// The most that lag may take of a move's time while it is only suspected. `spare` is what the
    /// certain lag leaves of the clock: the more there is, the less harm a wait for proof can do.
    pub fn wariness(self, spare: GameClock) -> f64 {
        if self.played == 1 && spare.moves_to_go.is_some() {
            // A period may be too short to wait for a second loss.
            return 0.5;
        }
        let gone = 1.0 - spare.remaining.div_duration_f64(self.first_clock).min(1.0);
        gone * gone
    }

    /// The moves for which the lag is set aside.
    fn moves_left(self, clock: GameClock) -> u32 {
        let affordable = (self.first_clock / 8 * 3)
            .as_micros()
            .checked_div(self.usual.as_micros());
        let game = affordable
            .unwrap_or(0)
            .clamp(LONG_GAME.into(), LONGEST_GAME.into()) as u32;
        match clock.moves_to_go {
            Some(moves @ 1..=LONG_GAME) => moves,
            _ => game.saturating_sub(self.played).max(FEWEST_MOVES_LEFT),
        }
    }

    /// The thought that a move gets whatever is set aside. It is a third of what the increment leaves,
    /// so that a reserve builds up, or else so little that the game is hardly shorter.
    pub fn least_thought(self, clock: GameClock, overhead: Duration) -> Duration {
        let surplus = clock.increment.saturating_sub(self.most.max(overhead));
        let deficit = self.usual.saturating_sub(clock.increment);
        let at_risk = self.most.saturating_sub(overhead) + self.tick + self.jitter;
        let safe = clock.usable(overhead).saturating_sub(at_risk);
        (surplus / 3 + deficit / 64).min(safe / 8)
    }
}
