//! The deepest iteration that any thread has finished. A thread that is still on that depth takes
//! the result and moves on, so each depth costs only as long as its luckiest search.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::search::control::line::{Line, promote};

pub struct BestFinished {
    /// The depth of `lines`, which the search reads without the lock.
    depth: AtomicU32,
    lines: Mutex<Vec<Line>>,
}

impl BestFinished {
    pub fn new(line_count: usize) -> Self {
        Self {
            depth: AtomicU32::new(0),
            lines: Mutex::new(Vec::with_capacity(line_count)),
        }
    }

    pub fn depth(&self) -> u32 {
        self.depth.load(Relaxed)
    }

    /// Takes in the lines of a finished iteration. The deepest stand, except that pruning can
    /// lose sight of a mate, which stays proven.
    pub fn offer(&self, depth: u32, fresh: &[Line]) {
        let mut lines = self.lines.lock();
        let mut other = fresh.first().cloned();
        if depth > self.depth() {
            other = lines.first().cloned();
            lines.clear();
            lines.extend_from_slice(fresh);
        }
        // That the best move loses says nothing of how the others do.
        let is_news = |other: &Line| {
            other.proves_more_than(&lines[0]) && (other.score.is_win() || lines.len() == 1)
        };
        if let Some(proof) = other.filter(is_news) {
            promote(&mut lines, proof);
        }
        self.depth.fetch_max(depth, Relaxed);
        lines.iter_mut().for_each(|line| line.depth = self.depth());
    }

    /// Takes in the best finished lines of another thread.
    pub fn absorb(&self, other: &Self) {
        if other.depth() > 0 {
            self.offer(other.depth(), &other.lines.lock());
        }
    }

    /// Copies the best finished lines into `lines`, and returns its depth.
    pub fn collect(&self, lines: &mut Vec<Line>) -> u32 {
        let best = self.lines.lock();
        lines.clone_from(&best);
        self.depth()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::Score;
    use crate::search::control::line::example as line;

    fn best_after(offers: &[Line]) -> (u32, Vec<Line>) {
        let (best, mut lines) = (BestFinished::new(1), Vec::new());
        for offer in offers {
            best.offer(offer.depth, std::slice::from_ref(offer));
        }
        (best.collect(&mut lines), lines)
    }

    #[test]
    fn the_first_to_finish_the_deepest_iteration_stands() {
        let offers = [
            line(0, 4, Score(90)),
            line(1, 5, Score(10)),
            line(2, 5, Score(50)),
            line(3, 4, Score(70)),
        ];
        assert_eq!(best_after(&offers), (5, vec![offers[1].clone()]));
    }

    #[test]
    fn the_quickest_win_stands_whatever_its_depth() {
        let win = Score::mate_at(5);
        for deeper in [line(1, 9, Score(400)), line(1, 9, Score::mate_at(7))] {
            let mut offers = [line(0, 6, win), deeper];
            assert_eq!(best_after(&offers), (9, vec![line(0, 9, win)]));
            offers.reverse();
            assert_eq!(best_after(&offers), (9, vec![line(0, 9, win)]));
        }
    }
}
