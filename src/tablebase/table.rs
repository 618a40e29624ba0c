//! One table's file.
//!
//! A table has a part for each side to move that it holds and, with pawns, for each file of the
//! leading pawn. The file lists every part's order of men, then every part's code, then the distance
//! maps, the indexes, the blocks' lengths and the blocks. It ends with a checksum.

use std::ops::Range;

use super::bytes::{CHECKSUM_BYTES, Contents, Cursor, Fault, array_at};
use super::compression::Compressed;
use super::index::{Layout, Men, files_from_edge};
use super::material::Material;
use super::values::{Dtz, Wdl};
use crate::chess::{Color, Piece, PieceKind, Position};

// A part's flags.
const BLACK_TO_MOVE: u8 = 1;
const MAPPED: u8 = 2;
const WINS_IN_PLIES: u8 = 4;
const LOSSES_IN_PLIES: u8 = 8;
const WIDE_MAPS: u8 = 16;
const SINGLE_VALUE: u8 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Win, draw or loss.
    Wdl,
    /// The distance to a move that zeroes the fifty-move count, for one side to move.
    Dtz,
}

impl Kind {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Wdl => "rtbw",
            Self::Dtz => "rtbz",
        }
    }

    pub fn file_name(self, material: Material) -> String {
        format!("{}.{}", material.as_published(), self.extension())
    }

    fn magic(self) -> [u8; 4] {
        match self {
            Self::Wdl => [0x71, 0xe8, 0x23, 0x5d],
            Self::Dtz => [0xd7, 0x66, 0x0c, 0xa5],
        }
    }
}

pub enum Distance {
    Stored(Dtz),
    /// The table holds only positions with the other side to move.
    OtherSide,
}

enum Values {
    Single(u8),
    Compressed(Compressed),
}

struct Part {
    layout: Layout,
    flags: u8,
    values: Values,
    /// The distances that the values stand for: in wins, losses, cursed wins and blessed losses.
    maps: [Range<usize>; 4],
}

pub struct SyzygyTable {
    file: Contents,
    /// With the colours that the file gives them.
    material: Material,
    /// How many parts there are for each file of the leading pawn.
    sides: usize,
    parts: Vec<Part>,
}

impl SyzygyTable {
    /// Reads the header and the last bytes, and checks them against the name and the length.
    pub fn new(file: Contents, kind: Kind, named: Material) -> Result<Self, Fault> {
        let mut cursor = Cursor::new(&file);
        let is_full_length = file.len() % 64 == CHECKSUM_BYTES;
        if file.last_chunk() == Some(&[0; CHECKSUM_BYTES]) {
            return Err(if is_full_length {
                Fault::Unfinished
            } else {
                Fault::Truncated
            });
        } else if cursor.array()? != kind.magic() {
            return Err(Fault::Foreign);
        }
        let sides = if kind == Kind::Wdl && !named.is_symmetric() {
            2
        } else {
            1
        };
        let (material, layouts) = read_layouts(&mut cursor, named, sides)?;
        let parts = layouts
            .into_iter()
            .map(|layout| Part::read(&mut cursor, layout));
        let mut parts = parts.collect::<Result<Vec<_>, _>>()?;
        if kind == Kind::Dtz {
            parts
                .iter_mut()
                .try_for_each(|part| part.locate_maps(&mut cursor))?;
            cursor.align(2)?;
        }
        let lists = parts.iter_mut().filter_map(|part| match &mut part.values {
            Values::Single(_) => None,
            Values::Compressed(list) => Some((list, part.layout.size)),
        });
        Compressed::locate(&mut cursor, lists.collect())?;
        cursor.align(64)?;
        cursor.skip(CHECKSUM_BYTES as u64)?;
        if !is_full_length {
            return Err(Fault::Checksum);
        }
        Ok(Self {
            file,
            material,
            sides,
            parts,
        })
    }

    /// In bytes.
    pub fn length(&self) -> u64 {
        self.file.len() as u64
    }

    /// The stored result, which may be too low where a capture is best, and ignores en passant.
    pub fn wdl(&self, position: &Position) -> Option<Wdl> {
        let (part, is_swapped) = self.part_for(position)?;
        let value = part.value(&self.file, position, is_swapped)?;
        Wdl::ALL.get(value).copied()
    }

    /// The stored distance of a position that is no draw. It holds unless a zeroing move is best.
    pub fn dtz(&self, position: &Position, wdl: Wdl) -> Option<Distance> {
        let (part, is_swapped) = self.part_for(position)?;
        let is_blacks_turn = (position.side_to_move() == Color::Black) != is_swapped;
        let serves_both = self.material.is_symmetric() && !self.material.has_pawns();
        if is_blacks_turn != (part.flags & BLACK_TO_MOVE != 0) && !serves_both {
            return Some(Distance::OtherSide);
        }
        let (map, is_in_plies) = match wdl {
            Wdl::Win => (0, part.flags & WINS_IN_PLIES != 0),
            Wdl::Loss => (1, part.flags & LOSSES_IN_PLIES != 0),
            Wdl::CursedWin => (2, false),
            Wdl::BlessedLoss => (3, false),
            Wdl::Draw => return None,
        };
        let value = part.value(&self.file, position, is_swapped)?;
        let map = &self.file[part.maps[map].clone()];
        let steps = match (part.flags & MAPPED, part.flags & WIDE_MAPS) {
            (0, _) => value as u32,
            (_, 0) => u32::from(*map.get(value)?),
            _ => u32::from(u16::from_le_bytes(array_at(map, 2 * value)?)),
        };
        let plies = if is_in_plies { steps } else { 2 * steps };
        Some(Distance::Stored(Dtz {
            plies: plies + wdl.zeroing_distance(),
            is_exact: is_in_plies,
        }))
    }

    /// Also tells whether the colours must be swapped to match the table's.
    fn part_for(&self, position: &Position) -> Option<(&Part, bool)> {
        let is_blacks_turn = position.side_to_move() == Color::Black;
        let is_swapped = if self.material.is_symmetric() {
            is_blacks_turn
        } else {
            self.material != Material::on_board(position)
        };
        let file = if self.material.has_pawns() {
            let leader = self.parts[0].layout.pieces[0];
            squares_of(position, leader, is_swapped)
                .map(files_from_edge)
                .min()?
        } else {
            0
        };
        let side = usize::from(is_blacks_turn != is_swapped) % self.sides;
        Some((&self.parts[file * self.sides + side], is_swapped))
    }
}

impl Part {
    fn read(cursor: &mut Cursor, layout: Layout) -> Result<Self, Fault> {
        let [flags] = cursor.array()?;
        let values = if flags & SINGLE_VALUE == 0 {
            Values::Compressed(Compressed::read_header(cursor)?)
        } else {
            Values::Single(u8::from_le_bytes(cursor.array()?))
        };
        Ok(Self {
            layout,
            flags,
            values,
            maps: Default::default(),
        })
    }

    fn locate_maps(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        if self.flags & MAPPED == 0 {
            return Ok(());
        }
        for map in &mut self.maps {
            let length = if self.flags & WIDE_MAPS == 0 {
                usize::from(u8::from_le_bytes(cursor.array()?))
            } else {
                cursor.align(2)?;
                2 * usize::from(u16::from_le_bytes(cursor.array()?))
            };
            cursor.take(length)?;
            *map = cursor.offset() - length..cursor.offset();
        }
        Ok(())
    }

    fn value(&self, file: &[u8], position: &Position, is_swapped: bool) -> Option<usize> {
        let compressed = match &self.values {
            Values::Single(value) => return Some(usize::from(*value)),
            Values::Compressed(compressed) => compressed,
        };
        let mut squares = Men::new();
        for alike in self.layout.pieces.chunk_by(Piece::eq) {
            squares.extend(squares_of(position, alike[0], is_swapped));
        }
        compressed.value(file, self.layout.index(&mut squares))
    }
}

/// Where the men are that the table calls `piece`, on the table's board.
fn squares_of(position: &Position, piece: Piece, is_swapped: bool) -> impl Iterator<Item = usize> {
    let color = if is_swapped {
        !piece.color()
    } else {
        piece.color()
    };
    let squares = position.pieces(color, piece.kind()).into_iter();
    squares.map(move |square| square.relative_to(Color::white_if(!is_swapped)).index())
}

/// Each byte here tells of White to move in its low half, and of Black to move in its high half.
fn read_layouts(
    cursor: &mut Cursor,
    named: Material,
    sides: usize,
) -> Result<(Material, Vec<Layout>), Fault> {
    const HAS_PAWNS: u8 = 2;
    let [shape] = cursor.array()?;
    if usize::from(shape >> 4) != named.men() || (shape & HAS_PAWNS != 0) != named.has_pawns() {
        return Err(Fault::OtherSize);
    }
    let pawn_sides = named.of_kind(PieceKind::Pawn).map(|count| count.min(1));
    let mut layouts: Vec<Layout> = Vec::new();
    for file in 0..if named.has_pawns() { 4 } else { 1 } {
        let digits = cursor.take(1 + pawn_sides[0] * pawn_sides[1])?;
        let codes = cursor.take(named.men())?;
        for side in 0..sides {
            let half = |byte: &u8| usize::from(byte >> (4 * side) & 15);
            let pieces: Option<Men<_>> = codes.iter().map(half).map(piece_coded).collect();
            let pieces = pieces.ok_or(Fault::OtherSize)?;
            let held = Material::of(pieces.iter().copied());
            if held.canonical() != named.canonical() {
                let is_an_ending = held.of_kind(PieceKind::King) == [1, 1];
                return Err(if is_an_ending {
                    Fault::Renamed(held)
                } else {
                    Fault::OtherSize
                });
            }
            let digits: Vec<_> = digits.iter().map(half).collect();
            layouts.push(Layout::new(pieces, &digits, file).ok_or(Fault::Header)?);
        }
    }
    cursor.align(2)?;
    let outline = |layout: &Layout| {
        let leading_pawn = named.has_pawns().then_some(layout.pieces[0]);
        (Material::of(layout.pieces.iter().copied()), leading_pawn)
    };
    let first = outline(&layouts[0]);
    if layouts.iter().any(|layout| outline(layout) != first) {
        return Err(Fault::Header);
    }
    Ok((first.0, layouts))
}

/// From 1 for a pawn to 6 for a king, plus 8 for Black.
fn piece_coded(code: usize) -> Option<Piece> {
    let kind = PieceKind::ALL.get((code % 8).checked_sub(1)?)?;
    Some(Piece::new(Color::white_if(code < 8), *kind))
}
