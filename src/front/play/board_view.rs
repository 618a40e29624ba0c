//! Draws the board, as large as the window allows.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position as Point, Rect};
use ratatui::style::{Color as Paint, Style};

use super::Contest;
use super::sprites::{Sprites, glyph};
use crate::chess::{Bitboard, Move, Piece, Square};

/// A square's width and height in cells, largest first.
const SQUARE_SIZES: [(u16, u16); 6] = [(11, 5), (9, 4), (7, 3), (5, 2), (3, 1), (2, 1)];

/// Colours of the 256-colour palette, for a light square and for a dark one. They stay distinct
/// where tmux reduces them to eight.
type Shades = [u8; 2];
const PLAIN: Shades = [109, 67];
const LAST_MOVE: Shades = [143, 142];
const SELECTED: Shades = [35, 35];
const TARGET: Shades = [114, 71];
const HINT: Shades = [176, 133];
const CHECK: Shades = [167, 167];
/// For White's pieces and for Black's.
const PIECES: [u8; 2] = [231, 16];
const MARKS: u8 = 234;

#[derive(Clone, Copy)]
pub struct BoardView {
    corner: Point,
    square_size: (u16, u16),
    is_flipped: bool,
}

impl BoardView {
    pub fn fitting(space: Rect, is_flipped: bool) -> Option<Self> {
        let square_size = SQUARE_SIZES
            .into_iter()
            .find(|&(width, height)| 8 * width <= space.width && 8 * height <= space.height)?;
        Some(Self {
            corner: space.as_position(),
            square_size,
            is_flipped,
        })
    }

    pub fn area(self) -> Rect {
        Rect::new(
            self.corner.x,
            self.corner.y,
            8 * self.square_size.0,
            8 * self.square_size.1,
        )
    }

    fn area_of(self, square: Square) -> Rect {
        let (width, height) = self.square_size;
        let seen = Square::new(square.index() ^ if self.is_flipped { 7 } else { 56 });
        Rect::new(
            self.corner.x + seen.file() as u16 * width,
            self.corner.y + seen.rank() as u16 * height,
            width,
            height,
        )
    }

    pub fn square_at(self, point: Point) -> Option<Square> {
        Bitboard::FULL
            .into_iter()
            .find(|&square| self.area_of(square).contains(point))
    }

    pub fn draw(self, buffer: &mut Buffer, contest: &Contest, selected: Option<Square>) {
        let position = contest.game.position();
        let ends = |mv: Option<&Move>| {
            mv.map_or(Bitboard::EMPTY, |mv| mv.from().bit() | mv.arrival().1.bit())
        };
        let moves = position
            .legal_moves()
            .into_iter()
            .filter(|mv| Some(mv.from()) == selected);
        // A king that castles by one step or none is sent to its rook instead.
        let target = |mv: Move| {
            if mv.is_castle() && position.needs_chess960() {
                mv.to()
            } else {
                mv.arrival().1
            }
        };
        let targets = moves.fold(Bitboard::EMPTY, |targets, mv| targets | target(mv).bit());
        let checked = if position.in_check() {
            position.king(position.side_to_move()).bit()
        } else {
            Bitboard::EMPTY
        };
        let highlights = [
            (selected.map_or(Bitboard::EMPTY, Square::bit), SELECTED),
            (checked, CHECK),
            (targets, TARGET),
            (ends(contest.hint.as_ref()), HINT),
            (ends(contest.game.moves().last()), LAST_MOVE),
        ];
        for square in Bitboard::FULL {
            let area = self.area_of(square);
            let shades = highlights
                .iter()
                .find(|(squares, _)| squares.contains(square))
                .map_or(PLAIN, |&(_, shades)| shades);
            let shade = shades[usize::from(Bitboard::DARK_SQUARES.contains(square))];
            buffer.set_style(
                area,
                Style::new()
                    .bg(Paint::Indexed(shade))
                    .fg(Paint::Indexed(MARKS)),
            );
            self.label(buffer, square);
            match position.piece_on(square) {
                Some(piece) => draw_piece(buffer, area, piece),
                None if targets.contains(square) => _ = buffer[centre(area)].set_symbol("●"),
                None => {}
            }
        }
    }

    /// Files and ranks are named in the corners of the edge squares, which costs no room.
    fn label(self, buffer: &mut Buffer, square: Square) {
        let area = self.area_of(square);
        if area.left() == self.area().left() && area.width > 2 {
            buffer[(area.left(), area.top())].set_char(char::from(b'1' + square.rank() as u8));
        }
        if area.bottom() == self.area().bottom() {
            buffer[(area.right() - 1, area.bottom() - 1)].set_char(square.file_letter());
        }
    }
}

fn centre(area: Rect) -> (u16, u16) {
    (
        area.x + (area.width - 1) / 2,
        area.y + (area.height - 1) / 2,
    )
}

fn draw_piece(buffer: &mut Buffer, area: Rect, piece: Piece) {
    let paint = Paint::Indexed(PIECES[piece.color().index()]);
    let Some(sprites) = Sprites::for_height(area.height) else {
        buffer[centre(area)]
            .set_symbol(glyph(piece.kind()))
            .set_fg(paint);
        return;
    };
    let (width, height) = sprites.size();
    let (left, top) = (
        area.x + (area.width - width) / 2,
        2 * area.y + (2 * area.height - height) / 2,
    );
    for cell in area.positions() {
        let is_set =
            |y: u16| sprites.is_set(piece.kind(), cell.x.wrapping_sub(left), y.wrapping_sub(top));
        let block = match (is_set(2 * cell.y), is_set(2 * cell.y + 1)) {
            (true, true) => '█',
            (true, false) => '▀',
            (false, true) => '▄',
            (false, false) => continue,
        };
        buffer[cell].set_char(block).set_fg(paint);
    }
}
