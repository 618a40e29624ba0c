//! Choosing among the threads' answers.

use crate::search::Line;

/// What a line's vote is worth beyond its lead over the worst score.
const BASE_WEIGHT: i64 = 12;

/// The line to play. The quickest proven win beats everything, and then the quickest proven loss,
/// which shows the other threads' hopes to be false. Otherwise each thread votes for its move,
/// with more weight for a deeper search and a better score.
pub fn elect(lines: &[Line]) -> Option<&Line> {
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
    let weight =
        |line: &Line| (i64::from(line.score - worst.score) + BASE_WEIGHT) * i64::from(line.depth);
    let votes = |line: &Line| {
        searched()
            .filter(|voter| voter.best() == line.best())
            .map(weight)
            .sum::<i64>()
    };
    searched().max_by_key(|line| (votes(line), line.depth))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::Score;
    use crate::search::control::line::example as line;

    #[test]
    fn the_majority_wins_among_estimates() {
        let lines = [
            line(0, 10, Score(25)),
            line(1, 10, Score(20)),
            line(1, 11, Score(20)),
        ];
        assert_eq!(elect(&lines), Some(&lines[2]));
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
        assert_eq!(elect(&lines), Some(&lines[2]));
    }
}
