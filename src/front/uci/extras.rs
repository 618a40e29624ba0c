//! The quick commands beyond the protocol. Each returns what to print, or what was wrong.

use itertools::Itertools;

use crate::chess::{Color, Piece, Position, Setup, Square};
use crate::engine::{Engine, ReportedScore};
use crate::search::params::TUNABLES;

use crate::front::{NAME, diagram};
use crate::notation::fen;
use crate::platform::{CodePath, processor_name};

pub const HELP: &str = "\
Cavalcade is a chess engine. A GUI drives it with these UCI commands, and so can you:
  position startpos [moves e2e4 ...]   Set the position; or: position fen FEN [moves ...]
  go depth 12                          Search; also movetime MS, nodes N, mate N or infinite
  stop                                 End the search, and print its move
  setoption name NAME value VALUE      Set one of the options that `uci` lists
  ucinewgame                           Forget what searches have learnt
  d, eval                              Show the board, or its static evaluation
  flip                                 Swap the colours, and mirror the board
  go perft N                           Count the move sequences of length N
  bench, speedtest                     Measure the speed
  compiler                             Describe the build and the processor
  quit                                 Leave
To play a game or review one, see `cavalcade --help`.";

/// The same position for the other side.
pub fn flipped(position: &Position) -> Result<Position, String> {
    let mirror = |square: Square| square.relative_to(Color::Black);
    let mut setup = Setup {
        pieces: [None; 64],
        side_to_move: !position.side_to_move(),
        castling_rooks: position.castling_rooks().into_iter().map(mirror).collect(),
        en_passant: position.en_passant().map(mirror),
        ..Setup::of(position)
    };
    for (piece, square) in position.placed_pieces() {
        setup.pieces[mirror(square).index()] = Some(Piece::new(!piece.color(), piece.kind()));
    }
    setup.into_position().map_err(|cause| cause.to_string())
}

pub fn describe(position: &Position) -> String {
    let checkers = position.check_info().checkers.into_iter();
    format!(
        "{}\n\nFen: {}\nKey: {:016X}\nCheckers:{}",
        diagram::board(position, false),
        fen::write(position),
        position.key(),
        checkers.map(|square| format!(" {square}")).join("")
    )
}

pub fn evaluate(engine: &Engine, position: &Position) -> String {
    let row = |name: &str, centipawns: i32| {
        let for_white = ReportedScore::Centipawns(centipawns).for_white(position.side_to_move());
        format!("{name:20} {for_white} (white side)")
    };
    [
        row(
            "Classical evaluation",
            engine.static_centipawns(position, false),
        ),
        row("NNUE evaluation", engine.static_centipawns(position, true)),
        row("Final evaluation", engine.evaluate(position)),
    ]
    .join("\n")
}

/// How the program was built, and how it runs here: what a benchmark or a bug report should quote.
pub fn compiler() -> String {
    let mut paths = CodePath::available().into_iter().map(CodePath::name);
    let checks = if cfg!(debug_assertions) { "on" } else { "off" };
    let rows = [
        ("Version", NAME),
        ("Commit", env!("BUILD_COMMIT")),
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

/// The search's parameters as OpenBench's SPSA input.
pub fn spsa() -> Result<String, String> {
    if TUNABLES.is_empty() {
        return Err("spsa needs a build with the tune feature".into());
    }
    let mut rows = TUNABLES.iter().map(|it| {
        let (name, default, min, max) = (it.name, it.default, it.min, it.max);
        let step = (f64::from(max - min) / 20.0).max(0.5);
        format!("{name}, int, {default}, {min}, {max}, {step}, 0.002")
    });
    Ok(rows.join("\n"))
}
