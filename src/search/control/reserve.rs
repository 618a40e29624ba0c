//! What lag leaves of the clock to think with.

use std::time::Duration;

use super::limits::{GameClock, Lag};

/// Overheads that are never planned for, so that even a period's last move survives a stall.
pub const STALL_RESERVE: u32 = 6;
/// In sudden death, the steady lag is set aside for a game of this many moves.
const LONG_GAME: u32 = 220;
/// It is set aside for this many, as far as three eighths of the game's time pay for them.
const LONGEST_GAME: u32 = 350;
const FEWEST_MOVES_LEFT: u32 = 50;
/// From this move on, lag that is only suspected is set aside in full.
const WARY_MOVE: u32 = 80;
/// Slow moves come in runs, so the reserve holds the jitter this many times.
const RUN: u32 = 5;

impl Lag {
    /// The clock as it would be with no more lag than `overhead`, which every budget allows for.
    pub fn deducted_from(self, clock: GameClock, overhead: Duration) -> GameClock {
        let excess = |time: Duration| time.saturating_sub(overhead);
        let drain = |lag: Duration| lag.saturating_sub(clock.increment);
        let moves_left = self.moves_left(clock);
        let owed = drain(self.usual) * moves_left;
        let spare = clock
            .remaining
            .min(GameClock::LONGEST)
            .saturating_sub(owed + excess(self.usual) + excess(self.tick));

        // It is no use saving for a stall far longer than the clock will ever be.
        let is_survivable = self.stall * 2 / 3 < clock.remaining || clock.increment > self.usual;
        let stall = excess(self.stall) * u32::from(is_survivable);
        let spare =
            spare.saturating_sub((stall + excess(self.jitter * RUN)).min(self.first_clock / 2));

        let suspected = drain(self.most).saturating_sub(drain(self.usual)) * moves_left;
        let heeded = spare.mul_f64(self.wariness(clock));
        GameClock {
            remaining: spare.saturating_sub(suspected.min(heeded)),
            increment: clock.increment.saturating_sub(excess(self.usual)),
            ..clock
        }
    }

    /// The share of the clock that lag may hold back while it is only suspected. It starts low, so
    /// that a false alarm does not spoil the opening, unless most of that lag is already certain.
    fn wariness(self, clock: GameClock) -> f64 {
        if self.played == 1 && clock.moves_to_go.is_some() {
            // A period may be too short to wait for a second loss.
            return 0.5;
        }
        let [usual, most] = [self.usual, self.most].map(|lag| lag.saturating_sub(clock.increment));
        let progress = f64::from(self.played.min(WARY_MOVE)) / f64::from(WARY_MOVE);
        progress.max(usual.div_duration_f64(most).powi(2)).min(1.0)
    }

    /// The moves for which the lag is set aside.
    fn moves_left(self, clock: GameClock) -> u32 {
        let drain = self.usual.saturating_sub(clock.increment).as_micros();
        let affordable = (self.first_clock / 8 * 3).as_micros().checked_div(drain);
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
        let cost = self.most.max(overhead);
        let surplus = clock.increment.saturating_sub(cost);
        let deficit = self.usual.saturating_sub(clock.increment);
        let safe = clock
            .remaining
            .saturating_sub(cost + self.tick + self.jitter + STALL_RESERVE * overhead);
        (surplus / 3 + deficit / 32).min(safe / 8)
    }
}
