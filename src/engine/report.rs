//! What a search tells its front end, which alone decides how to show it.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::chess::{Color, Move};
use crate::eval::WdlModel;
use crate::search::Line;
use crate::tablebase::{Outcome, RankedMoves};

/// A tablebase win is shown as this less its plies, which is above every estimate.
pub(super) const TABLEBASE_CENTIPAWNS: i32 = 20_000;

#[derive(Clone, Debug)]
pub enum Report {
    Analysis(Analysis),
    /// The root has turned to its `number`th move.
    Considering {
        depth: u32,
        mv: Move,
        number: usize,
    },
    Finished(Box<Answer>),
}

#[derive(Clone, Debug)]
pub struct Answer {
    /// None if there is no legal move.
    pub best: Option<Move>,
    /// The reply that the search expects.
    pub ponder: Option<Move>,
    /// If a mate was asked for and none as short was found: in how many moves there is certainly
    /// none. That is fewer than were asked for if the search was cut off.
    pub no_mate_in: Option<u32>,
    /// Its first line starts with `best`, unless this is an analysis below full strength.
    pub analysis: Analysis,
}

/// The state of a search.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Best first, and all of one depth.
    pub lines: Vec<Line>,
    pub nodes: u64,
    pub elapsed: Duration,
    pub permille_full: usize,
    pub tablebase_hits: u64,
    pub(super) wdl: WdlModel,
    pub(super) ranking: Option<Arc<RankedMoves>>,
}

/// What a position is worth to the side to move. It is displayed as `+0.35` or `#-2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::Neg)]
#[non_exhaustive]
pub enum ReportedScore {
    /// An estimate in hundredths of a pawn. A win by the tablebases is above every estimate.
    Centipawns(i32),
    /// Mate in this many moves: negative if the side to move is mated.
    Mate(i32),
}

impl Analysis {
    pub fn nodes_per_second(&self) -> u64 {
        per_second(self.nodes, self.elapsed)
    }

    pub fn reported_score(&self, line: &Line) -> ReportedScore {
        match (line.score.mate_moves(), line.score.tablebase_plies()) {
            (Some(moves), _) => ReportedScore::Mate(moves),
            (_, Some(plies)) => {
                ReportedScore::Centipawns((TABLEBASE_CENTIPAWNS - plies) * line.score.0.signum())
            }
            _ => ReportedScore::Centipawns(self.wdl.centipawns(line.score)),
        }
    }

    /// Expected wins, draws and losses in a thousand games.
    pub fn chances(&self, line: &Line) -> [u32; 3] {
        let ranked = self.ranking.as_ref().and_then(|it| it.of(line.best()));
        if ranked.is_some_and(|it| it.outcome == Some(Outcome::Draw)) {
            [0, 1000, 0]
        } else {
            self.wdl.permille(line.score)
        }
    }
}

pub fn per_second(nodes: u64, elapsed: Duration) -> u64 {
    (u128::from(nodes) * 1_000_000 / elapsed.as_micros().max(1)) as u64
}

impl ReportedScore {
    /// The same score for White, where it is that of `mover`.
    pub fn for_white(self, mover: Color) -> Self {
        if mover == Color::White { self } else { -self }
    }
}

impl fmt::Display for ReportedScore {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Centipawns(centipawns) => {
                out.pad(&format!("{:+.2}", f64::from(centipawns) / 100.0))
            }
            Self::Mate(moves) => out.pad(&format!("#{moves}")),
        }
    }
}
