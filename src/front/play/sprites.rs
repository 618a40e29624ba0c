//! The pieces as pictures. A terminal cell holds two pixels, one above the other.

use crate::chess::{Color, Piece, PieceKind};

/// Pawn, knight, bishop, rook, queen and king, side by side with a space between.
const SHEET: [&str; HEIGHT as usize] = [
    "......... ......... ....#.... ......... ....#.... ....#....",
    "......... ...#.#... ...##.... ..#.#.#.. .#..#..#. ...###...",
    "....#.... ..#####.. ..##.##.. ..#####.. .#.###.#. ....#....",
    "...###... .##.####. ..#####.. ...###... .#######. .##.#.##.",
    "....#.... .##..###. ...###... ...###... ..#####.. .#######.",
    "...###... ....####. ....#.... ...###... ...###... ..#####..",
    "..#####.. ..######. ..#####.. ..#####.. ..#####.. ..#####..",
    "......... ......... ......... ......... ......... .........",
];

/// In pixels. Any smaller, and the pieces cannot be told apart.
pub const WIDTH: u16 = 9;
pub const HEIGHT: u16 = 8;

pub fn is_set(kind: PieceKind, x: u16, y: u16) -> bool {
    let column = kind.index() * usize::from(WIDTH + 1) + usize::from(x);
    x < WIDTH && y < HEIGHT && SHEET[usize::from(y)].as_bytes()[column] == b'#'
}

/// For painting in the piece's colour. The selector asks for text, where some terminals would
/// draw an emoji.
pub fn solid_glyph(kind: PieceKind) -> &'static str {
    ["♟\u{fe0e}", "♞", "♝", "♜", "♛", "♚"][kind.index()]
}

/// As in print.
pub fn glyph(piece: Piece) -> &'static str {
    match piece.color() {
        Color::White => ["♙", "♘", "♗", "♖", "♕", "♔"][piece.kind().index()],
        Color::Black => solid_glyph(piece.kind()),
    }
}
