//! Draws the board, as large as the window allows.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position as Point, Rect};
use ratatui::style::{Color as Paint, Style};

use super::{LiveGame, sprites};
use crate::chess::{Bitboard, Color, Move, Piece, PieceKind, Square};

/// A square's width and height in cells, largest first.
const SQUARE_SIZES: [(u16, u16); 6] = [(11, 5), (9, 4), (7, 3), (5, 2), (3, 1), (2, 1)];
/// Letters would be lost in wider squares.
const WIDEST_PLAIN: u16 = 7;

/// How a square is set off.
#[derive(Clone, Copy)]
struct Highlight {
    /// Colours of the 256-colour palette, for a light square and for a dark one. They stay
    /// distinct where tmux reduces them to eight.
    shades: [u8; 2],
    /// What stands on each side of its centre, where there are no colours.
    brackets: [char; 2],
}

const fn highlight(shades: [u8; 2], brackets: [char; 2]) -> Highlight {
    Highlight { shades, brackets }
}

const ORDINARY: Highlight = highlight([109, 67], [' ', ' ']);
const LAST_MOVE: Highlight = highlight([143, 142], ['\'', '\'']);
const SELECTED: Highlight = highlight([35, 35], ['[', ']']);
const TARGET: Highlight = highlight([114, 71], ['(', ')']);
const HINT: Highlight = highlight([176, 133], ['{', '}']);
const CHECK: Highlight = highlight([167, 167], ['!', '!']);
/// For White's pieces and for Black's.
const PIECES: [u8; 2] = [231, 16];
const MARKS: u8 = 234;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Coloured,
    /// For `NO_COLOR`: letters, shading and brackets.
    Plain,
}

#[derive(Clone, Copy)]
pub struct BoardView {
    corner: Point,
    square_size: (u16, u16),
    is_flipped: bool,
    look: Look,
}

impl BoardView {
    pub fn fitting(space: Rect, is_flipped: bool, look: Look) -> Option<Self> {
        let square_size = SQUARE_SIZES
            .into_iter()
            .filter(|&(width, _)| look == Look::Coloured || width <= WIDEST_PLAIN)
            .find(|&(width, height)| 8 * width <= space.width && 8 * height <= space.height)?;
        Some(Self {
            corner: space.as_position(),
            square_size,
            is_flipped,
            look,
        })
    }

    pub fn area(self) -> Rect {
        let (width, height) = self.square_size;
        Rect::new(self.corner.x, self.corner.y, 8 * width, 8 * height)
    }

    pub fn area_of(self, square: Square) -> Rect {
        let (width, height) = self.square_size;
        let seen = Square::from_index(square.index() ^ if self.is_flipped { 7 } else { 56 });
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

    pub fn draw(self, buffer: &mut Buffer, game: &LiveGame, selected: Option<Square>) {
        let targets = targets(game, selected);
        let highlights = highlights(game, selected, targets);
        for square in Bitboard::FULL {
            let (area, piece) = (self.area_of(square), game.shown_position().piece_on(square));
            let is_dark = Bitboard::DARK_SQUARES.contains(square);
            let found = highlights
                .iter()
                .find(|(squares, _)| squares.contains(square));
            let highlight = found.map(|&(_, highlight)| highlight);
            if self.look == Look::Plain {
                draw_plain_square(buffer, area, is_dark, piece, highlight);
            } else {
                let shade = highlight.unwrap_or(ORDINARY).shades[usize::from(is_dark)];
                let style = Style::new()
                    .bg(Paint::Indexed(shade))
                    .fg(Paint::Indexed(MARKS));
                buffer.set_style(area, style);
                match piece {
                    Some(piece) => draw_piece(buffer, area, piece),
                    None if targets.contains(square) => _ = buffer[centre(area)].set_symbol("●"),
                    None => {}
                }
            }
            self.label(buffer, square);
        }
    }

    /// Files and ranks are named in the corners of the edge squares, which costs no room.
    fn label(self, buffer: &mut Buffer, square: Square) {
        let area = self.area_of(square);
        // Beside a piece's letter, a file's would read as another piece.
        if self.look == Look::Plain && area.height == 1 {
            return;
        }
        if area.left() == self.area().left() && area.width > 2 {
            buffer[(area.left(), area.top())].set_char(char::from(b'1' + square.rank() as u8));
        }
        if area.bottom() == self.area().bottom() {
            buffer[(area.right() - 1, area.bottom() - 1)].set_char(square.file_letter());
        }
    }
}

/// Where the selected piece may go.
fn targets(game: &LiveGame, selected: Option<Square>) -> Bitboard {
    let position = game.shown_position();
    // A king that castles by one step or none is sent to its rook instead.
    let target = |mv: Move| {
        if mv.is_castle() && position.needs_chess960() {
            mv.to()
        } else {
            mv.arrival().1
        }
    };
    let moves = position.legal_moves().into_iter();
    moves
        .filter(|mv| Some(mv.from()) == selected)
        .map(target)
        .collect()
}

/// The first that holds a square applies to it.
fn highlights(
    game: &LiveGame,
    selected: Option<Square>,
    targets: Bitboard,
) -> [(Bitboard, Highlight); 5] {
    let position = game.shown_position();
    let only = |square: Option<Square>| square.map_or(Bitboard::EMPTY, Square::bit);
    let ends = |mv: Option<Move>| only(mv.map(Move::from)) | only(mv.map(|mv| mv.arrival().1));
    let checked = position
        .in_check()
        .then(|| position.king(position.side_to_move()));
    let last = game.sheet.turns()[..game.shown_plies()].last();
    [
        (only(selected), SELECTED),
        (only(checked), CHECK),
        (targets, TARGET),
        (
            ends(game.hint.filter(|_| game.looking_back.is_none())),
            HINT,
        ),
        (ends(last.map(|turn| turn.mv)), LAST_MOVE),
    ]
}

fn centre(area: Rect) -> (u16, u16) {
    (
        area.x + (area.width - 1) / 2,
        area.y + (area.height - 1) / 2,
    )
}

/// White's pieces are capitals, in reverse.
fn draw_plain_square(
    buffer: &mut Buffer,
    area: Rect,
    is_dark: bool,
    piece: Option<Piece>,
    highlight: Option<Highlight>,
) {
    for cell in area.positions().filter(|_| is_dark) {
        buffer[cell].set_char('░');
    }
    if piece.is_none() && highlight.is_none() {
        return;
    }
    let [open, close] = highlight.unwrap_or(ORDINARY).brackets;
    let style = match piece.map(Piece::color) {
        Some(Color::White) => Style::new().bold().reversed(),
        _ => Style::new().bold(),
    };
    let ((x, y), letter) = (centre(area), piece.map_or(' ', Piece::letter));
    if area.width > 2 {
        buffer.set_string(x - 1, y, format!("{open}{letter}{close}"), style);
    } else {
        buffer.set_string(x, y, format!("{letter}{close}"), style);
    }
}

fn draw_piece(buffer: &mut Buffer, area: Rect, piece: Piece) {
    let paint = Paint::Indexed(PIECES[piece.color().index()]);
    match area.height {
        1 => {
            _ = buffer[centre(area)]
                .set_symbol(sprites::solid_glyph(piece.kind()))
                .set_fg(paint)
        }
        rows if 2 * rows < sprites::HEIGHT => draw_counter(buffer, area, piece, paint),
        _ => draw_sprite(buffer, area, piece.kind(), paint),
    }
}

/// A counter in the piece's colour, with its glyph and its letter. A pawn's is small.
fn draw_counter(buffer: &mut Buffer, area: Rect, piece: Piece, paint: Paint) {
    let (x, y) = centre(area);
    let ink = Paint::Indexed(PIECES[(!piece.color()).index()]);
    if area.height > 2 && piece.kind() != PieceKind::Pawn {
        for (row, edge) in [(y - 1, " ▄▄▄ "), (y, "▐   ▌"), (y + 1, " ▀▀▀ ")] {
            buffer.set_string(x - 2, row, edge, paint);
        }
    }
    buffer.set_style(
        Rect::new(x - 1, y, 3, 1),
        Style::new().bg(paint).fg(ink).bold(),
    );
    buffer[(x - 1, y)].set_symbol(sprites::glyph(piece));
    buffer[(x + 1, y)].set_char(piece.kind().letter().to_ascii_uppercase());
}

fn draw_sprite(buffer: &mut Buffer, area: Rect, kind: PieceKind, paint: Paint) {
    let left = area.x + (area.width - sprites::WIDTH) / 2;
    let top = 2 * area.y + (2 * area.height - sprites::HEIGHT) / 2;
    for cell in area.positions() {
        let is_set = |y: u16| sprites::is_set(kind, cell.x.wrapping_sub(left), y.wrapping_sub(top));
        let block = match (is_set(2 * cell.y), is_set(2 * cell.y + 1)) {
            (true, true) => '█',
            (true, false) => '▀',
            (false, true) => '▄',
            (false, false) => continue,
        };
        buffer[cell].set_char(block).set_fg(paint);
    }
}
