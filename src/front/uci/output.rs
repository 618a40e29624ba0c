//! Writing UCI replies.

use itertools::Itertools;

use crate::chess::Move;
use crate::engine::{Analysis, Answer, ReportedScore};
use crate::front::NAME;
use crate::front::options::{Control, OPTIONS, Options};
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
        Control::Spin([default, min, max], _) => {
            format!("option name {name} type spin default {default} min {min} max {max}")
        }
        Control::Check(default, _) => {
            format!("option name {name} type check default {default}")
        }
        Control::Path(_) => format!("option name {name} type string default <empty>"),
        Control::Button(_) => format!("option name {name} type button"),
    }));
    lines.extend([
        format!("info string code path {}", CodePath::chosen().name()),
        "uciok".into(),
    ]);
    lines.join("\n")
}

pub fn analysis(options: &Options, analysis: &Analysis) -> String {
    let ranked = (1..).zip(&analysis.lines);
    ranked
        .map(|(rank, line)| info(options, analysis, rank, line))
        .join("\n")
}

fn info(options: &Options, analysis: &Analysis, rank: usize, line: &Line) -> String {
    let mut score = match analysis.reported_score(line) {
        ReportedScore::Centipawns(centipawns) => format!("cp {centipawns}"),
        ReportedScore::Mate(moves) => format!("mate {moves}"),
    };
    score += match line.bound {
        Bound::Lower => " lowerbound",
        Bound::Upper => " upperbound",
        _ => "",
    };
    if options.show_chances {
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
        coordinate::write_line(&line.moves, options.chess960),
    )
}

pub fn considering(options: &Options, depth: u32, mv: Move, number: usize) -> String {
    format!(
        "info depth {depth} currmove {} currmovenumber {number}",
        coordinate::write(mv, options.chess960)
    )
}

/// The chosen lines and then the move, so that the two always agree.
pub fn answer(options: &Options, answer: &Answer, in_check: bool) -> String {
    let write = |mv: Move| coordinate::write(mv, options.chess960);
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
        analysis(options, &answer.analysis),
        write(best)
    )
}
