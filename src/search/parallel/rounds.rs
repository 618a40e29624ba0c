//! A parallel search that repeats exactly. The threads advance in rounds of so many nodes. Within
//! a round, nothing that one thread reads is written by another. Between rounds, all that they
//! have found is published in the order of their numbers.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};

use super::access::{Access, Writes};

const SHORTEST_ROUND: u64 = 16;
const LONGEST_ROUND: u64 = 4096;
/// A round is the nodes so far divided by this, and by the number of threads.
const ROUND_DIVISOR: u64 = 32;
/// How often a thread with a core of its own looks for the end of a round before it sleeps.
const SPINS: usize = 2000;

/// What a thread does when it has handed in its round.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Wait,
    Leave,
    /// Leave, and make this round the last for every thread.
    EndSearch,
}

/// Each thread hands in its writes, and a report of type `T`.
pub struct Rounds<T> {
    threads: u64,
    spins: usize,
    /// Changed only under the lock.
    number: AtomicU64,
    state: Mutex<State<T>>,
    closed: Condvar,
}

struct State<T> {
    members: usize,
    waiting: usize,
    /// What each thread has handed in.
    results: Vec<(Writes, T)>,
    is_last_round: bool,
    is_over: bool,
}

impl<T: Copy + Default> Rounds<T> {
    pub fn new(threads: usize, is_crowded: bool) -> Self {
        let state = State {
            members: threads,
            waiting: 0,
            results: (0..threads).map(|_| Default::default()).collect(),
            is_last_round: false,
            is_over: false,
        };
        Self {
            threads: threads as u64,
            spins: if is_crowded { 0 } else { SPINS },
            number: AtomicU64::new(0),
            state: Mutex::new(state),
            closed: Condvar::new(),
        }
    }

    /// When the round that starts after `nodes` ends. Rounds lengthen, so that news is always fresh
    /// for the size of the search, and a long search seldom waits.
    pub fn end_after(&self, nodes: u64) -> u64 {
        nodes + (nodes / (ROUND_DIVISOR * self.threads)).clamp(SHORTEST_ROUND, LONGEST_ROUND)
    }

    /// Returns whether that round was the last.
    fn wait_for_close(&self, number: u64) -> bool {
        let is_open = || self.number.load(Relaxed) == number;
        (0..self.spins)
            .take_while(|_| is_open())
            .for_each(|_| std::thread::yield_now());
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let state = self.closed.wait_while(state, |_| is_open());
        state.unwrap_or_else(PoisonError::into_inner).is_over
    }

    /// Hands in a thread's round. The last thread to do so publishes every thread's writes, and
    /// shows `publish` their reports. Returns whether the search is over.
    pub fn hand_in(
        &self,
        thread: usize,
        access: &mut Access,
        report: T,
        next: Next,
        publish: impl FnOnce(&mut dyn Iterator<Item = T>),
    ) -> bool {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        access.hand_over(&mut state.results[thread].0);
        state.results[thread].1 = report;
        state.is_last_round |= next == Next::EndSearch;
        if next == Next::Wait {
            state.waiting += 1;
        } else {
            state.members -= 1;
        }
        let number = self.number.load(Relaxed);
        if state.waiting < state.members {
            drop(state);
            return next == Next::Wait && self.wait_for_close(number);
        }
        for (writes, _) in &mut state.results {
            access.publish(writes);
        }
        publish(&mut state.results.iter().map(|&(_, report)| report));
        let is_over = state.is_last_round;
        (state.waiting, state.is_over) = (0, is_over);
        self.number.store(number + 1, Relaxed);
        drop(state);
        self.closed.notify_all();
        is_over
    }
}
