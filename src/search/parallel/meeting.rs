//! Where a thread meets the others: at each poll, between iterations, and at the end.

use std::sync::atomic::Ordering::Relaxed;

use super::best_finished::BestFinished;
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

    /// Whether another thread has finished the depth that this one is searching.
    pub fn has_fallen_behind(&self) -> bool {
        self.best_finished().depth() as i32 >= self.root_depth
    }

    /// Offers the others the `fresh` lines of `depth`, if there are any. Takes the best lines that
    /// any thread has, and returns their depth.
    pub fn exchange_lines(&self, depth: u32, fresh: &[Line], lines: &mut Vec<Line>) -> u32 {
        if !fresh.is_empty() {
            self.best_finished().offer(depth, fresh);
        }
        self.best_finished().collect(lines)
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

    fn best_finished(&self) -> &BestFinished {
        let results = &self.shared.team.results;
        &results[self.thread % results.len()]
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
        rounds.hand_in(self.thread, &mut self.table, counts, next, |all| {
            all.enumerate()
                .for_each(|(thread, counts)| team.publish(thread, counts));
            team.join_results();
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::chess::{Game, Position};
    use crate::eval::Score;
    use crate::platform::CodePath;
    use crate::search::control::line::example as line;
    use crate::search::{Limits, Progress, SearchConfig, SharedState, Worker};
    use crate::tt::Table;

    #[test]
    fn a_thread_drops_an_iteration_that_another_has_finished_and_goes_on_from_there() {
        let limits = Limits::to_depth(12);
        let settings = SearchConfig {
            threads: 2,
            ..SearchConfig::default()
        };
        let shared = SharedState::new(&Game::new(Position::start()), limits, settings);
        let (theirs, mut begun, mut finished) = ([line(7, 11, Score(5))], 0, Vec::new());
        let mut observer = |progress: Progress| match progress {
            Progress::Considering { depth: 10, .. } => {
                shared.team.results[0].offer(11, &theirs);
                begun += 1;
            }
            Progress::Iteration([best]) if best.depth >= 10 => finished.push(best.clone()),
            _ => {}
        };
        let mut worker = Worker::new(CodePath::chosen()).unwrap();
        let lines = worker.search(&shared, &Table::new(1).unwrap(), 0, &mut observer);
        assert!(
            (1..shared.root_moves.len()).contains(&begun),
            "{begun} moves"
        );
        assert_eq!(finished, [theirs[0].clone(), lines[0].clone()]);
        assert_eq!(lines[0].depth, 12);
    }
}
