//! The one rule, for both protocols, of which commands wait for a search and which end it.
//!
//! Commands take effect in the order sent. Each is looked at a fixed number of times, however many
//! searches it waits for.

use std::collections::VecDeque;

use super::line::Line;
use crate::notation::text::TooLong;

/// Reading pauses while this many bytes are waiting.
const CAPACITY: usize = 4 << 20;
/// What a line counts for besides its text.
const LINE_OVERHEAD: usize = 64;

pub type Input = Result<Line, TooLong>;

/// What a command does when it arrives during a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// It waits for the answer.
    Waits,
    /// It acts at once, unless it is meant for a search that has yet to start, or follows an ending.
    Concurrent,
    /// It waits, and then starts a search or a task of its own.
    Starts,
    /// It makes every search ordered before it answer at once.
    Stops,
    /// As `Stops`, but it leaves a short task the time to finish.
    Quits,
    /// It ends every search ordered before it, without an answer.
    Abandons,
}

impl Urgency {
    fn is_ending(self) -> bool {
        matches!(self, Self::Stops | Self::Quits | Self::Abandons)
    }

    /// Whether the commands behind it have nothing to do with the present search.
    fn is_barrier(self) -> bool {
        self == Self::Starts || self.is_ending()
    }
}

#[derive(Default)]
pub struct Queue {
    /// The oldest lines, which are known to wait for the present search.
    passed: VecDeque<Input>,
    ahead: VecDeque<(Urgency, Input)>,
    /// The urgencies of the endings in `ahead`.
    endings: VecDeque<Urgency>,
    bytes: usize,
}

impl Queue {
    pub fn is_full(&self) -> bool {
        self.bytes >= CAPACITY
    }

    pub fn push(&mut self, urgency: Urgency, line: Input) {
        if urgency.is_ending() {
            self.endings.push_back(urgency);
        }
        self.bytes += size_of_line(&line);
        self.ahead.push_back((urgency, line));
    }

    /// The line whose turn it is.
    pub fn pop(&mut self) -> Option<Input> {
        let line = self.passed.pop_front().or_else(|| self.pop_ahead())?;
        self.bytes -= size_of_line(&line);
        Some(line)
    }

    /// The next line that acts during the present search.
    pub fn pop_concurrent(&mut self) -> Option<Input> {
        self.pass_while(|urgency| urgency == Urgency::Waits);
        let (_, line) = self
            .ahead
            .pop_front_if(|(urgency, _)| *urgency == Urgency::Concurrent)?;
        self.bytes -= size_of_line(&line);
        Some(line)
    }

    /// Makes even concurrent lines wait: a client may send one to learn when a task has ended.
    pub fn pass_to_barrier(&mut self) {
        self.pass_while(|urgency| !urgency.is_barrier());
    }

    /// What the lines passed so far have come up against.
    pub fn barrier(&self) -> Option<Urgency> {
        let urgency = self.ahead.front().map(|&(urgency, _)| urgency);
        urgency.filter(|urgency| urgency.is_barrier())
    }

    pub fn first_ending(&self) -> Option<Urgency> {
        self.endings.front().copied()
    }

    fn pass_while(&mut self, waits: fn(Urgency) -> bool) {
        while let Some((_, line)) = self.ahead.pop_front_if(|(urgency, _)| waits(*urgency)) {
            self.passed.push_back(line);
        }
    }

    fn pop_ahead(&mut self) -> Option<Input> {
        let (urgency, line) = self.ahead.pop_front()?;
        if urgency.is_ending() {
            self.endings.pop_front();
        }
        Some(line)
    }
}

fn size_of_line(line: &Input) -> usize {
    LINE_OVERHEAD + line.as_ref().map_or(0, |line| line.text.len())
}
