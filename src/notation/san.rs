//! Standard algebraic notation: written strictly, and read as people write it.

use super::{coordinate, quoted, refusal};
use crate::chess::{Bitboard, Color, Move, PieceKind, Position, Square, castling};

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
        text.extend(
            mv.promotion()
                .into_iter()
                .flat_map(|piece| ['=', piece.kind().letter()]),
        );
    }
    let next = position.after(mv);
    text.extend(
        next.in_check()
            .then(|| if next.is_checkmate() { '#' } else { '+' }),
    );
    text
}

fn disambiguation(position: &Position, mv: Move) -> String {
    let is_rival =
        |other: &Move| other.piece() == mv.piece() && other.to() == mv.to() && *other != mv;
    let rivals: Vec<_> = position
        .legal_moves()
        .into_iter()
        .filter(is_rival)
        .map(Move::from)
        .collect();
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

/// Each of `moves`, played in turn from `start`, with its number where one is due: `1. e4`, `e5`.
pub fn write_numbered(start: &Position, moves: &[Move]) -> Vec<String> {
    let mut position = *start;
    let numbered = moves.iter().enumerate().map(|(index, &mv)| {
        let (number, text) = (move_number(&position), write(&position, mv));
        let is_numbered = index == 0 || position.side_to_move() == Color::White;
        position = position.after(mv);
        if is_numbered {
            format!("{number} {text}")
        } else {
            text
        }
    });
    numbered.collect()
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

/// Whether `text` could name a move in some position.
pub(super) fn is_move_shaped(text: &str) -> bool {
    !intents(without_comments(text)).is_empty()
}

fn without_comments(text: &str) -> &str {
    let is_mark = |letter: char| letter.is_whitespace() || "+#!?".contains(letter);
    let text = text.trim_end_matches(is_mark);
    let text = ["e.p.", "e.p", "ep"]
        .iter()
        .find_map(|suffix| text.strip_suffix(suffix))
        .unwrap_or(text);
    text.trim_end_matches(is_mark).trim_start()
}

/// What a written move says. Whatever it leaves out matches anything.
#[derive(Clone, Copy)]
pub(super) enum Intent {
    Castle {
        kingside: bool,
    },
    Step {
        kind: Option<PieceKind>,
        origins: Bitboard,
        to: Square,
        promotion: Option<PieceKind>,
        takes: bool,
    },
}

impl Intent {
    fn matches(self, mv: Move) -> bool {
        match self {
            Self::Castle { kingside } => {
                mv.is_castle() && castling::is_kingside(mv.from(), mv.to()) == kingside
            }
            Self::Step {
                kind,
                origins,
                to,
                promotion,
                takes,
            } => {
                !mv.is_castle()
                    && kind.is_none_or(|kind| kind == mv.piece().kind())
                    && origins.contains(mv.from())
                    && to == mv.to()
                    && promotion
                        .is_none_or(|kind| Some(kind) == mv.promotion().map(|piece| piece.kind()))
                    && (!takes || mv.captured().is_some())
            }
        }
    }
}

/// The ways to read `text`, likeliest first: a leading `b` is a file before it is a bishop.
fn intents(text: &str) -> Vec<Intent> {
    let bare: String = text
        .chars()
        .filter(|&letter| !"-–=()/ ".contains(letter))
        .collect();
    if matches!(bare.len(), 2 | 3) && bare.chars().all(|letter| "oO0".contains(letter)) {
        return vec![Intent::Castle {
            kingside: bare.len() == 2,
        }];
    }
    let Some(first) = bare.chars().next().filter(|_| bare.is_ascii()) else {
        return Vec::new();
    };
    let unnamed = read_step(None, &bare.to_ascii_lowercase());
    let named = PieceKind::from_letter(first)
        .and_then(|kind| read_step(Some(kind), &bare[1..].to_ascii_lowercase()));
    if first == 'B' {
        named.or(unnamed).into_iter().collect()
    } else {
        unnamed.into_iter().chain(named).collect()
    }
}

fn read_step(kind: Option<PieceKind>, text: &str) -> Option<Intent> {
    let promotion = text.chars().last().and_then(PieceKind::from_letter);
    let text = &text[..text.len() - usize::from(promotion.is_some())];
    let (origin, to) = text.split_at(text.len().checked_sub(2)?);
    let (to, bare_origin) = (Square::from_name(to)?, origin.strip_suffix(['x', ':']));
    let origin = bare_origin.unwrap_or(origin);
    let (origins, kind) = match *origin.as_bytes() {
        [] if kind.is_none() && bare_origin.is_none() => {
            (Bitboard::file(to.file()), Some(PieceKind::Pawn))
        }
        [] => (Bitboard::FULL, kind.or(Some(PieceKind::Pawn))),
        [file @ b'a'..=b'h'] => (
            Bitboard::file(usize::from(file - b'a')),
            kind.or(Some(PieceKind::Pawn)),
        ),
        [rank @ b'1'..=b'8'] => (Bitboard::rank(usize::from(rank - b'1')), Some(kind?)),
        _ => (Square::from_name(origin)?.bit(), kind),
    };
    Some(Intent::Step {
        kind,
        origins,
        to,
        promotion,
        takes: bare_origin.is_some(),
    })
}

/// The legal move that `text` names, in algebraic notation or in coordinates.
pub fn parse(position: &Position, text: &str) -> Result<Move, MoveError> {
    let bare = without_comments(text);
    let (intents, legal) = (intents(bare), position.legal_moves());
    for &intent in &intents {
        match *legal
            .iter()
            .copied()
            .filter(|&mv| intent.matches(mv))
            .collect::<Vec<_>>()
        {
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
