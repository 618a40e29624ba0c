//! Mating a lone king. Every such position is won, so game results teach a network nothing about
//! which is nearer to mate: this supplies the slope.

use crate::chess::PieceKind::Queen;
use crate::chess::{Bitboard, Board, Color, Square};

const CERTAIN_WIN: i32 = 3000;

/// The score for the side to move, if one side has only its king and the other can force mate.
#[inline(always)]
pub fn evaluate(board: &Board) -> Option<i32> {
    let lone = |color: Color| !board.by_color(color).several();
    if lone(Color::White) | lone(Color::Black) {
        hunt(board, Color::white_if(lone(Color::Black)))
    } else {
        None
    }
}

#[inline(always)]
fn hunt(board: &Board, hunter: Color) -> Option<i32> {
    let (ours, prey) = (board.king(hunter), board.king(!hunter));
    let has_dark_bishop = (board.diagonals() & Bitboard::DARK_SQUARES).any();
    let has_light_bishop = (board.diagonals() & !Bitboard::DARK_SQUARES).any();
    let cornered = if board.straights().any() || has_dark_bishop && has_light_bishop {
        24 * (off_centre(prey.file()) + off_centre(prey.rank()))
    } else if board.diagonals().any() && board.knights().any() {
        // Bishop and knight mate only in a corner of the bishop's colour.
        let seen = prey.relative_to(Color::white_if(has_dark_bishop));
        80 * (seen.file() + seen.rank()).abs_diff(7) as i32
    } else {
        return None;
    };
    let material = 100 * board.pawns().len()
        + 300 * board.non_pawns().len()
        + 500 * board.straights().len()
        + 400 * board.by_kind(Queen).len();
    let score = CERTAIN_WIN + material as i32 + cornered
        - 8 * walk(ours, prey)
        - 8 * ours.distance(prey) as i32;
    Some(if board.side_to_move() == hunter {
        score
    } else {
        -score
    })
}

#[inline(always)]
fn off_centre(line: usize) -> i32 {
    (2 * line).abs_diff(7) as i32 / 2
}

#[inline(always)]
fn walk(from: Square, to: Square) -> i32 {
    (from.file().abs_diff(to.file()) + from.rank().abs_diff(to.rank())) as i32
}
