//! The deepest iteration that any thread has finished. Each thread goes on from there, so no depth
//! is begun again once it has a result.

use parking_lot::Mutex;

use crate::search::control::line::{Line, promote};

pub struct StandingResult(Mutex<Vec<Line>>);

fn depth_of(lines: &[Line]) -> u32 {
    lines.first().map_or(0, |line| line.depth)
}

impl StandingResult {
    pub fn new(line_count: usize) -> Self {
        Self(Mutex::new(Vec::with_capacity(line_count)))
    }

    /// Takes in the lines of a finished iteration. The deepest stand, except that pruning can
    /// lose sight of a mate, which stays proven.
    pub fn offer(&self, depth: u32, fresh: &[Line]) {
        let mut lines = self.0.lock();
        let (mut other, standing_depth) = (fresh.first().cloned(), depth_of(&lines));
        if depth > standing_depth {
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
        let deepest = depth.max(standing_depth);
        lines.iter_mut().for_each(|line| line.depth = deepest);
    }

    /// Takes in the standing result of another thread.
    pub fn absorb(&self, other: &Self) {
        let lines = other.0.lock();
        self.offer(depth_of(&lines), &lines);
    }

    /// Copies the standing result into `lines`, and returns its depth.
    pub fn collect(&self, lines: &mut Vec<Line>) -> u32 {
        lines.clone_from(&self.0.lock());
        depth_of(lines)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::Score;
    use crate::search::control::line::example as line;

    fn standing_after(offers: &[Line]) -> (u32, Vec<Line>) {
        let (standing, mut lines) = (StandingResult::new(1), Vec::new());
        for offer in offers {
            standing.offer(offer.depth, std::slice::from_ref(offer));
        }
        (standing.collect(&mut lines), lines)
    }

    #[test]
    fn the_first_to_finish_the_deepest_iteration_stands() {
        let offers = [
            line(0, 4, Score(90)),
            line(1, 5, Score(10)),
            line(2, 5, Score(50)),
            line(3, 4, Score(70)),
        ];
        assert_eq!(standing_after(&offers), (5, vec![offers[1].clone()]));
    }

    #[test]
    fn the_quickest_win_stands_whatever_its_depth() {
        let win = Score::mate_at(5);
        for deeper in [line(1, 9, Score(400)), line(1, 9, Score::mate_at(7))] {
            let mut offers = [line(0, 6, win), deeper];
            assert_eq!(standing_after(&offers), (9, vec![line(0, 9, win)]));
            offers.reverse();
            assert_eq!(standing_after(&offers), (9, vec![line(0, 9, win)]));
        }
    }
}
