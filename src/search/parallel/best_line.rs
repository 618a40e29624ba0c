//! Choosing among the threads' answers.

use crate::search::Line;

/// The line to play. The quickest proven win beats everything, and then the quickest proven loss,
/// which shows the other threads' hopes to be false. Otherwise the deepest line stands.
///
/// The threads do not vote. They all take over each finished depth, so most hold the same line, and a
/// thread differs only if it has found something since. A vote would overrule just that thread.
pub fn best_line(lines: &[Line]) -> Option<&Line> {
    let searched = || lines.iter().rev().filter(|line| line.depth > 0);
    let Some(worst) = searched().min_by_key(|line| line.score) else {
        return lines.first();
    };
    let best = searched().max_by_key(|line| (line.score, line.bound.is_upper()))?;
    if best.score.is_win() {
        return Some(best);
    } else if worst.score.is_loss() {
        return Some(worst);
    }
    searched().max_by_key(|line| (line.depth, line.score))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::Score;
    use crate::search::control::line::example as line;

    #[test]
    fn a_deeper_line_beats_the_majority() {
        let lines = [
            line(0, 10, Score(25)),
            line(0, 10, Score(25)),
            line(1, 11, Score(20)),
        ];
        assert_eq!(best_line(&lines), Some(&lines[2]));
    }

    #[test]
    fn a_longer_mate_never_wins() {
        let slow = line(0, 30, Score::mate_at(9));
        let lines = [
            slow.clone(),
            slow.clone(),
            line(1, 5, Score::mate_at(7)),
            slow,
        ];
        assert_eq!(best_line(&lines), Some(&lines[2]));
    }
}
