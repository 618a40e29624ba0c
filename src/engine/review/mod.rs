//! Reviews a game: each move is searched beside the best move of its position, and judged by the
//! chances that it gave up.

pub mod annotate;
mod finding;
mod verdict;

pub use finding::Finding;
pub use verdict::Verdict;

use super::{Engine, ReportedScore};
use crate::chess::{Color, Game, Move, Position};
use crate::notation::pgn::Ply;
use crate::search::Limits;

const DEFAULT_DEPTH: u32 = 14;
/// A game is reviewed in stretches of this many plies, each from an empty table. So any number of
/// engines can share it, and the verdicts are the same.
const STRETCH_PLIES: usize = 8;
/// No position further back can count as a repetition before the fifty-move rule does.
const HISTORY_PLIES: usize = 100;
/// How many plies of a better line are worth showing.
const SHOWN_PLIES: usize = 8;
/// With this few men, it takes many plies to tell a slow win from a draw, and they are cheap. So a
/// mistake is searched once more, with this many times the nodes.
const FEW_MEN: u32 = 6;
const ENDING_EFFORT: u64 = 8;

/// Some moves of a game, each with what came before it.
pub struct Stretch(Vec<(Game, Ply)>);

pub struct ReviewedMove {
    pub ply: Ply,
    /// The search of the position before it.
    pub finding: Finding,
    /// Its score for the mover, with any mate counted from before it.
    pub score: ReportedScore,
    pub verdict: Option<Verdict>,
}

pub fn stretches(
    start: Position,
    plies: impl Iterator<Item = Ply>,
) -> impl Iterator<Item = Stretch> {
    let mut turns = plies.scan(Game::new(start), |game, ply| {
        let next = continued(game, ply);
        Some((std::mem::replace(game, next), ply))
    });
    std::iter::from_fn(move || {
        let some: Vec<_> = turns.by_ref().take(STRETCH_PLIES).collect();
        (!some.is_empty()).then_some(Stretch(some))
    })
}

/// `game` after `ply`, without the moves that can no longer matter, so that a copy stays cheap.
fn continued(game: &Game, ply: Ply) -> Game {
    let Some(mv) = ply.mv.filter(|mv| !mv.is_zeroing()) else {
        return Game::new(ply.played_from(game.position()));
    };
    let mut next = game.clone();
    if game.moves().len() == 2 * HISTORY_PLIES {
        let (old, recent) = game.moves().split_at(HISTORY_PLIES);
        next = Game::new(
            old.iter()
                .fold(*game.start(), |position, &mv| position.after(mv)),
        );
        recent.iter().for_each(|&mv| next.play(mv));
    }
    next.play(mv);
    next
}

/// The depth, the nodes and the move time of `given`, or the usual depth if it has none of those.
pub fn limits(given: &Limits) -> Limits {
    match (given.depth, given.nodes, given.move_time) {
        (None, None, None) => Limits::to_depth(DEFAULT_DEPTH),
        (depth, nodes, move_time) => Limits {
            depth,
            nodes,
            move_time,
            ..Limits::default()
        },
    }
}

impl Engine {
    /// Reviews the stretches of a game one after another, as they are asked for.
    pub fn review_game(
        &mut self,
        start: Position,
        plies: impl Iterator<Item = Ply>,
        given: &Limits,
    ) -> impl Iterator<Item = ReviewedMove> {
        let limits = limits(given);
        stretches(start, plies).flat_map(move |stretch| self.review(&stretch, &limits))
    }

    /// Goes backwards, so that the table knows what each move led to.
    pub fn review(&mut self, Stretch(turns): &Stretch, limits: &Limits) -> Vec<ReviewedMove> {
        self.new_game();
        let backwards = turns.iter().rev();
        let mut moves: Vec<_> = backwards
            .map(|(game, ply)| self.review_move(game, *ply, limits))
            .collect();
        moves.reverse();
        moves
    }

    /// A mark stands only if deeper searches give one too.
    fn review_move(&mut self, game: &Game, ply: Ply, limits: &Limits) -> ReviewedMove {
        let mut reviewed = self.compare(game, ply, limits);
        if reviewed.verdict.is_some() {
            reviewed = self.compare(game, ply, &deeper(limits));
        }
        if reviewed.verdict >= Some(Verdict::Mistake) && game.position().occupied().len() <= FEW_MEN
        {
            let nodes = reviewed.finding.nodes.saturating_mul(ENDING_EFFORT);
            reviewed = self.compare(game, ply, &Limits::to_nodes(nodes));
        }
        reviewed
    }

    fn compare(&mut self, game: &Game, ply: Ply, limits: &Limits) -> ReviewedMove {
        let mut find = |game: &Game, moves: Option<Move>| {
            let limits = Limits {
                moves: Vec::from_iter(moves),
                ..limits.clone()
            };
            Finding::new(game.position(), &self.search(game, limits).analysis)
        };
        let finding = find(game, None);
        let score = match ply.mv {
            Some(mv) => finding
                .score_of(mv)
                .unwrap_or_else(|| find(game, Some(mv)).score()),
            None => match -find(&continued(game, ply), None).score() {
                ReportedScore::Mate(moves @ 0..) => ReportedScore::Mate(moves + 1),
                score => score,
            },
        };
        let verdict = ply.mv.and(finding.judge(score));
        ReviewedMove {
            ply,
            finding,
            score,
            verdict,
        }
    }
}

/// The limits for about two plies more.
fn deeper(limits: &Limits) -> Limits {
    Limits {
        depth: limits.depth.map(|depth| depth.saturating_add(2)),
        nodes: limits.nodes.map(|nodes| nodes.saturating_mul(4)),
        move_time: limits.move_time.map(|time| time.saturating_mul(2)),
        ..Limits::default()
    }
}

impl ReviewedMove {
    pub fn mover(&self) -> Color {
        self.finding.position.side_to_move()
    }

    /// For White, with the best move.
    pub fn score_before(&self) -> ReportedScore {
        self.finding.score().for_white(self.mover())
    }

    /// For White, once the move has been made.
    pub fn score_after(&self) -> ReportedScore {
        match self.score {
            ReportedScore::Mate(moves @ 1..) => ReportedScore::Mate(moves - 1),
            score => score,
        }
        .for_white(self.mover())
    }

    fn leads(&self) -> [ReportedScore; 2] {
        [self.finding.score(), self.score]
    }

    /// The mover's chances in 100, with the best move and with this one.
    pub fn chances(&self) -> [f64; 2] {
        self.leads().map(verdict::chances)
    }

    /// The chances that it gave up.
    pub fn loss(&self) -> f64 {
        let [best, played] = self.chances();
        (best - played).max(0.0)
    }

    pub fn centipawn_loss(&self) -> u32 {
        let [best, played] = self.leads().map(verdict::counted_centipawns);
        (best - played).max(0) as u32
    }

    /// 100 for the best move, and half as much for each 15 points that are lost.
    pub fn accuracy(&self) -> f64 {
        100.0 * (-self.loss() / 15.0).exp2()
    }

    /// For a marked move, the lines that would have had no mark, each with its score for White.
    pub fn better_lines(&self) -> impl Iterator<Item = (ReportedScore, &[Move])> {
        let lines = self.finding.lines.iter();
        let better = lines
            .filter(|(score, _)| self.verdict.is_some() && self.finding.judge(*score).is_none());
        better.map(|(score, moves)| {
            let shown = match score {
                ReportedScore::Mate(1..=5) => moves.len(),
                _ => moves.len().min(SHOWN_PLIES),
            };
            (score.for_white(self.mover()), &moves[..shown])
        })
    }
}
