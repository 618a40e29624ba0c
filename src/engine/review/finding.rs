//! What is kept of one search.

use super::verdict::Verdict;
use crate::chess::{Move, Position};
use crate::engine::{Analysis, ReportedScore};

/// On so bare a board, a side that is this far behind has no chances left to throw away.
const BARE_MEN: u32 = 5;
const LOST_ENDING: i32 = -500;

pub struct Finding {
    pub position: Position,
    pub depth: u32,
    pub nodes: u64,
    /// Each line with its score for the side to move, best first. None if there is no legal move.
    pub lines: Vec<(ReportedScore, Vec<Move>)>,
}

impl Finding {
    pub fn new(position: &Position, analysis: &Analysis) -> Self {
        let lines = analysis.lines.iter();
        Self {
            position: *position,
            depth: analysis.lines.first().map_or(0, |line| line.depth),
            nodes: analysis.nodes,
            lines: lines
                .map(|line| (analysis.reported_score(line), line.moves.to_vec()))
                .collect(),
        }
    }

    pub fn score(&self) -> ReportedScore {
        match self.lines.first() {
            Some(&(score, _)) => score,
            None if self.position.in_check() => ReportedScore::Mate(0),
            None => ReportedScore::Centipawns(0),
        }
    }

    /// The verdict on a move with this score.
    pub(super) fn judge(&self, score: ReportedScore) -> Option<Verdict> {
        let verdict = Verdict::of(self.score(), score);
        let is_lost = self.position.occupied().len() <= BARE_MEN
            && matches!(self.score(), ReportedScore::Centipawns(..=LOST_ENDING));
        if is_lost {
            verdict.min(Some(Verdict::Inaccuracy))
        } else {
            verdict
        }
    }

    /// The score of `mv`, if it has a line.
    pub(super) fn score_of(&self, mv: Move) -> Option<ReportedScore> {
        let line = self.lines.iter().find(|(_, moves)| moves[0] == mv);
        line.map(|&(score, _)| score)
    }

    pub fn best_line(&self) -> &[Move] {
        self.lines.first().map_or(&[], |(_, moves)| moves)
    }

    pub fn best(&self) -> Option<Move> {
        self.best_line().first().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::fen;

    #[test]
    fn only_a_bare_board_softens_the_verdict_on_a_lost_side() {
        for (start, verdict) in [
            ("3Q4/K7/8/8/4k2r/8/P7/8 b", Verdict::Inaccuracy),
            ("3Q4/K7/8/8/4k2r/8/PP6/8 b", Verdict::Blunder),
        ] {
            let finding = Finding {
                position: fen::parse(start).unwrap(),
                depth: 1,
                nodes: 1,
                lines: vec![(ReportedScore::Centipawns(LOST_ENDING), Vec::new())],
            };
            assert_eq!(finding.judge(ReportedScore::Mate(-3)), Some(verdict));
        }
    }
}
