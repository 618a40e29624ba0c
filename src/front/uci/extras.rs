//! The commands beyond the protocol. Each returns what to print, or what was wrong.

use std::io::{self, BufReader};

use super::command::split_at;
use crate::chess::{Color, Position};
use crate::engine::bench;
use crate::engine::openings::random_opening;
use crate::eval::{Evaluator, WdlModel};
use crate::front::console::say;
use crate::front::diagram;
use crate::front::options::{ProtocolEngine, tuning_rows};
use crate::notation::text::Lines;
use crate::notation::{coordinate, epd, fen, quoted};
use crate::perft::{Method, Perft, Progress};
use crate::platform::{Baseline, Random};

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
        let score = Evaluator::once(Baseline, position, use_network);
        let for_white = if position.side_to_move() == Color::White {
            score
        } else {
            -score
        };
        let pawns = f64::from(WdlModel::new(position, use_network).centipawns(for_white)) / 100.0;
        format!("{name:20} {pawns:+.2} (white side)")
    };
    [
        row("Classical evaluation", false),
        row("NNUE evaluation", true),
        row("Final evaluation", engine.settings().use_network),
    ]
    .join("\n")
}

pub fn perft(engine: &ProtocolEngine, position: &Position, depth: u32) -> Result<String, String> {
    let (threads, chess960) = (engine.settings().threads, engine.options().chess960);
    let started = std::time::Instant::now();
    let counts = Perft::new(Method::Bulk, threads, 0)
        .and_then(|perft| perft.count(position, depth, &Progress::default()));
    let counts = counts.map_err(|cause| format!("perft: {cause}"))?;
    let moves: Vec<_> = counts
        .by_move
        .iter()
        .map(|&(mv, count)| format!("{}: {count}\n", coordinate::write(mv, chess960)))
        .collect();
    let method = format!(
        "info string method {}, threads {threads}, hash 0 MB, time {} ms",
        Method::Bulk,
        started.elapsed().as_millis()
    );
    Ok(format!(
        "{method}\n{}\nNodes searched: {}\n",
        moves.concat(),
        counts.total
    ))
}

pub fn bench(engine: &mut ProtocolEngine, arguments: &str) -> Result<String, String> {
    let depth = if arguments.is_empty() {
        Ok(bench::DEFAULT_DEPTH)
    } else {
        arguments.parse()
    };
    let totals = bench::run(
        engine,
        depth.map_err(|_| format!("bench takes a depth, not {}", quoted(arguments)))?,
        |_, _| {},
    );
    Ok(format!(
        "{} nodes {} nps",
        totals.nodes,
        totals.nodes_per_second()
    ))
}

pub fn spsa() -> Result<String, String> {
    Some(tuning_rows().join("\n"))
        .filter(|rows| !rows.is_empty())
        .ok_or("spsa needs a build with the tune feature".into())
}

/// `genfens N seed S book None`. Each opening is printed as it is found: OpenBench gives up on
/// an engine that falls silent.
pub fn generate_openings(
    engine: &mut ProtocolEngine,
    arguments: &str,
) -> io::Result<Result<(), String>> {
    let (count, mut random, book) = match parse_genfens(arguments) {
        Ok(request) => request,
        Err(cause) => return Ok(Err(cause)),
    };
    engine.new_game();
    for _ in 0..count {
        let Some(position) = random_opening(engine, &book, &mut random) else {
            return Ok(Err(
                "genfens: the book has no position that can be played on from".into(),
            ));
        };
        say(
            engine,
            format_args!("info string genfens {}", fen::write(&position)),
        )?;
    }
    Ok(Ok(()))
}

fn parse_genfens(arguments: &str) -> Result<(u64, Random, Vec<Position>), String> {
    let (numbers, book) = split_at(arguments, "book");
    let (count, seed) = split_at(numbers, "seed");
    let usage = || {
        format!(
            "genfens takes 'N seed S book PATH', not {}",
            quoted(arguments)
        )
    };
    let (count, seed) = count
        .parse()
        .ok()
        .zip(seed.parse().ok())
        .ok_or_else(usage)?;
    let book = if matches!(book, "" | "None") {
        Vec::new()
    } else {
        read_book(book).map_err(|cause| format!("the book {book}: {cause}"))?
    };
    Ok((count, Random::new(seed), book))
}

fn read_book(path: &str) -> Result<Vec<Position>, Box<dyn std::error::Error>> {
    let mut book = Vec::new();
    for line in Lines::new(BufReader::new(std::fs::File::open(path)?)) {
        let line = line?;
        let text = line.text?;
        if !epd::is_comment(&text) {
            book.push(
                epd::parse(&text)
                    .map_err(|cause| format!("line {}: {cause}", line.number))?
                    .position,
            );
        }
    }
    if book.is_empty() {
        Err("it has no positions".into())
    } else {
        Ok(book)
    }
}
