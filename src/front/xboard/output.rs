//! Writing XBoard replies.

use itertools::Itertools;

use crate::chess::{Ending, Move, Position};
use crate::engine::{Analysis, ReportedScore};
use crate::front::NAME;
use crate::front::options::{Control, OPTIONS, as_one_word};
use crate::notation::{coordinate, pgn, san};
use crate::search::Line;
use crate::tt::Bound;

const MATE_SCORE: i32 = 100_000;
/// The options that the protocol has commands of its own for.
const NATIVE_OPTIONS: [&str; 7] = [
    "Threads",
    "Hash",
    "Ponder",
    "SyzygyPath",
    "UCI_AnalyseMode",
    "UCI_Chess960",
    "UCI_ShowWDL",
];

pub fn features() -> String {
    let mut lines = vec![
        format!("feature myname=\"{NAME}\" variants=\"normal,fischerandom\" egt=\"syzygy\""),
        "feature ping=1 setboard=1 usermove=1 playother=1 san=0 time=1 draw=0 reuse=1 analyze=1"
            .into(),
        "feature sigint=0 sigterm=0 colors=0 memory=1 smp=1 nps=1 debug=1 exclude=1".into(),
    ];
    for (name, control) in OPTIONS
        .iter()
        .filter(|(name, _)| !NATIVE_OPTIONS.contains(name))
    {
        let description = match control {
            Control::Spin([default, min, max], _) => format!("-spin {default} {min} {max}"),
            Control::Check(default, _) => format!("-check {}", u8::from(*default)),
            Control::Path(_) => "-file ".into(),
            Control::Button(_) => "-button".into(),
        };
        // python-chess cannot read a name with a space. Other clients' settings are stored under it.
        let alias = name.contains(' ').then(|| as_one_word(name));
        for name in alias.as_deref().into_iter().chain([*name]) {
            lines.push(format!("feature option=\"{name} {description}\""));
        }
    }
    lines.push("feature done=1".into());
    lines.join("\n")
}

pub fn write_move(position: &Position, mv: Move, chess960: bool) -> String {
    if chess960 && mv.is_castle() {
        san::write(position, mv).trim_end_matches(['+', '#']).into()
    } else {
        coordinate::write(mv, false)
    }
}

/// One row for each line, the best last. `assumed` is the move that a ponder search starts after.
pub fn thinking(analysis: &Analysis, position: &Position, assumed: Option<Move>) -> String {
    let row = |line: &Line| {
        let score = match analysis.reported_score(line) {
            ReportedScore::Centipawns(centipawns) => centipawns,
            ReportedScore::Mate(moves) => moves.signum() * MATE_SCORE + moves,
        };
        let moves = [assumed.as_slice(), &line.moves].concat();
        let mut names = san::write_each(position, &moves).map(|(_, name)| name);
        let first = assumed.and_then(|_| Some(format!("({})", names.next()?)));
        let moves = first.into_iter().chain(names).join(" ");
        let mark = match line.bound {
            Bound::Lower => " !",
            Bound::Upper => " ?",
            _ => "",
        };
        format!(
            "{} {score} {} {} {moves}{mark}",
            line.depth,
            analysis.elapsed.as_millis() / 10,
            analysis.nodes
        )
    };
    analysis.lines.iter().rev().map(row).join("\n")
}

/// The analysis of a mate or a stalemate. It holds at any depth that a client may be waiting for.
pub fn no_moves(position: &Position) -> String {
    const ANY_DEPTH: u32 = 255;
    if position.in_check() {
        format!("{ANY_DEPTH} {} 0 0 (checkmate)", -MATE_SCORE)
    } else {
        format!("{ANY_DEPTH} 0 0 0 (stalemate)")
    }
}

/// The protocol asks for indented lines, and then an empty one.
pub fn book(position: &Position, moves: &[(Move, u64)]) -> String {
    let row = |&(mv, weight): &(Move, u64)| format!(" {} {weight}\n", san::write(position, mv));
    match moves {
        [] => " No book moves\n".into(),
        _ => moves.iter().map(row).collect(),
    }
}

pub fn claim(ending: Ending) -> String {
    format!("{} {{{ending}}}", pgn::result(ending.winner()))
}
