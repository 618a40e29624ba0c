//! Moves as UCI writes them: `e2e4`, `e7e8q`.

use itertools::Itertools;

use crate::chess::{Move, Position, Square};

/// Castling is the king's two steps, or with `chess960` the king taking its rook. The second form
/// is also used where the first could be mistaken for another move.
pub fn write(mv: Move, chess960: bool) -> String {
    let is_classical_castle =
        mv.is_castle() && mv.from().file() == 4 && matches!(mv.to().file(), 0 | 7);
    let to = if is_classical_castle && !chess960 {
        mv.arrival().1
    } else {
        mv.to()
    };
    let mut text = format!("{}{to}", mv.from());
    if let Some(piece) = mv.promotion() {
        text.push(piece.kind().letter().to_ascii_lowercase());
    }
    text
}

pub fn write_line(moves: &[Move], chess960: bool) -> String {
    moves.iter().map(|&mv| write(mv, chess960)).join(" ")
}

/// The legal move that `text` names, in either case and with either form of castling.
pub fn parse(position: &Position, text: &str) -> Option<Move> {
    let from = Square::from_name(&text.get(..2)?.to_ascii_lowercase())?;
    let is_named = |mv: Move, chess960: bool| write(mv, chess960).eq_ignore_ascii_case(text);
    let mut moves = position.legal_moves().into_iter();
    moves.find(|&mv| {
        mv.from() == from && (is_named(mv, true) || mv.is_castle() && is_named(mv, false))
    })
}
