//! Extended Position Description: a FEN, with or without its counters, and then operations.

use super::fen::{self, FenError};
use super::quoted;
use super::san::{self, MoveError};
use crate::chess::{Move, Position};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub position: Position,
    pub id: Option<String>,
    /// `bm`
    pub best_moves: Vec<Move>,
    /// `am`
    pub avoid_moves: Vec<Move>,
    /// `D1 20`: depths and their perft counts.
    pub perft_counts: Vec<(u32, u128)>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EpdError {
    #[error(transparent)]
    Fen(#[from] FenError),
    #[error("in {0}, {1}")]
    Move(&'static str, MoveError),
    #[error("{} should be {}", quoted(.0), .1)]
    Operation(String, &'static str),
}

/// Whether a line of a file is a comment.
pub fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("//")
}

/// Reads one line. Operations other than `bm`, `am`, `id`, `hmvc`, `fmvn` and perft counts are
/// skipped. `KQkq` castling rights that fit no classical position are read as X-FEN.
pub fn parse(line: &str) -> Result<Record, EpdError> {
    let mut clauses = split_clauses(line);
    let first = if clauses.is_empty() {
        ""
    } else {
        clauses.remove(0)
    };
    let (mut fields, rest) = split_fen(first);
    let mut operations = vec![rest];
    operations.append(&mut clauses);
    let operations: Vec<_> = operations
        .into_iter()
        .filter(|clause| !clause.is_empty())
        .map(split_word)
        .collect();

    if fields.len() == 4 {
        let counter = |name: &str| {
            operations
                .iter()
                .find(|(opcode, _)| *opcode == name)
                .map_or("0", |&(_, value)| value)
        };
        fields.extend([counter("hmvc"), counter("fmvn")]);
    }
    let position = fen::parse_guessing_variant(&fields.join(" "))?;
    let mut record = Record {
        position,
        id: None,
        best_moves: Vec::new(),
        avoid_moves: Vec::new(),
        perft_counts: Vec::new(),
    };
    for (opcode, operand) in operations {
        let malformed =
            |expected| EpdError::Operation(format!("{opcode} {operand}").trim().into(), expected);
        let depth = opcode
            .strip_prefix(['D', 'd'])
            .filter(|digits| digits.starts_with(|digit: char| digit.is_ascii_digit()));
        match (opcode, depth) {
            ("bm" | "am", _) if operand.is_empty() => return Err(malformed("followed by moves")),
            ("bm", _) => record
                .best_moves
                .extend(read_moves(&position, "bm", operand)?),
            ("am", _) => record
                .avoid_moves
                .extend(read_moves(&position, "am", operand)?),
            ("id", _) => record.id = Some(operand.trim_matches('"').into()),
            (_, Some(depth)) => {
                let count = depth.parse().ok().zip(operand.parse().ok());
                record
                    .perft_counts
                    .push(count.ok_or_else(|| malformed("a depth and a count, such as D1 20"))?);
            }
            _ if !opcode.starts_with(char::is_alphabetic) => {
                return Err(malformed("an operation, such as bm e4"));
            }
            _ => {}
        }
    }
    Ok(record)
}

/// Splits at semicolons outside quotes.
fn split_clauses(line: &str) -> Vec<&str> {
    let (mut is_quoted, has_balanced_quotes) = (false, line.matches('"').count().is_multiple_of(2));
    let clauses = line.split(|letter: char| {
        is_quoted ^= has_balanced_quotes && letter == '"';
        letter == ';' && !is_quoted
    });
    clauses.map(str::trim).collect()
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// The FEN's fields, up to six, and the operation that may follow them without a semicolon.
fn split_fen(mut text: &str) -> (Vec<&str>, &str) {
    let mut fields = Vec::new();
    while !text.is_empty() && fields.len() < 6 {
        let (word, rest) = split_word(text);
        if fields.len() >= 4 && word.starts_with(char::is_alphabetic) {
            break;
        }
        fields.push(word);
        text = rest;
    }
    (fields, text)
}

fn read_moves(
    position: &Position,
    opcode: &'static str,
    operand: &str,
) -> Result<Vec<Move>, EpdError> {
    let moves = san::split_moves(operand)
        .into_iter()
        .map(|text| san::parse(position, &text));
    moves
        .collect::<Result<_, _>>()
        .map_err(|cause| EpdError::Move(opcode, cause))
}
