//! What is kept of one search.

use super::verdict::Verdict;
use crate::chess::{Move, Position};
use crate::engine::{Analysis, ReportedScore};

/// What a pawn is worth in a network's own units.
const PAWN: f64 = 140.0;

pub struct Finding {
    pub position: Position,
    pub depth: u32,
    pub nodes: u64,
    /// Each line with its score for the side to move, best first. None if there is no legal move.
    pub lines: Vec<(ReportedScore, Vec<Move>)>,
    /// How many pawns it takes here for an even chance of winning, which is reported as 100 cp.
    scale: f64,
}

impl Finding {
    pub fn new(position: &Position, analysis: &Analysis) -> Self {
        let lines = analysis.lines.iter();
        Self {
            position: *position,
            depth: analysis.lines.first().map_or(0, |line| line.depth),
            nodes: analysis.nodes,
            scale: analysis.wdl.even_chance / PAWN,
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

    /// One of its scores as people count a lead: in pawns of the same worth all through a game.
    pub(super) fn in_pawns(&self, score: ReportedScore) -> ReportedScore {
        match score {
            ReportedScore::Centipawns(lead) => {
                ReportedScore::Centipawns((f64::from(lead) * self.scale) as i32)
            }
            mate => mate,
        }
    }

    /// The verdict on a move with this score.
    pub(super) fn judge(&self, score: ReportedScore) -> Option<Verdict> {
        Verdict::of(self.in_pawns(self.score()), self.in_pawns(score))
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
