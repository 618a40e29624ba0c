//! What a thread looks up from its nodes for: the limits, the stop signal and the other threads.

use super::relay::Relay;
use super::rounds::Next;
use super::shared::Counts;
use crate::platform::Cpu;
use crate::search::searcher::{Aborted, Searched, Searcher};

/// Nodes between polls. With more threads than cores, each must run this far to see a stop.
const POLL_INTERVAL: u64 = 128;
/// Polls between yields, with more threads than cores.
const YIELD_INTERVAL: u64 = 2;

impl<C: Cpu> Searcher<'_, C> {
    /// Every thread watches the hard limits: on a crowded machine, any one of them may be asleep.
    #[cold]
    pub fn poll(&mut self) -> Searched<()> {
        if self.nodes >= self.round_end {
            self.end_round(Next::Wait);
        } else if self.shared.is_crowded
            && self.shared.rounds.is_none()
            && (self.nodes / POLL_INTERVAL) % YIELD_INTERVAL == 1
        {
            // Or the thread that reads `stop` waits while every other has a whole time slice.
            std::thread::yield_now();
        }
        self.publish_counters();
        self.schedule_poll();
        self.is_over |= self.nodes >= self.node_share
            || self.shared.is_called_off()
            || self.shared.is_out_of_time();
        let is_overtaken = self.relay().depth() as i32 >= self.root_depth;
        if self.is_over || is_overtaken {
            Err(Aborted)
        } else {
            Ok(())
        }
    }

    /// In a repeatable search each thread has its own, and they are joined between rounds.
    pub fn relay(&self) -> &Relay {
        &self.shared.relays[self.thread % self.shared.relays.len()]
    }

    pub fn schedule_poll(&mut self) {
        self.next_poll = (self.nodes + POLL_INTERVAL)
            .min(self.node_share)
            .min(self.round_end);
    }

    pub fn counts(&self) -> Counts {
        Counts {
            nodes: self.nodes,
            tablebase_hits: self.tablebase_hits,
        }
    }

    /// In a repeatable search, the first thread must not see how far into a round the others are.
    pub fn publish_counters(&self) {
        if self.thread == 0 || self.shared.rounds.is_none() {
            self.shared.counters[self.thread].set(self.counts());
        }
    }

    /// The first thread ends the search for all, unless it has only used up its share of the nodes.
    pub fn leave(&mut self) {
        let ends_search = self.thread == 0 && self.nodes < self.node_share;
        self.publish_counters();
        if self.shared.rounds.is_some() {
            self.end_round(if ends_search {
                Next::EndSearch
            } else {
                Next::Leave
            });
        } else if ends_search {
            self.shared.dismiss_helpers();
        }
    }
}
