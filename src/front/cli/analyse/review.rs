//! Judges each move of a game by the winning chances that it gave up.

use super::finding::{Finding, RatedLine, Rating};
use crate::chess::{Color, Move, Position};
use crate::engine::ReportedScore;
use crate::notation::pgn::{Ply, Record};

/// How many plies of a better line are worth showing.
const SHOWN_PLIES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Judgement {
    Mistake,
    Blunder,
}

/// A move of the main line. Its scores are for White.
pub struct ReviewedMove<'a> {
    pub ply: Ply,
    /// The search of the position before it.
    pub finding: &'a Finding,
    pub score_before: ReportedScore,
    pub score_after: ReportedScore,
    /// The mover's winning chances after it, in a thousand.
    pub chances_after: i32,
    pub judgement: Option<Judgement>,
}

impl Judgement {
    /// `loss` is in a thousand.
    fn of_loss(loss: i32) -> Option<Self> {
        match loss {
            300.. => Some(Self::Blunder),
            150.. => Some(Self::Mistake),
            _ => None,
        }
    }

    /// Its name, its symbol and its numeric glyph.
    pub fn spellings(self) -> (&'static str, &'static str, u8) {
        match self {
            Self::Mistake => ("mistake", "?", 2),
            Self::Blunder => ("blunder", "??", 4),
        }
    }
}

/// `findings` are for every position of the main line, the last included.
pub fn review<'a>(record: &Record, findings: &'a [Finding]) -> Vec<ReviewedMove<'a>> {
    let moves = record.main_line().enumerate().map(|(index, ply)| {
        let (finding, next) = (&findings[index], &findings[index + 1]);
        // A draw that could be claimed stands only if the game stops there.
        let is_drawn =
            index + 2 == findings.len() && next.ending.is_some_and(|end| end.winner().is_none());
        let (before, reply) = (
            finding.rating(),
            if is_drawn {
                Rating::DRAWN
            } else {
                next.rating()
            },
        );
        let chances_after = 1000 - reply.chances;
        // If the engine's own choice turns out worse, it has nothing better to offer.
        let had_better = ply.mv.is_some() && ply.mv != finding.best();
        ReviewedMove {
            ply,
            finding,
            score_before: for_white(before.score, &finding.position),
            score_after: for_white(reply.score, &next.position),
            chances_after,
            judgement: Judgement::of_loss(before.chances - chances_after).filter(|_| had_better),
        }
    });
    moves.collect()
}

impl ReviewedMove<'_> {
    pub fn mover(&self) -> Color {
        self.finding.position.side_to_move()
    }

    /// For a mistake, the lines that would not have been one, each with its score for White.
    pub fn better_lines(&self) -> impl Iterator<Item = (ReportedScore, &[Move])> {
        let best = self.finding.rating().chances;
        let is_better = move |line: &&RatedLine| {
            self.judgement.is_some()
                && line.moves.first() != self.ply.mv.as_ref()
                && Judgement::of_loss(best - line.rating.chances).is_none()
        };
        self.finding.lines.iter().filter(is_better).map(|line| {
            let shown = &line.moves[..line.moves.len().min(SHOWN_PLIES)];
            (for_white(line.rating.score, &self.finding.position), shown)
        })
    }
}

fn for_white(score: ReportedScore, position: &Position) -> ReportedScore {
    match position.side_to_move() {
        Color::White => score,
        Color::Black => -score,
    }
}
