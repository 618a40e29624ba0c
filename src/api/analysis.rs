//! What a search finds.

use std::time::Duration;

use super::{Move, Score};
use crate::engine as inner;

/// The end of a search.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// The move to play. None only if there is no legal move.
    pub best_move: Option<Move>,
    /// The reply that the search expects, if it has one in mind.
    pub ponder_move: Option<Move>,
    /// The last state of the search. At full strength, its first line starts with `best_move`.
    pub analysis: Analysis,
}

/// The state of a search.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// Best first, and at most [`Setting::MultiPv`](super::Setting::MultiPv) of them.
    pub lines: Vec<Line>,
    /// The nodes that all threads have searched.
    pub nodes: u64,
    /// The time since the search began.
    pub elapsed: Duration,
    /// How often the tablebases have answered.
    pub tablebase_hits: u64,
}

/// A move with its score, and the play that is expected to follow.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The depth of the iteration that found it, in plies.
    pub depth: u32,
    /// Its worth to the side to move.
    pub score: Score,
    /// The chances of the side to move.
    pub wdl: Wdl,
    /// The principal variation. It is never empty.
    pub moves: Vec<Move>,
}

/// The expected results of a thousand games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wdl {
    /// How many are won.
    pub wins: u32,
    /// How many are drawn.
    pub draws: u32,
    /// How many are lost.
    pub losses: u32,
}

impl Answer {
    pub(super) fn wrap(answer: &inner::Answer) -> Self {
        Self {
            best_move: answer.best.map(Move::wrap),
            ponder_move: answer.ponder.map(Move::wrap),
            analysis: Analysis::wrap(&answer.analysis),
        }
    }
}

impl Analysis {
    pub(super) fn wrap(analysis: &inner::Analysis) -> Self {
        let lines = analysis.lines.iter().map(|line| {
            let [wins, draws, losses] = analysis.chances(line);
            Line {
                depth: line.depth,
                score: analysis.reported_score(line),
                wdl: Wdl {
                    wins,
                    draws,
                    losses,
                },
                moves: Move::wrap_all(&line.moves),
            }
        });
        Self {
            lines: lines.collect(),
            nodes: analysis.nodes,
            elapsed: analysis.elapsed,
            tablebase_hits: analysis.tablebase_hits,
        }
    }
}
