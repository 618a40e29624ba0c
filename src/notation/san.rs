//! Standard algebraic notation: written strictly, and read as people write it.

use itertools::Itertools;

use super::intent::{intents, plain, without_comments};
use super::{coordinate, quoted, refusal};
use crate::chess::{Color, Move, PieceKind, Position, castling};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    #[error("{} is not a move", quoted(.0))]
    Unreadable(String),
    #[error("{} is illegal: {reason}", quoted(.text))]
    Illegal { text: String, reason: String },
    #[error("{} is ambiguous: it could be {}", quoted(.text), .candidates.join(" or "))]
    Ambiguous {
        text: String,
        candidates: Vec<String>,
        moves: Vec<Move>,
    },
}

pub fn write(position: &Position, mv: Move) -> String {
    let mut text = String::new();
    let kind = mv.piece().kind();
    if mv.is_castle() {
        text += if castling::is_kingside(mv.from(), mv.to()) {
            "O-O"
        } else {
            "O-O-O"
        };
    } else {
        if kind != PieceKind::Pawn {
            text = format!("{}{}", kind.letter(), disambiguation(position, mv));
        } else if mv.captured().is_some() {
            text.push(mv.from().file_letter());
        }
        text.extend(mv.captured().map(|_| 'x'));
        text += &mv.to().to_string();
        if let Some(piece) = mv.promotion() {
            text.extend(['=', piece.kind().letter()]);
        }
    }
    let next = position.after(mv);
    if next.in_check() {
        text.push(if next.is_checkmate() { '#' } else { '+' });
    }
    text
}

fn disambiguation(position: &Position, mv: Move) -> String {
    let is_rival =
        |other: &Move| other.piece() == mv.piece() && other.to() == mv.to() && *other != mv;
    let others = position.legal_moves().into_iter();
    let rivals = others.filter(is_rival).map(Move::from).collect_vec();
    let (from, name) = (mv.from(), mv.from().to_string());
    if rivals.is_empty() {
        String::new()
    } else if rivals.iter().all(|rival| rival.file() != from.file()) {
        name[..1].into()
    } else if rivals.iter().all(|rival| rival.rank() != from.rank()) {
        name[1..].into()
    } else {
        name
    }
}

/// `7.` before White's move, and `7...` before Black's.
pub fn move_number(position: &Position) -> String {
    let dots = [".", "..."][position.side_to_move().index()];
    format!("{}{dots}", position.fullmove_number())
}

/// Each of `moves`, played in turn from `start`.
pub fn write_each(start: &Position, moves: &[Move]) -> impl Iterator<Item = (Position, String)> {
    moves.iter().scan(*start, |position, &mv| {
        let before = std::mem::replace(position, position.after(mv));
        Some((before, write(&before, mv)))
    })
}

/// The same as one line, with a number where one is due: `1. e4 e5 2. Nf3`.
pub fn write_numbered(start: &Position, moves: &[Move]) -> String {
    let numbered = |(index, (position, text)): (usize, (Position, String))| {
        if index == 0 || position.side_to_move() == Color::White {
            format!("{} {text}", move_number(&position))
        } else {
            text
        }
    };
    write_each(start, moves).enumerate().map(numbered).join(" ")
}

/// Splits a list of moves at spaces and commas, keeping a detached `+`, `e.p.` or `= Q` with its move.
pub fn split_moves(text: &str) -> Vec<String> {
    let mut moves: Vec<String> = Vec::new();
    for word in text
        .split(|letter: char| letter.is_whitespace() || letter == ',')
        .filter(|word| !word.is_empty())
    {
        match moves.last_mut() {
            Some(last) if is_annotation(word) || is_promotion(word) => *last += &format!(" {word}"),
            _ => moves.push(word.into()),
        }
    }
    moves
}

/// Whether a word only says something of the move before it, as `+` and `e.p.` do.
pub(super) fn is_annotation(word: &str) -> bool {
    without_comments(word).is_empty()
}

fn is_promotion(word: &str) -> bool {
    let piece = without_comments(word).trim_matches(['=', '(', ')']);
    matches!(
        piece.as_bytes(),
        [] | [b'Q' | b'R' | b'B' | b'N' | b'q' | b'r' | b'b' | b'n']
    )
}

/// The legal move that `text` names, in algebraic notation or in coordinates.
pub fn parse(position: &Position, text: &str) -> Result<Move, MoveError> {
    let bare = without_comments(text);
    let (intents, legal) = (intents(bare), position.legal_moves());
    for &intent in &intents {
        let fitting = legal.iter().copied().filter(|&mv| intent.matches(mv));
        match *fitting.collect_vec() {
            [] => {}
            [mv] => return Ok(mv),
            ref several => {
                let candidates = several.iter().map(|&mv| write(position, mv)).collect();
                return Err(MoveError::Ambiguous {
                    text: text.into(),
                    candidates,
                    moves: several.to_vec(),
                });
            }
        }
    }
    // Castling can also be written as a move of the king.
    let bare = plain(bare);
    let is_classical =
        |mv: &Move| mv.is_castle() && bare == format!("K{}", &coordinate::write(*mv, false)[2..]);
    let castle = coordinate::parse(position, &bare.replace('-', ""))
        .or_else(|| legal.into_iter().find(is_classical));
    castle.ok_or_else(|| match intents.first() {
        Some(&intent) => MoveError::Illegal {
            text: text.into(),
            reason: refusal::explain(position, intent),
        },
        None => MoveError::Unreadable(text.into()),
    })
}
