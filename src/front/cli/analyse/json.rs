//! The JSON of one search.

use serde::Serialize;

use crate::chess::Move;
use crate::engine::ReportedScore;
use crate::engine::review::Finding;
use crate::notation::{coordinate, fen};

#[derive(Serialize)]
pub struct FindingJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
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
pub enum ScoreJson {
    Cp(i32),
    Mate(i32),
}

impl From<ReportedScore> for ScoreJson {
    fn from(score: ReportedScore) -> Self {
        match score {
            ReportedScore::Centipawns(centipawns) => Self::Cp(centipawns),
            ReportedScore::Mate(moves) => Self::Mate(moves),
        }
    }
}

impl<'a> FindingJson<'a> {
    /// `lists_lines` adds every line that was searched.
    pub fn new(
        finding: &Finding,
        (file, line): (Option<&'a str>, usize),
        chess960: bool,
        lists_lines: bool,
    ) -> Self {
        let write = |mv: Move| coordinate::write(mv, chess960);
        let line_json = |score: ReportedScore, moves: &[Move]| LineJson {
            score: score.into(),
            pv: moves.iter().copied().map(write).collect(),
        };
        let lines = finding
            .lines
            .iter()
            .map(|(score, moves)| line_json(*score, moves));
        Self {
            file,
            line,
            id: None,
            fen: fen::write(&finding.position),
            bestmove: finding.best().map(write),
            best: line_json(finding.score(), finding.best_line()),
            depth: finding.depth,
            nodes: finding.nodes,
            solved: None,
            lines: lists_lines.then(|| lines.collect()),
        }
    }
}
