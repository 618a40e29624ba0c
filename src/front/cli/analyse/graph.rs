//! A game's score as bars: White's advantage above the axis, and Black's below.

use crate::chess::Color;
use crate::engine::ReportedScore;
use crate::engine::review::{ReviewedMove, Verdict};

const MOST_COLUMNS: usize = 72;
/// Rows on each side of the axis. A row is a pawn, drawn in halves.
const PAWNS: i32 = 3;
const COLUMNS_PER_NUMBER: usize = 10;

/// A long game has several plies in a column, which shows the score after the last of them.
pub fn rows(moves: &[ReviewedMove]) -> Vec<String> {
    if moves.is_empty() {
        return Vec::new();
    }
    let columns: Vec<_> = moves.chunks(moves.len().div_ceil(MOST_COLUMNS)).collect();
    let heights: Vec<_> = columns
        .iter()
        .filter_map(|plies| plies.last())
        .map(half_pawns)
        .collect();
    let bars = |row: i32| -> String {
        let cell = |height: &i32| match height * row.signum() - 2 * row.abs() {
            0.. => '█',
            -1 if row > 0 => '▄',
            -1 => '▀',
            _ => ' ',
        };
        heights.iter().map(cell).collect()
    };
    let axis = columns.iter().map(|plies| {
        let has_mistake = plies
            .iter()
            .any(|ply| ply.verdict >= Some(Verdict::Mistake));
        if has_mistake { '?' } else { '─' }
    });
    let numbers = columns.iter().step_by(COLUMNS_PER_NUMBER).map(|plies| {
        format!(
            "{:<COLUMNS_PER_NUMBER$}",
            plies[0].finding.position.fullmove_number()
        )
    });

    let labelled = (-PAWNS..=PAWNS).rev().map(|row| match row {
        0 => format!("   0 {}", axis.clone().collect::<String>()),
        _ => format!("  {row:+} {}", bars(row)),
    });
    let rows = labelled.chain([format!("move {}", numbers.collect::<String>())]);
    rows.map(|row| row.trim_end().into()).collect()
}

fn half_pawns(reviewed: &ReviewedMove) -> i32 {
    match reviewed.score_after() {
        ReportedScore::Centipawns(centipawns) => (centipawns + 25 * centipawns.signum()) / 50,
        ReportedScore::Mate(0) if reviewed.mover() == Color::White => 2 * PAWNS,
        ReportedScore::Mate(1..) => 2 * PAWNS,
        ReportedScore::Mate(_) => -2 * PAWNS,
    }
}
