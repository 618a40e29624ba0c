//! Where a thread meets the others: at each poll, between iterations, and at the end.

use std::sync::atomic::Ordering::Relaxed;

use super::rounds::Next;
use super::team::Counts;
use crate::platform::Cpu;
use crate::search::control::line::Line;
use crate::search::searcher::Searcher;

/// With more threads than cores, each yields once in about this many nodes.
const YIELD_INTERVAL: u64 = 256;
/// Once this depth is finished, the threads spread over the next few.
const DEPTH_BEFORE_LEADING: u32 = 4;
const DEPTHS_AT_ONCE: u32 = 3;

impl<C: Cpu> Searcher<'_, C> {
    /// Exchanges news at a poll. Returns whether the search is over.
    pub fn meet_others(&mut self) -> bool {
        let (team, mut is_over) = (&self.shared.team, false);
        if self.nodes >= self.round_end {
            is_over = self.end_round(Next::Wait);
        } else if team.is_crowded
            && team.rounds.is_none()
            && self.nodes % YIELD_INTERVAL >= YIELD_INTERVAL / 2
        {
            // Or the thread that reads `stop` waits while every other has a whole time slice.
            std::thread::yield_now();
        }
        self.publish_counters();
        is_over || team.is_dismissed.load(Relaxed)
    }

    /// Offers the others the `fresh` lines of `depth`. Takes the best lines that any thread has,
    /// and returns their depth.
    pub fn exchange_lines(&self, depth: u32, fresh: &[Line], lines: &mut Vec<Line>) -> u32 {
        let results = &self.shared.team.results;
        let standing = &results[self.thread % results.len()];
        standing.offer(depth, fresh);
        standing.collect(lines)
    }

    /// One iteration has too little work for all the threads, so some start on deeper ones.
    pub fn depth_after(&self, finished: u32) -> u32 {
        let lead = self.thread as u32 % DEPTHS_AT_ONCE;
        finished + 1 + lead * u32::from(finished >= DEPTH_BEFORE_LEADING)
    }

    /// In a repeatable search, the first thread must not see how far into a round the others are.
    pub fn publish_counters(&self) {
        if self.thread == 0 || self.shared.team.rounds.is_none() {
            self.shared.team.publish(self.thread, self.counts());
        }
    }

    /// The first thread ends the search for all, unless it has only used up its share of the nodes.
    pub fn leave(&mut self) {
        let ends_search = self.thread == 0 && self.nodes < self.node_share;
        self.publish_counters();
        if self.shared.team.rounds.is_some() {
            self.end_round(if ends_search {
                Next::EndSearch
            } else {
                Next::Leave
            });
        } else if ends_search {
            self.shared.team.is_dismissed.store(true, Relaxed);
        }
    }

    fn counts(&self) -> Counts {
        Counts {
            nodes: self.nodes,
            tablebase_hits: self.tablebase_hits,
        }
    }

    /// Returns whether that round was the last.
    fn end_round(&mut self, next: Next) -> bool {
        let (team, counts) = (&self.shared.team, self.counts());
        let Some(rounds) = &team.rounds else {
            return false;
        };
        self.round_end = rounds.end_after(self.nodes);
        let (table, corrections) = (&mut self.table, self.corrections);
        rounds.hand_in(self.thread, table, corrections, counts, next, |all| {
            all.enumerate()
                .for_each(|(thread, counts)| team.publish(thread, counts));
            team.join_results();
        })
    }
}
