//! Learning what each move costs on the clock beyond the time spent searching.
//!
//! The clock that comes with a search shows what the same side's last move was charged. What was
//! charged and not spent is that move's loss. A rounded clock makes some losses negative.

use std::collections::VecDeque;
use std::time::Duration;

use super::lag_estimate::estimate;
use crate::chess::Position;
use crate::search::{GameClock, Lag};

/// How many of the latest moves' losses are remembered.
const REMEMBERED: usize = 256;
/// No client is taken to round its clock more coarsely than this.
const COARSEST_TICK: Duration = Duration::from_secs(1);

/// One move on the clock.
#[derive(Clone, Copy)]
struct Turn {
    ply: u64,
    clock: GameClock,
    /// The clock at the first of an unbroken run of turns, and how many came before this one.
    first_clock: GameClock,
    played: u32,
    /// The most milliseconds that divide every clock of that run.
    tick: u64,
    /// Whether any of those clocks differed. One that stands still tells nothing.
    is_running: bool,
    /// The seconds that the turn before this one lost, if the two clocks tell.
    loss: Option<f64>,
}

#[derive(Default)]
pub struct LagMeter {
    losses: VecDeque<Option<f64>>,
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
        // A client that sends only a FEN may not count the moves.
        let mut last = self.last[side].filter(|(last, _)| last.ply + 2 == ply || last.ply == ply);
        let carries_on =
            last.is_some_and(|(last, spent)| last.ply != ply || could_follow(last, spent, clock));
        if std::mem::take(&mut self.is_new_game) && !carries_on {
            (*self, last) = (Self::default(), None);
        }
        let tick = last.map_or(COARSEST_TICK.as_millis() as u64, |(last, _)| last.tick);
        let is_running = last
            .is_some_and(|(last, _)| last.is_running || last.clock.remaining != clock.remaining);
        let turn = Turn {
            ply,
            clock,
            first_clock: last.map_or(clock, |(last, _)| last.first_clock),
            played: last.map_or(0, |(last, _)| last.played.saturating_add(1)),
            tick: greatest_common_divisor(tick, clock.remaining.subsec_millis().into()),
            is_running,
            loss: last
                .filter(|_| is_running)
                .and_then(|(last, spent)| loss_between(last, spent, clock)),
        };
        self.present = Some(turn);
        let losses: Vec<_> = self.losses.iter().copied().chain([turn.loss]).collect();
        let tick = Duration::from_millis(if is_running { turn.tick } else { 1 });
        Lag {
            first_clock: turn.first_clock.remaining,
            played: turn.played,
            ..estimate(&losses, tick)
        }
    }

    /// Ends the search. `spent` is its time on our clock, or None if it only pondered.
    pub fn end(&mut self, spent: Option<Duration>) {
        let Some((turn, spent)) = self.present.take().zip(spent) else {
            return;
        };
        self.last[turn.ply as usize % 2] = Some((turn, spent));
        self.losses.push_back(turn.loss);
        if self.losses.len() > REMEMBERED {
            self.losses.pop_front();
        }
    }
}

/// None across a change of time control, and where the clock was given more time.
fn loss_between(last: Turn, spent: Duration, after: GameClock) -> Option<f64> {
    let (first, before) = (last.first_clock, last.clock);
    let seconds = |time: Duration| time.min(GameClock::LONGEST).as_secs_f64();
    // A new period of as many moves as the first adds as much time. If nothing can have been carried
    // over, even within the rounding, it must be of another kind.
    let at_most = after
        .remaining
        .saturating_add(Duration::from_millis(last.tick - 1));
    let is_repeat = after.moves_to_go == first.moves_to_go && at_most > first.remaining;
    let added = match before.moves_to_go {
        Some(1) => is_repeat.then_some(first.remaining)?,
        _ => Duration::ZERO,
    };
    let loss = seconds(before.remaining) + seconds(before.increment) + seconds(added)
        - seconds(spent)
        - seconds(after.remaining);
    (before.increment == after.increment && loss >= -seconds(COARSEST_TICK)).then_some(loss)
}

/// Whether `clock` looks like the next one of the same game. After a lone move, one that is much
/// shorter is more likely another game's.
fn could_follow(last: Turn, spent: Duration, clock: GameClock) -> bool {
    let most = (last.clock.remaining / 2).as_secs_f64();
    let loss = loss_between(last, spent, clock);
    last.clock.moves_to_go == Some(1) || loss.is_some_and(|loss| last.played > 0 || loss <= most)
}

fn greatest_common_divisor(one: u64, other: u64) -> u64 {
    match other {
        0 => one,
        _ => greatest_common_divisor(other, one % other),
    }
}
