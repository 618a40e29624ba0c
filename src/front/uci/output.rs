//! Writing UCI replies.

use crate::chess::Move;
use crate::engine::{Analysis, Answer, ReportedScore};
use crate::front::NAME;
use crate::front::options::{Control, OPTIONS, ProtocolEngine};
use crate::notation::coordinate;
use crate::platform::CodePath;
use crate::search::Line;
use crate::tt::Bound;

pub const NULL_ANSWER: &str = "bestmove 0000";

pub fn greeting() -> String {
    let mut lines = vec![
        format!("id name {NAME}"),
        "id author the Cavalcade developers".into(),
    ];
    lines.extend(OPTIONS.iter().map(|(name, control)| match control {
        Control::Spin {
            default, min, max, ..
        } => format!("option name {name} type spin default {default} min {min} max {max}"),
        Control::Check { default, .. } => {
            format!("option name {name} type check default {default}")
        }
        Control::Path { .. } => format!("option name {name} type string default <empty>"),
        Control::Button { .. } => format!("option name {name} type button"),
    }));
    lines.extend([
        format!("info string code path {}", CodePath::chosen().name()),
        "uciok".into(),
    ]);
    lines.join("\n")
}

pub fn analysis(engine: &ProtocolEngine, analysis: &Analysis) -> String {
    let lines = analysis
        .lines
        .iter()
        .enumerate()
        .map(|(index, line)| info(engine, analysis, index + 1, line));
    lines.collect::<Vec<_>>().join("\n")
}

fn info(engine: &ProtocolEngine, analysis: &Analysis, rank: usize, line: &Line) -> String {
    let mut score = match analysis.reported_score(line) {
        ReportedScore::Centipawns(centipawns) => format!("cp {centipawns}"),
        ReportedScore::Mate(moves) => format!("mate {moves}"),
    };
    score += match line.bound {
        Bound::Lower => " lowerbound",
        Bound::Upper => " upperbound",
        _ => "",
    };
    if engine.options().show_chances {
        let [wins, draws, losses] = analysis.chances(line);
        score += &format!(" wdl {wins} {draws} {losses}");
    }
    format!(
        "info depth {} seldepth {} multipv {rank} score {score} nodes {} nps {} hashfull {} tbhits {} time {} pv {}",
        line.depth,
        line.selective_depth,
        analysis.nodes,
        analysis.nodes_per_second(),
        analysis.permille_full,
        analysis.tablebase_hits,
        analysis.elapsed.as_millis(),
        coordinate::write_line(&line.moves, engine.options().chess960),
    )
}

pub fn considering(engine: &ProtocolEngine, depth: u32, mv: Move, number: usize) -> String {
    format!(
        "info depth {depth} currmove {} currmovenumber {number}",
        coordinate::write(mv, engine.options().chess960)
    )
}

/// The chosen lines and then the move, so that the two always agree.
pub fn answer(engine: &ProtocolEngine, answer: &Answer, in_check: bool) -> String {
    let write = |mv: Move| coordinate::write(mv, engine.options().chess960);
    let Some(best) = answer.best else {
        return format!(
            "info depth 0 score {} 0\n{NULL_ANSWER}",
            if in_check { "mate" } else { "cp" }
        );
    };
    let ponder = answer
        .ponder
        .map_or(String::new(), |reply| format!(" ponder {}", write(reply)));
    format!(
        "{}\nbestmove {}{ponder}",
        analysis(engine, &answer.analysis),
        write(best)
    )
}
