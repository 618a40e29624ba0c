//! The six positions of the Chess Programming Wiki's Perft Results, by name.

const FENS: [&str; 6] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    "rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8",
    "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10",
];

/// The FEN of `startpos`, `kiwipete`, or `position1` to `position6`, however it is spaced or cased.
pub fn standard_fen(name: &str) -> Option<&'static str> {
    let number = match &*name.to_ascii_lowercase().replace([' ', '-', '_'], "") {
        "startpos" => 1,
        "kiwipete" => 2,
        name => {
            let digits = name.strip_prefix("position").or(name.strip_prefix("pos"))?;
            digits.parse::<usize>().ok()?
        }
    };
    FENS.get(number.checked_sub(1)?).copied()
}
