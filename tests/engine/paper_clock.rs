//! One side of a game on a clock that is kept on paper.

use std::time::Duration;

use cavalcade::engine::LagMeter;
use cavalcade::search::{Budget, GameClock, Lag, Limits};

use crate::support::position;

const OVERHEAD: Duration = ms(10);

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn clock(remaining: u64, increment: u64) -> GameClock {
    GameClock {
        remaining: ms(remaining),
        increment: ms(increment),
        moves_to_go: None,
    }
}

/// The soft limit and the hard.
pub fn budget(clock: GameClock, lag: Lag) -> (Duration, Duration) {
    let limits = Limits {
        clock: Some(clock),
        lag,
        ..Limits::default()
    };
    let budget = Budget::new(&limits, OVERHEAD);
    (budget.soft.unwrap(), budget.hard.unwrap())
}

/// How a client tells the engine of the game.
#[derive(Clone, Copy, Debug)]
pub struct Habits {
    /// The clock is rounded down to so many milliseconds, after `offset` is added.
    pub tick: u64,
    pub offset: u64,
    /// Whether it announces a new game before each move, and does not count the moves.
    pub is_stateless: bool,
}

pub const EXACT: Habits = Habits {
    tick: 1,
    offset: 0,
    is_stateless: false,
};

/// `control.moves_to_go` is the length of a period.
pub struct Player {
    pub meter: LagMeter,
    pub habits: Habits,
    control: GameClock,
    pub clock: GameClock,
    pub number: u32,
    /// How many times its soft limit each search would like to take.
    greed: u32,
    /// The time spent on each move.
    pub thoughts: Vec<Duration>,
}

impl Player {
    pub fn new(control: GameClock, greed: u32) -> Self {
        Self {
            meter: LagMeter::default(),
            habits: EXACT,
            control,
            clock: control,
            number: 1,
            greed,
            thoughts: Vec::new(),
        }
    }

    /// Makes a move that loses `loss` on its way. Returns the lag that was allowed for, which is
    /// the meter's unless it is `known`, or None if the flag falls.
    pub fn try_to_play(&mut self, loss: Duration, known: Option<Lag>) -> Option<Lag> {
        let (habits, millis) = (self.habits, self.clock.remaining.as_millis() as u64);
        let told = GameClock {
            remaining: ms((millis + habits.offset) / habits.tick * habits.tick),
            ..self.clock
        };
        if habits.is_stateless {
            self.meter.new_game();
        }
        let number = if habits.is_stateless { 1 } else { self.number };
        let position = position(&format!("4k3/8/8/8/8/8/4P3/4K3 w - - 0 {number}"));
        let lag = known.unwrap_or_else(|| self.meter.begin(&position, told));
        let (soft, hard) = budget(told, lag);
        assert!(soft <= hard);
        let spent = (soft * self.greed).min(hard);
        self.meter.end(Some(spent));
        self.thoughts.push(spent);
        self.charge(spent + loss).map(|()| lag)
    }

    /// None if the flag falls.
    pub fn charge(&mut self, time: Duration) -> Option<()> {
        self.clock.remaining = self.clock.remaining.checked_sub(time)? + self.clock.increment;
        self.clock.moves_to_go = self.clock.moves_to_go.map(|moves| moves - 1);
        if self.clock.moves_to_go == Some(0) {
            self.clock.remaining += self.control.remaining;
            self.clock.moves_to_go = self.control.moves_to_go;
        }
        self.number += 1;
        Some(())
    }

    pub fn play(&mut self, loss: Duration) -> Lag {
        self.try_to_play(loss, None).unwrap_or_else(|| {
            panic!(
                "the flag fell at move {} of {:?}, with {loss:?} lost and a greed of {}",
                self.number, self.control, self.greed
            )
        })
    }

    pub fn play_many(&mut self, moves: u32, loss: Duration) -> Lag {
        (0..moves).map(|_| self.play(loss)).last().unwrap()
    }

    /// The time spent on the first `moves` moves.
    pub fn thought_in(&self, moves: usize) -> Duration {
        self.thoughts.iter().take(moves).sum()
    }
}
