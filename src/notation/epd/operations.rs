//! Finds where each operation starts, though suites often leave out the semicolons.

use std::str::FromStr;

use super::{EpdError, mate_length};
use crate::notation::intent::is_move_shaped;
use crate::notation::san;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opcode {
    BestMove,
    AvoidMove,
    DirectMate,
    Id,
    HalfmoveClock,
    MoveNumber,
    Perft,
    /// Moves to play from the FEN, as UCI gives them.
    Moves,
    /// `c0` to `c9`.
    Comment,
    /// One of the standard's that we have no use for.
    Unused,
    /// Anything else, which is as often prose as an operation.
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    /// Without its quotes.
    pub text: &'a str,
    is_quoted: bool,
    /// Its place in the line, quotes included.
    span: (usize, usize),
}

pub(super) struct Operation<'a> {
    pub opcode: Opcode,
    pub name: &'a str,
    pub operands: Vec<Word<'a>>,
    line: &'a str,
}

impl Opcode {
    /// The opcodes that cannot be taken for squares.
    pub fn named(name: &str) -> Option<Self> {
        Some(
            match name.trim_end_matches(':').to_ascii_lowercase().as_str() {
                "bm" => Self::BestMove,
                "am" => Self::AvoidMove,
                "dm" => Self::DirectMate,
                "moves" => Self::Moves,
                "id" => Self::Id,
                "hmvc" => Self::HalfmoveClock,
                "fmvn" => Self::MoveNumber,
                "c0" | "c9" => Self::Comment,
                "acd" | "acn" | "acs" | "ce" | "eco" | "nic" | "noop" | "pm" | "pv" | "rc"
                | "sm" => Self::Unused,
                _ => return None,
            },
        )
    }

    /// What `word` would be as an opcode. `next` tells `c1` and `d1` from the moves.
    fn of(word: Word, next: Option<Word>, is_first: bool) -> Self {
        let has_count =
            next.is_some_and(|next| next.text.starts_with(|digit: char| digit.is_ascii_digit()));
        let has_string = next.is_some_and(|next| next.is_quoted);
        match word.text.as_bytes() {
            _ if word.is_quoted => Self::Unknown,
            [b'D', b'0'..=b'9', ..] if is_first => Self::Perft,
            [b'D' | b'd', b'0'..=b'9', ..] if has_count => Self::Perft,
            [b'C' | b'c', b'0'..=b'9'] if is_first || has_string => Self::Comment,
            _ => Self::named(word.text).unwrap_or(Self::Unknown),
        }
    }

    /// Whether `operand` is of the kind that this opcode takes.
    fn takes(self, operand: Word) -> bool {
        match self {
            Self::BestMove | Self::AvoidMove => {
                let first = operand.text.split(',').next().unwrap_or_default();
                is_move_shaped(first) || mate_length(first).is_some()
            }
            Self::DirectMate | Self::HalfmoveClock | Self::MoveNumber | Self::Perft => {
                operand.text.parse::<i128>().is_ok()
            }
            Self::Id | Self::Comment => operand.is_quoted,
            Self::Moves | Self::Unused | Self::Unknown => false,
        }
    }
}

impl Operation<'_> {
    pub fn number<T: FromStr>(&self, expected: &'static str) -> Result<T, EpdError> {
        let only = self.operands.first().filter(|_| self.operands.len() == 1);
        only.and_then(|word| word.text.parse().ok())
            .ok_or_else(|| self.malformed(expected))
    }

    pub fn moves(&self) -> Vec<String> {
        let words: Vec<_> = self.operands.iter().map(|word| word.text).collect();
        san::split_moves(&words.join(" "))
    }

    /// A string without its quotes and escapes, or else all the words.
    pub fn string(&self) -> String {
        let last_string = self.operands.iter().rfind(|word| word.is_quoted);
        match (self.operands.first(), last_string) {
            (Some(first), Some(last)) if first.is_quoted => {
                let parts = self.line[first.span.0 + 1..last.span.1 - 1].split("\\\\");
                let parts: Vec<_> = parts.map(|part| part.replace("\\\"", "\"")).collect();
                parts.join("\\")
            }
            _ => self.operand_text().trim_matches('"').into(),
        }
    }

    pub fn malformed(&self, expected: &'static str) -> EpdError {
        let text = format!("{} {}", self.name, self.operand_text());
        EpdError::Operation(text.trim().into(), expected)
    }

    pub fn operand_text(&self) -> &str {
        let ends = self.operands.first().zip(self.operands.last());
        ends.map_or("", |(first, last)| &self.line[first.span.0..last.span.1])
    }

    /// Whether a word that could be `opcode` starts another operation, though no semicolon came.
    /// In prose, where "am" is only a word, it must have the right kind of operand.
    fn gives_way_to(&self, opcode: Opcode, operand: Option<Word>) -> bool {
        let has_string = self.operands.first().is_some_and(|word| word.is_quoted);
        match self.opcode {
            _ if opcode == Opcode::Unknown => false,
            Opcode::Comment => has_string,
            Opcode::Id if has_string => true,
            Opcode::Id | Opcode::Unknown => operand.is_some_and(|operand| opcode.takes(operand)),
            _ => true,
        }
    }
}

pub(super) fn split(line: &str) -> Vec<Operation<'_>> {
    let mut operations: Vec<Operation> = Vec::new();
    for clause in clauses(line) {
        for (index, &word) in clause.iter().enumerate() {
            let next = clause.get(index + 1).copied();
            let opcode = Opcode::of(word, next, index == 0);
            match operations.last_mut() {
                Some(open) if index > 0 && !open.gives_way_to(opcode, next) => {
                    open.operands.push(word)
                }
                _ => operations.push(Operation {
                    opcode,
                    name: word.text,
                    operands: Vec::new(),
                    line,
                }),
            }
        }
    }
    operations
}

/// The words between semicolons.
fn clauses(line: &str) -> Vec<Vec<Word<'_>>> {
    let (mut clauses, mut clause) = (Vec::new(), Vec::new());
    let (mut strings, mut start) = (strings(line).into_iter().peekable(), 0);
    while let Some(letter) = line[start..].chars().next() {
        let (text, is_quoted, end) = if let Some((_, close)) =
            strings.next_if(|&(open, _)| open == start)
        {
            (&line[start + 1..close], true, close + 1)
        } else if letter == ';' || letter.is_whitespace() {
            clauses.extend((letter == ';').then(|| std::mem::take(&mut clause)));
            start += letter.len_utf8();
            continue;
        } else {
            let before_string = &line[start..strings.peek().map_or(line.len(), |&(open, _)| open)];
            let mut words =
                before_string.split(|letter: char| letter == ';' || letter.is_whitespace());
            let text = words.next().unwrap_or_default();
            (text, false, start + text.len())
        };
        clause.push(Word {
            text,
            is_quoted,
            span: (start, end),
        });
        start = end;
    }
    clauses.push(clause);
    clauses
}

/// The places of each string's two quotes. A backslash escapes a quote unless that leaves one
/// without a partner. If one has none either way, no string may hide a semicolon.
fn strings(line: &str) -> Vec<(usize, usize)> {
    let all: Vec<_> = line.match_indices('"').map(|(place, _)| place).collect();
    let is_unescaped = |&place: &usize| {
        let backslashes = place - line[..place].trim_end_matches('\\').len();
        backslashes.is_multiple_of(2)
    };
    let unescaped: Vec<_> = all.iter().copied().filter(is_unescaped).collect();
    let mut quotes = [unescaped, all.clone()].into_iter();
    if let Some(paired) = quotes.find(|quotes| quotes.len().is_multiple_of(2)) {
        return paired.chunks(2).map(|pair| (pair[0], pair[1])).collect();
    }
    let clauses = all.chunk_by(|&left, &right| !line[left..right].contains(';'));
    let pairs = clauses.flat_map(|quotes| quotes.chunks_exact(2));
    pairs.map(|pair| (pair[0], pair[1])).collect()
}
