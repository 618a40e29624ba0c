//! The JSON of one search.

use serde_json::{Value, json};

use crate::chess::Move;
use crate::engine::ReportedScore;
use crate::engine::review::Finding;
use crate::notation::{coordinate, fen};

pub fn score(score: ReportedScore) -> Value {
    match score {
        ReportedScore::Centipawns(centipawns) => json!({ "cp": centipawns }),
        ReportedScore::Mate(moves) => json!({ "mate": moves }),
    }
}

/// The keys that positions and moves share. `lists_lines` adds every line that was searched.
pub fn finding(
    finding: &Finding,
    (file, line): (Option<&str>, usize),
    chess960: bool,
    lists_lines: bool,
) -> Value {
    let write = |mv: Move| coordinate::write(mv, chess960);
    let pv = |moves: &[Move]| Value::from_iter(moves.iter().copied().map(write));
    let mut object = json!({
        "line": line,
        "id": null,
        "fen": fen::write(&finding.position),
        "bestmove": finding.best().map(write),
        "score": score(finding.score()),
        "pv": pv(finding.best_line()),
        "depth": finding.depth,
        "nodes": finding.nodes,
        "solved": null,
    });
    if let Some(file) = file {
        object["file"] = file.into();
    }
    if lists_lines {
        let lines = finding.lines.iter();
        object["lines"] = lines
            .map(|(it, moves)| json!({ "score": score(*it), "pv": pv(moves) }))
            .collect();
    }
    object
}
