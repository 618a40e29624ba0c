//! Positions as plain text.

use itertools::Itertools;

use crate::chess::{Bitboard, Game, Position, Square};

fn grid(symbol: impl Fn(Square) -> char, is_flipped: bool) -> Vec<String> {
    let turn = |index: usize| if is_flipped { 7 - index } else { index };
    let row = |label: char, cell: &dyn Fn(usize) -> char| {
        (0..8).fold(format!("{label} "), |row, file| {
            format!("{row} {}", cell(turn(file)))
        })
    };
    let ranks = (0..8).rev().map(turn).map(|rank| {
        row(char::from(b'1' + rank as u8), &|file| {
            symbol(Square::at(file, rank))
        })
    });
    ranks
        .chain([row(' ', &|file| Square::at(file, 0).file_letter())])
        .collect()
}

pub fn board(position: &Position, is_flipped: bool) -> String {
    let letter = |square| position.piece_on(square).map_or('.', |it| it.letter());
    grid(letter, is_flipped).join("\n")
}

/// Named sets of squares, side by side.
pub fn bitboards(sets: &[(String, Bitboard)]) -> String {
    let column = |(name, set): &(String, Bitboard)| {
        let heading = vec![name.clone(), format!("{:#018x}", set.0)];
        let mark = |square| if set.contains(square) { 'X' } else { '.' };
        [heading, grid(mark, false)].concat()
    };
    let columns = sets.iter().map(column).collect_vec();
    let row = |index: usize| {
        let cells = columns.iter().map(|column| format!("{:22}", column[index]));
        cells.collect::<String>().trim_end().to_owned()
    };
    (0..columns.first().map_or(0, Vec::len)).map(row).join("\n")
}

/// How the game ended, or whose move it is.
pub fn status(game: &Game) -> String {
    let side = game.position().side_to_move();
    match game.ending() {
        Some(ending) => ending.to_string(),
        None if game.position().in_check() => format!("Check: {side} to move"),
        None => format!("{side} to move"),
    }
}
