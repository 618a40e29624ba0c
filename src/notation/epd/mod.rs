//! Extended Position Description: a FEN, with or without its counters, and then operations.
//!
//! An operation is understood, or unknown and skipped whole, or the line is refused.

mod operations;

use std::fmt;
use std::io::{self, BufRead};

use super::fen::{self, FenError};
use super::intent::is_move_shaped;
use super::quoted;
use super::san::{self, MoveError};
use super::text::{Lines, TextLine};
use crate::chess::{Move, Position};
use operations::{Opcode, Operation};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub position: Position,
    pub id: Option<String>,
    /// `bm`
    pub best_moves: Vec<Move>,
    /// `am`
    pub avoid_moves: Vec<Move>,
    /// `dm 3` or `bm #3`, in moves: negative if the side to move is mated.
    pub mate: Option<i32>,
    /// `D1 20`: depths and their perft counts.
    pub perft_counts: Vec<(u32, u128)>,
    /// Every other opcode, with its operands as they were written.
    pub others: Vec<(String, String)>,
    /// What was dropped from its FEN.
    pub repair: Option<String>,
}

/// A line's number, and its record or what is wrong with it.
pub type NumberedRecord = (usize, Result<Record, String>);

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

/// The start's FEN if `word` is `startpos`, or else `word`.
pub fn spelt_out(word: &str) -> &str {
    if word.eq_ignore_ascii_case("startpos") {
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"
    } else {
        word
    }
}

pub fn starts_with_position(line: &str) -> bool {
    split_fen(line).0.first().is_some_and(|word| is_board(word))
}

/// Whether a word has the shape of a FEN's first field.
fn is_board(word: &str) -> bool {
    let is_rank = |rank: &str| rank.starts_with(|letter: char| letter.is_ascii_alphanumeric());
    word.split('/').count() == 8 && word.split('/').all(is_rank)
}

/// Reads one line. `KQkq` castling rights that fit no classical position are read as X-FEN.
pub fn parse(line: &str) -> Result<Record, EpdError> {
    let (mut fields, rest) = split_fen(line);
    let operations = operations::split(rest);
    for operation in &operations {
        let index = match operation.opcode {
            Opcode::HalfmoveClock => 4,
            Opcode::MoveNumber => 5,
            _ => continue,
        };
        operation.number::<u32>("followed by one number")?;
        fields.resize(6, "-");
        fields[index] = operation.operands[0].text;
    }
    let mut record = Record::default();
    (record.position, record.repair) = fen::read(&fields.join(" "), None)?;
    if rest.starts_with(|letter: char| !letter.is_alphabetic() && letter != ';') {
        return Err(EpdError::Operation(
            rest.into(),
            "an operation, such as bm e4",
        ));
    }
    for (index, operation) in operations.iter().enumerate() {
        match operation.opcode {
            Opcode::Moves if index == 0 => record.play(operation)?,
            _ => record.apply(operation)?,
        }
    }
    Ok(record)
}

/// The lines of a file that hold records: each one's number, and its record or what is wrong with it.
pub fn records(input: impl BufRead) -> impl Iterator<Item = io::Result<NumberedRecord>> {
    let mut lines = Lines::conversation(input);
    std::iter::from_fn(move || next_record(&mut lines))
}

pub fn next_record(lines: &mut Lines<impl BufRead>) -> Option<io::Result<NumberedRecord>> {
    let is_skipped = |line: &TextLine| line.text.as_deref().is_ok_and(is_comment);
    let line = lines.find(|line| !line.as_ref().is_ok_and(is_skipped))?;
    Some(line.map(|TextLine { number, text }| {
        let text = text.map_err(|cause| cause.to_string());
        (
            number,
            text.and_then(|text| parse(&text).map_err(|cause| cause.to_string())),
        )
    }))
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let position = &self.position;
        let mut operations = Vec::new();
        for (opcode, moves) in [("bm", &self.best_moves), ("am", &self.avoid_moves)] {
            let names: Vec<_> = moves.iter().map(|&mv| san::write(position, mv)).collect();
            operations.extend((!names.is_empty()).then(|| format!("{opcode} {}", names.join(" "))));
        }
        operations.extend(self.mate.map(|moves| format!("dm {moves}")));
        let escaped = |id: &String| id.replace('\\', "\\\\").replace('"', "\\\"");
        operations.extend(self.id.as_ref().map(|id| format!("id \"{}\"", escaped(id))));
        let (clock, number) = (position.halfmove_clock(), position.fullmove_number());
        operations.extend((clock > 0).then(|| format!("hmvc {clock}")));
        operations.extend((number > 1).then(|| format!("fmvn {number}")));
        for (depth, count) in &self.perft_counts {
            operations.push(format!("D{depth} {count}"));
        }
        for (opcode, operands) in &self.others {
            operations.push(format!("{opcode} {operands}"));
        }

        out.write_str(&fen::without_counters(&fen::write(position)))?;
        for operation in operations {
            let operation = operation.trim_end().replace(char::is_control, " ");
            write!(out, " {operation};")?;
        }
        Ok(())
    }
}

impl Record {
    pub fn new(position: Position) -> Self {
        Self {
            position,
            ..Self::default()
        }
    }

    fn play(&mut self, operation: &Operation) -> Result<(), EpdError> {
        for text in operation.moves() {
            let mv = san::parse(&self.position, &text);
            self.position = self
                .position
                .after(mv.map_err(|cause| EpdError::Move("moves", cause))?);
        }
        Ok(())
    }

    fn apply(&mut self, operation: &Operation) -> Result<(), EpdError> {
        match operation.opcode {
            Opcode::BestMove | Opcode::AvoidMove => self.add_moves(operation)?,
            Opcode::DirectMate => {
                let moves = operation.number("followed by a number of moves")?;
                self.set_mate(moves, operation)?;
            }
            Opcode::Id => self.id = Some(operation.string()),
            Opcode::Perft => {
                let expected = "a depth and a count, such as D1 20";
                let depth = operation.name[1..]
                    .parse()
                    .map_err(|_| operation.malformed(expected))?;
                self.perft_counts.push((depth, operation.number(expected)?));
            }
            // Its operations would be taken for this position's.
            Opcode::Unknown if starts_with_position(operation.name) => {
                return Err(operation.malformed("on a line of its own"));
            }
            Opcode::Moves if operation.moves().iter().any(|text| is_move_shaped(text)) => {
                return Err(operation.malformed("straight after the FEN"));
            }
            Opcode::HalfmoveClock | Opcode::MoveNumber => {}
            _ => self
                .others
                .push((operation.name.into(), operation.operand_text().into())),
        }
        Ok(())
    }

    fn add_moves(&mut self, operation: &Operation) -> Result<(), EpdError> {
        let texts = operation.moves();
        if texts.is_empty() {
            return Err(operation.malformed("followed by moves"));
        }
        for text in texts {
            let is_best = operation.opcode == Opcode::BestMove;
            match (
                is_best,
                mate_length(&text),
                san::parse(&self.position, &text),
            ) {
                (true, Some(moves), _) => self.set_mate(moves, operation)?,
                (true, _, Ok(mv)) => self.best_moves.push(mv),
                (true, _, Err(cause)) => return Err(EpdError::Move("bm", cause)),
                (false, _, Ok(mv)) => self.avoid_moves.push(mv),
                // Whichever was meant, it is avoided if all are.
                (false, _, Err(MoveError::Ambiguous { moves, .. })) => {
                    self.avoid_moves.extend(moves)
                }
                (false, _, Err(cause)) => return Err(EpdError::Move("am", cause)),
            }
        }
        Ok(())
    }

    fn set_mate(&mut self, moves: i32, operation: &Operation) -> Result<(), EpdError> {
        if *self.mate.get_or_insert(moves) != moves {
            return Err(operation.malformed("the line's only length of mate"));
        }
        Ok(())
    }
}

fn mate_length(text: &str) -> Option<i32> {
    text.strip_prefix('#')?.parse().ok()
}

/// The FEN's fields, up to six, and the operations, which may follow them without a semicolon.
fn split_fen(mut text: &str) -> (Vec<&str>, &str) {
    let mut fields = Vec::new();
    loop {
        text = text.trim_start();
        let word = fen::first_field(text.split(';').next().unwrap_or_default(), fields.len());
        let is_operation = match fields.len() {
            0 | 1 => false,
            2 | 3 => Opcode::named(word).is_some(),
            4 | 5 => word.starts_with(char::is_alphabetic),
            _ => true,
        };
        if word.is_empty() || is_operation {
            return (fields, text);
        }
        let spelt = if fields.is_empty() {
            spelt_out(word)
        } else {
            word
        };
        fields.extend(spelt.split(' '));
        text = &text[word.len()..];
    }
}
