//! What is kept of one search, and its JSON.

use serde::Serialize;

use crate::chess::{Ending, Game, Move, Position};
use crate::engine::{Answer, ReportedScore};
use crate::notation::{coordinate, fen};

pub struct Finding {
    pub position: Position,
    /// What the rules say of the position, whether or not play went on.
    pub ending: Option<Ending>,
    pub depth: u32,
    pub nodes: u64,
    /// Best first. There are none if there is no legal move.
    pub lines: Vec<RatedLine>,
}

pub struct RatedLine {
    pub rating: Rating,
    pub moves: Vec<Move>,
}

/// For the side to move.
#[derive(Clone, Copy)]
pub struct Rating {
    pub score: ReportedScore,
    /// Winning chances in a thousand, with a draw as half a win.
    pub chances: i32,
}

impl Rating {
    pub const DRAWN: Self = Self {
        score: ReportedScore::Centipawns(0),
        chances: 500,
    };
    const MATED: Self = Self {
        score: ReportedScore::Mate(0),
        chances: 0,
    };
}

#[derive(Serialize)]
pub struct FindingJson<'a> {
    line: usize,
    pub id: Option<&'a str>,
    fen: String,
    bestmove: Option<String>,
    #[serde(flatten)]
    best: LineJson,
    depth: u32,
    nodes: u64,
    pub solved: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<Vec<LineJson>>,
}

#[derive(Serialize)]
struct LineJson {
    score: ScoreJson,
    pv: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum ScoreJson {
    Cp(i32),
    Mate(i32),
}

impl Finding {
    pub fn new(game: &Game, Answer { analysis, .. }: &Answer) -> Self {
        let lines = analysis.lines.iter().map(|line| {
            let [wins, draws, _] = analysis.chances(line);
            RatedLine {
                rating: Rating {
                    score: analysis.reported_score(line),
                    chances: (wins + draws / 2) as i32,
                },
                moves: line.moves.to_vec(),
            }
        });
        Self {
            position: *game.position(),
            ending: game.ending(),
            depth: analysis.lines.first().map_or(0, |line| line.depth),
            nodes: analysis.nodes,
            lines: lines.collect(),
        }
    }

    pub fn rating(&self) -> Rating {
        match self.lines.first() {
            Some(line) => line.rating,
            None if self.position.in_check() => Rating::MATED,
            None => Rating::DRAWN,
        }
    }

    pub fn best_line(&self) -> &[Move] {
        self.lines.first().map_or(&[], |line| &line.moves)
    }

    pub fn best(&self) -> Option<Move> {
        self.best_line().first().copied()
    }

    /// `line` is the line of the file. `lists_lines` adds every line that was searched.
    pub fn json<'a>(&self, line: usize, chess960: bool, lists_lines: bool) -> FindingJson<'a> {
        let write = |mv: Move| coordinate::write(mv, chess960);
        let line_json = |rating: Rating, moves: &[Move]| LineJson {
            score: match rating.score {
                ReportedScore::Centipawns(centipawns) => ScoreJson::Cp(centipawns),
                ReportedScore::Mate(moves) => ScoreJson::Mate(moves),
            },
            pv: moves.iter().copied().map(write).collect(),
        };
        let lines = self
            .lines
            .iter()
            .map(|line| line_json(line.rating, &line.moves));
        FindingJson {
            line,
            id: None,
            fen: fen::write(&self.position),
            bestmove: self.best().map(write),
            best: line_json(self.rating(), self.best_line()),
            depth: self.depth,
            nodes: self.nodes,
            solved: None,
            lines: lists_lines.then(|| lines.collect()),
        }
    }
}
