//! Where a thread meets the others: at each poll, between iterations, and at the end.

use std::sync::atomic::Ordering::Relaxed;

use super::rounds::Next;
use super::standing::StandingResult;
use super::team::Counts;
use crate::platform::Cpu;
use crate::search::control::line::Line;
use crate::search::searcher::Searcher;

/// With more threads than cores, each yields once in about this many nodes.
const YIELD_INTERVAL: u64 = 256;
/// Once this depth is finished, every second thread works ahead of the others.
const DEPTH_BEFORE_LEADING: u32 = 4;

impl<C: Cpu> Searcher<'_, C> {
    /// Exchanges news at a poll. Returns whether another thread has finished this iteration.
    pub fn meet_others(&mut self) -> bool {
        let team = &self.shared.team;
        if self.nodes >= self.round_end {
            self.end_round(Next::Wait);
        } else if team.is_crowded
            && team.rounds.is_none()
            && self.nodes % YIELD_INTERVAL >= YIELD_INTERVAL / 2
        {
            // Or the thread that reads `stop` waits while every other has a whole time slice.
            std::thread::yield_now();
        }
        self.publish_counters();
        self.is_over |= team.is_dismissed.load(Relaxed);
        self.standing().depth() as i32 >= self.root_depth
    }

    /// Offers the others the `fresh` lines of `depth`, if there are any. Takes the best lines that
    /// any thread has, and returns their depth.
    pub fn exchange_lines(&self, depth: u32, fresh: &[Line], lines: &mut Vec<Line>) -> u32 {
        if !fresh.is_empty() {
            self.standing().offer(depth, fresh);
        }
        self.standing().collect(lines)
    }

    /// One iteration has too little work for all the threads, so half of them start on the next.
    pub fn depth_after(&self, finished: u32) -> u32 {
        let leads = self.thread % 2 == 1 && finished >= DEPTH_BEFORE_LEADING;
        finished + 1 + u32::from(leads)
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

    fn standing(&self) -> &StandingResult {
        let results = &self.shared.team.results;
        &results[self.thread % results.len()]
    }

    fn counts(&self) -> Counts {
        Counts {
            nodes: self.nodes,
            tablebase_hits: self.tablebase_hits,
        }
    }

    fn end_round(&mut self, next: Next) {
        let (team, counts) = (&self.shared.team, self.counts());
        if let Some(rounds) = &team.rounds {
            self.is_over |= rounds.hand_in(self.thread, &mut self.table, counts, next, |all| {
                all.enumerate()
                    .for_each(|(thread, counts)| team.publish(thread, counts));
                team.join_results();
            });
            self.round_end = rounds.end_after(self.nodes);
        }
    }
}
