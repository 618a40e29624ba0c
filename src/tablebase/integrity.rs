//! Telling a whole table from a damaged one, which Fathom would read past the end of.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use crate::chess::{Color, PieceKind, Position};

const RESULT_MAGIC: [u8; 4] = [0x71, 0xe8, 0x23, 0x5d];
const DISTANCE_MAGIC: [u8; 4] = [0xd7, 0x66, 0x0c, 0xa5];
const CHECKSUM_BYTES: u64 = 16;

/// How many pieces of each kind the two sides of a table have, as its name says: `KRPvKR`.
#[derive(Clone, Copy)]
pub struct Material([[u32; 6]; 2]);

impl Material {
    pub fn from_name(name: &str) -> Option<Self> {
        let (first, second) = name.split_once('v')?;
        let mut counts = [[0; 6]; 2];
        for (side, letters) in counts.iter_mut().zip([first, second]) {
            for letter in letters.chars() {
                side[PieceKind::from_letter(letter)?.index()] += 1;
            }
        }
        Some(Self(counts))
    }

    /// Whether captures and promotions could lead here from `position`. A probe follows those.
    pub fn could_follow(self, position: &Position) -> bool {
        let could_have = |color: Color, wanted: [u32; 6]| {
            let has = |kind: PieceKind| position.pieces(color, kind).len();
            let promotions =
                PieceKind::PROMOTIONS.map(|kind| wanted[kind.index()].saturating_sub(has(kind)));
            wanted[PieceKind::Pawn.index()] + promotions.iter().sum::<u32>() <= has(PieceKind::Pawn)
        };
        Color::BOTH
            .into_iter()
            .any(|color| could_have(color, self.0[0]) && could_have(!color, self.0[1]))
    }
}

/// Checks the magic number, and the length against the padding rule and the sizes in the header.
pub fn is_whole(path: &Path, material: Material, holds_results: bool) -> io::Result<bool> {
    let mut file = BufReader::new(File::open(path)?);
    let length = file.get_ref().metadata()?.len();
    let magic = if holds_results {
        RESULT_MAGIC
    } else {
        DISTANCE_MAGIC
    };
    Ok(take(&mut file)? == magic
        && length % 64 == CHECKSUM_BYTES
        && length >= least_length(&mut file, material, holds_results)?)
}

/// The header, the blocks and their lengths: all of the file but its small indexes.
fn least_length(
    file: &mut BufReader<File>,
    Material(sides): Material,
    holds_results: bool,
) -> io::Result<u64> {
    const SINGLE_VALUE: u8 = 0x80;
    let [layout] = take(file)?;
    let has_pawns = sides.map(|side| side[PieceKind::Pawn.index()] > 0);
    let pawn_files = if has_pawns.contains(&true) { 4 } else { 1 };
    let turns = if holds_results && layout & 1 != 0 {
        2
    } else {
        1
    };
    let order_bytes = pawn_files
        * (1 + u32::from(has_pawns == [true; 2]) + sides.as_flattened().iter().sum::<u32>());
    file.seek_relative((order_bytes | 1).into())?;

    let mut body = CHECKSUM_BYTES;
    for _ in 0..pawn_files * turns {
        let [flags, block_bits] = take(file)?;
        if flags & SINGLE_VALUE != 0 {
            continue;
        }
        let [_, _, blocks @ .., longest_code, shortest_code] = take::<8>(file)?;
        file.seek_relative(2 * (i64::from(longest_code.saturating_sub(shortest_code)) + 1))?;
        let symbols = i64::from(u16::from_le_bytes(take(file)?));
        file.seek_relative(3 * symbols + symbols % 2)?;
        body += u64::from(u32::from_le_bytes(blocks)) * (2 + (1 << block_bits.min(24)));
    }
    Ok(file.stream_position()? + body)
}

fn take<const BYTES: usize>(file: &mut impl Read) -> io::Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    file.read_exact(&mut bytes).map(|()| bytes)
}
