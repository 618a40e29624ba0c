//! The pieces as pictures. A terminal cell holds two pixels, one above the other.

use crate::chess::PieceKind;

/// Pawn, knight, bishop, rook, queen and king, side by side with a space between.
const SMALL: &[&str] = &[
    "....... ....... ...#... ....... ....... ...#...",
    "....... ..###.. ..#.#.. .#.#.#. #..#..# ..###..",
    "...#... .#####. ..###.. .#####. .#.#.#. .#.#.#.",
    "..###.. ...###. ...#... ..###.. .#####. .#####.",
    "..###.. ..####. .##.##. .#####. ..###.. .#####.",
    "....... ....... ....... ....... ....... .......",
];

const LARGE: &[&str] = &[
    "......... ......... ....#.... ......... ....#.... ....#....",
    "......... ...#.#... ...##.... ..#.#.#.. .#..#..#. ...###...",
    "....#.... ..#####.. ..##.##.. ..#####.. .#.###.#. ....#....",
    "...###... .##.####. ..#####.. ...###... .#######. .##.#.##.",
    "....#.... .##..###. ...###... ...###... ..#####.. .#######.",
    "...###... ....####. ....#.... ...###... ...###... ..#####..",
    "..#####.. ..######. ..#####.. ..#####.. ..#####.. ..#####..",
    "......... ......... ......... ......... ......... .........",
];

/// The pictures for squares of one size.
#[derive(Clone, Copy)]
pub struct Sprites(&'static [&'static str]);

impl Sprites {
    /// None if a square this many cells high is too small for pictures.
    pub fn for_height(rows: u16) -> Option<Self> {
        [LARGE, SMALL]
            .into_iter()
            .find(|sheet| sheet.len() <= 2 * usize::from(rows))
            .map(Self)
    }

    /// In pixels.
    pub fn size(self) -> (u16, u16) {
        ((self.0[0].len() / 6) as u16, self.0.len() as u16)
    }

    pub fn is_set(self, kind: PieceKind, x: u16, y: u16) -> bool {
        let (width, height) = self.size();
        x < width
            && y < height
            && self.0[usize::from(y)].as_bytes()
                [kind.index() * usize::from(width + 1) + usize::from(x)]
                == b'#'
    }
}

/// For the smallest squares. The selector asks for text, where some terminals would draw an emoji.
pub fn glyph(kind: PieceKind) -> &'static str {
    ["♟\u{fe0e}", "♞", "♝", "♜", "♛", "♚"][kind.index()]
}
