//! The quick commands beyond the protocol. Each returns what to print, or what was wrong.

use crate::chess::{Bitboard, Color, Piece, Position, Setup, Square};
use crate::engine::ReportedScore;
use crate::eval::{Evaluator, WdlModel};
use crate::front::options::{ProtocolEngine, tuning_rows};
use crate::front::{NAME, diagram};
use crate::notation::fen;
use crate::platform::{Baseline, CodePath, processor_name};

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
    let rooks = position.castling_rooks().into_iter().map(mirror);
    let mut setup = Setup {
        side_to_move: !position.side_to_move(),
        castling_rooks: rooks.fold(Bitboard::EMPTY, |set, rook| set | rook.bit()),
        en_passant: position.en_passant().map(mirror),
        halfmove_clock: position.halfmove_clock() as u16,
        fullmove_number: position.fullmove_number(),
        ..Setup::empty()
    };
    for (piece, square) in position.placed_pieces() {
        setup.pieces[mirror(square).index()] = Some(Piece::new(!piece.color(), piece.kind()));
    }
    setup.into_position().map_err(|cause| cause.to_string())
}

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
    let estimate = |use_network: bool| {
        let network = use_network.then(|| engine.network());
        WdlModel::new(position, network).centipawns(Evaluator::once(Baseline, position, network))
    };
    let row = |name: &str, centipawns: i32| {
        let for_white = ReportedScore::Centipawns(centipawns).for_white(position.side_to_move());
        format!("{name:20} {for_white} (white side)")
    };
    let known = engine.known_centipawns(position);
    [
        row("Classical evaluation", estimate(false)),
        row("NNUE evaluation", estimate(true)),
        row(
            "Final evaluation",
            known.unwrap_or_else(|| estimate(engine.settings().use_network)),
        ),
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

pub fn spsa() -> Result<String, String> {
    Some(tuning_rows().join("\n"))
        .filter(|rows| !rows.is_empty())
        .ok_or("spsa needs a build with the tune feature".into())
}
