//! Learning what each move costs on the clock beyond the time spent searching.
//!
//! The clock that comes with a search shows what the same side's last move was charged.

use std::collections::VecDeque;
use std::time::Duration;

use crate::chess::Position;
use crate::search::{GameClock, Lag};

/// How many of the latest moves' losses are remembered.
const REMEMBERED: usize = 32;

/// One move on the clock.
#[derive(Clone, Copy)]
struct Turn {
    ply: u64,
    clock: GameClock,
    /// The clock at the first of an unbroken run of turns, and how many came before this one.
    first_clock: Duration,
    played: u32,
    /// What the turn before this one lost, if the two clocks tell.
    loss: Option<Duration>,
}

#[derive(Default)]
pub struct LagMeter {
    losses: VecDeque<Duration>,
    /// Each side's last move, with the time spent on it. One engine may play both sides.
    last: [Option<(Turn, Duration)>; 2],
    /// The search under way. It comes to nothing if it ponders on the wrong move.
    present: Option<Turn>,
    is_new_game: bool,
}

impl LagMeter {
    /// Forgets the lag, unless the next search carries on the game after all: some clients
    /// announce a new game before every move.
    pub fn new_game(&mut self) {
        self.is_new_game = true;
    }

    /// Takes in the clock of a search that begins, and returns the lag to allow for.
    pub fn begin(&mut self, position: &Position, clock: GameClock) -> Lag {
        let side = position.side_to_move().index();
        let ply = 2 * u64::from(position.fullmove_number()) + side as u64;
        let mut last = self.last[side];
        if std::mem::take(&mut self.is_new_game) && last.is_none_or(|(last, _)| last.ply + 2 != ply)
        {
            (*self, last) = (Self::default(), None);
        }
        // A client that sends only a FEN may not count the moves.
        let last = last.filter(|(last, _)| last.ply + 2 == ply || last.ply == ply);
        let turn = Turn {
            ply,
            clock,
            first_clock: last.map_or(clock.remaining, |(last, _)| last.first_clock),
            played: last.map_or(0, |(last, _)| last.played.saturating_add(1)),
            loss: last.and_then(|(last, spent)| loss_between(last.clock, spent, clock)),
        };
        self.present = Some(turn);
        let losses: Vec<_> = self.losses.iter().copied().chain(turn.loss).collect();
        let worst = losses.iter().copied().max().unwrap_or_default();
        // One stall is not lag, but two slow moves in a row are a change that cannot wait for the mean.
        let mean = (losses.iter().sum::<Duration>() - worst) / (losses.len().max(2) - 1) as u32;
        let latest = losses.last_chunk().map(|&[one, other]| one.min(other));
        Lag {
            usual: mean.max(latest.unwrap_or_default()),
            worst,
            first_clock: turn.first_clock,
            played: turn.played,
        }
    }

    /// Ends the search. `spent` is its time on our clock, or None if it only pondered.
    pub fn end(&mut self, spent: Option<Duration>) {
        let Some((turn, spent)) = self.present.take().zip(spent) else {
            return;
        };
        self.last[turn.ply as usize % 2] = Some((turn, spent));
        self.losses.extend(turn.loss);
        if self.losses.len() > REMEMBERED {
            self.losses.pop_front();
        }
    }
}

/// None across a change of time control, and from a clock that stands still.
fn loss_between(before: GameClock, spent: Duration, after: GameClock) -> Option<Duration> {
    let is_comparable = before.moves_to_go != Some(1)
        && before.increment == after.increment
        && before.remaining != after.remaining;
    let expected = before.remaining.saturating_add(before.increment);
    let loss = expected
        .saturating_sub(spent)
        .saturating_sub(after.remaining);
    is_comparable.then(|| loss.min(GameClock::LONGEST))
}
