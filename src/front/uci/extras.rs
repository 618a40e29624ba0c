//! The quick commands beyond the protocol. Each returns what to print, or what was wrong.

use crate::chess::{Color, Position};
use crate::eval::{Evaluator, WdlModel};
use crate::front::options::{ProtocolEngine, tuning_rows};
use crate::front::{NAME, diagram};
use crate::notation::fen;
use crate::platform::{Baseline, CodePath, processor_name};

pub fn describe(position: &Position) -> String {
    let checkers: Vec<_> = position
        .check_info()
        .checkers
        .into_iter()
        .map(|square| format!(" {square}"))
        .collect();
    format!(
        "{}\n\nFen: {}\nKey: {:016X}\nCheckers:{}",
        diagram::board(position, false),
        fen::write(position),
        position.key(),
        checkers.concat()
    )
}

pub fn evaluate(engine: &ProtocolEngine, position: &Position) -> String {
    let row = |name: &str, use_network: bool| {
        let network = use_network.then(|| engine.network());
        let score = Evaluator::once(Baseline, position, network);
        let for_white = if position.side_to_move() == Color::White {
            score
        } else {
            -score
        };
        let pawns = f64::from(WdlModel::new(position, network).centipawns(for_white)) / 100.0;
        format!("{name:20} {pawns:+.2} (white side)")
    };
    [
        row("Classical evaluation", false),
        row("NNUE evaluation", true),
        row("Final evaluation", engine.settings().use_network),
    ]
    .join("\n")
}

/// How the program was built, and how it runs here: what a benchmark or a bug report should quote.
pub fn compiler() -> String {
    let paths: Vec<_> = CodePath::available()
        .into_iter()
        .map(CodePath::name)
        .collect();
    let checks = if cfg!(debug_assertions) { "on" } else { "off" };
    let rows = [
        ("Version", NAME),
        ("Compiler", env!("BUILD_COMPILER")),
        ("Target", env!("BUILD_TARGET")),
        ("Target features", env!("BUILD_TARGET_FEATURES")),
        ("Debug assertions", checks),
        ("Cargo features", env!("BUILD_FEATURES")),
        ("Processor", &processor_name()),
        ("Code path", CodePath::chosen().name()),
        ("Available paths", &paths.join(",")),
    ];
    rows.map(|(name, value)| format!("{name:16} : {value}"))
        .join("\n")
}

pub fn spsa() -> Result<String, String> {
    Some(tuning_rows().join("\n"))
        .filter(|rows| !rows.is_empty())
        .ok_or("spsa needs a build with the tune feature".into())
}
