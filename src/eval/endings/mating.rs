//! The way to mate. Every such position is won, so game results teach a network nothing about
//! which is nearer to mate: this supplies the slope.

use crate::chess::{Bitboard, Board, Color, Square};

/// How far `attacker` has driven the other king, if its pieces can mate a lone king by force.
pub fn progress(board: &Board, attacker: Color) -> Option<i32> {
    let (ours, theirs) = (board.king(attacker), board.king(!attacker));
    let own = |pieces: Bitboard| pieces & board.by_color(attacker);
    let (bishops, knights) = (own(board.diagonals()), own(board.knights()));
    let has_dark_bishop = (bishops & Bitboard::DARK_SQUARES).any();
    let has_light_bishop = (bishops & !Bitboard::DARK_SQUARES).any();
    let cornered =
        if own(board.straights()).any() || has_dark_bishop && has_light_bishop || knights.len() > 2
        {
            24 * (off_centre(theirs.file()) + off_centre(theirs.rank()))
        } else if bishops.any() && knights.any() {
            // Bishop and knight mate only in a corner of the bishop's colour.
            let seen = theirs.relative_to(Color::white_if(has_dark_bishop));
            let to_edge = off_centre(theirs.file()).max(off_centre(theirs.rank()));
            60 * (seen.file() + seen.rank()).abs_diff(7) as i32 + 20 * to_edge
                - 4 * walk(knights.first(), theirs)
        } else {
            return None;
        };
    Some(cornered - 8 * walk(ours, theirs) - 8 * ours.distance(theirs) as i32)
}

/// How far the defender's piece has been parted from its king, where a fork may win it.
pub fn separation(king: Square, piece: Square) -> i32 {
    10 * king.distance(piece) as i32
}

fn off_centre(line: usize) -> i32 {
    (2 * line).abs_diff(7) as i32 / 2
}

fn walk(from: Square, to: Square) -> i32 {
    (from.file().abs_diff(to.file()) + from.rank().abs_diff(to.rank())) as i32
}
