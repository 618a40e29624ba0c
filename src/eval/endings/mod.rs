//! Rules for the endings that games are too few to teach a network, where no table is consulted.

mod mating;

use crate::chess::PieceKind::{Bishop, Knight, Pawn, Queen, Rook};
use crate::chess::{Bitboard, Board, Color, Square};

/// The least that a lone king loses by, with mate ahead, and the least that a king and one piece do.
const MATING: i32 = 3000;
const OUTGUNNED: i32 = 1200;
/// With no pawns, the lead in pawns' worth that usually wins: more than a minor piece.
const WINNING_LEAD: i32 = 4;
/// What is left of a lead that usually does not.
const DRAWISH_DIVISOR: i32 = 8;

/// Whether either side has so little left that this module may know something.
#[inline(always)]
pub fn might_apply(board: &Board) -> bool {
    let men = |color: Color| board.by_color(color).len();
    men(Color::White).min(men(Color::Black)) <= 3
}

/// The score for the side to move, if it is known without an evaluation.
#[inline(always)]
pub fn known_score(board: &Board) -> Option<i32> {
    let us = board.side_to_move();
    known_lead(board, us).or_else(|| known_lead(board, !us).map(|lead| -lead))
}

/// An `estimate` for the side to move, cut down if the side that it favours can hardly win.
#[inline(always)]
pub fn scale(board: &Board, estimate: i32) -> i32 {
    let us = board.side_to_move();
    let leader = if estimate > 0 { us } else { !us };
    let (ours, theirs) = (board.by_color(leader), board.by_color(!leader));
    let has_pawns = |side: Bitboard| (board.pawns() & side).any();
    let has_only = |pieces: Bitboard| (board.non_pawns() & ours & !pieces).is_empty();
    if has_pawns(ours) {
        let is_fortress = is_rook_pawn_fortress(board, leader);
        return estimate / if is_fortress { DRAWISH_DIVISOR } else { 1 };
    }
    let has_two_knights = ours.len() == 3 && has_only(board.knights());
    if material(board, leader) <= 3 || has_two_knights && !has_pawns(theirs) {
        return 0;
    }
    let bishops_against_knight =
        has_only(board.by_kind(Bishop)) && (board.knights() & theirs).any();
    let is_slight = lead(board, leader) < WINNING_LEAD;
    let is_held = is_slight && theirs.len() == 2 && !has_pawns(theirs) && !bishops_against_knight;
    if has_two_knights || is_held {
        return estimate / DRAWISH_DIVISOR;
    }
    // With no pawn to promote, a slight lead wins slowly, if there is no fortress.
    estimate / (1 + i32::from(is_slight))
}

/// The score for `side`, if the other has at most one piece and no pawn, and the result is known.
#[inline(always)]
fn known_lead(board: &Board, side: Color) -> Option<i32> {
    let (pawns, defenders) = (board.pieces(side, Pawn), board.by_color(!side));
    if defenders.len() > 2 || (defenders & board.pawns()).any() {
        return None;
    }
    let advance = |pawn: Square| 100 + 20 * pawn.relative_to(side).rank() as i32;
    let assets = || 100 * lead(board, side) + pawns.into_iter().map(advance).sum::<i32>();
    if let Some(piece) = (defenders & board.non_pawns()).into_iter().next() {
        let has_major = (board.straights() & board.by_color(side)).any();
        let progress = mating::progress(board, side)
            .filter(|_| has_major && lead(board, side) >= WINNING_LEAD)?;
        return Some(
            OUTGUNNED + assets() + progress + mating::separation(board.king(!side), piece),
        );
    }
    if let Some(progress) = mating::progress(board, side) {
        Some(MATING + assets() + progress)
    } else {
        (pawns.is_empty() || is_rook_pawn_fortress(board, side)).then_some(0)
    }
}

/// Whether `side` has only pawns on one rook's file, and perhaps bishops of the wrong colour to
/// drive the other king from their corner, which it has reached.
#[inline(always)]
fn is_rook_pawn_fortress(board: &Board, side: Color) -> bool {
    let (pawns, bishops) = (board.pieces(side, Pawn), board.pieces(side, Bishop));
    let file = Bitboard::file(pawns.first().file());
    let corner = (file & Bitboard::relative_rank(side, 7)).first();
    let corner_color = if Bitboard::DARK_SQUARES.contains(corner) {
        Bitboard::DARK_SQUARES
    } else {
        !Bitboard::DARK_SQUARES
    };
    matches!(corner.file(), 0 | 7)
        && board.king(!side).distance(corner) <= 1
        && board.by_color(side) == board.king(side).bit() | pawns & file | bishops & !corner_color
}

/// The pieces of `side` other than pawns, in pawns' worth.
#[inline(always)]
fn material(board: &Board, side: Color) -> i32 {
    let mut total = 0;
    for (kind, worth) in [(Knight, 3), (Bishop, 3), (Rook, 5), (Queen, 9)] {
        total += worth * board.pieces(side, kind).len() as i32;
    }
    total
}

#[inline(always)]
fn lead(board: &Board, side: Color) -> i32 {
    material(board, side) - material(board, !side)
}
