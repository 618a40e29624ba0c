//! What a thread looks up from its nodes for: the limits, the stop signal and the other threads.

use crate::platform::Cpu;
use crate::search::searcher::{Aborted, Searched, Searcher};

/// Nodes between polls. With more threads than cores, each must run this far to see a stop.
const POLL_INTERVAL: u64 = 128;

impl<C: Cpu> Searcher<'_, C> {
    /// Every thread watches the hard limits: on a crowded machine, any one of them may be asleep.
    #[cold]
    #[inline(never)]
    pub fn poll(&mut self) -> Searched<()> {
        let is_over = self.meet_others()
            || self.nodes >= self.node_share
            || self.shared.is_stopped()
            || self.shared.is_out_of_time();
        self.schedule_poll();
        self.is_overtaken = !is_over && self.has_fallen_behind();
        if is_over || self.is_overtaken {
            Err(Aborted)
        } else {
            Ok(())
        }
    }

    pub fn schedule_poll(&mut self) {
        self.next_poll = (self.nodes + POLL_INTERVAL)
            .min(self.node_share)
            .min(self.round_end);
    }
}
