//! Labelled positions, kept as runs: a short line of play, and some single moves that branch off it.
//! `docs/network.md` describes the file.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use cavalcade::chess::{Bitboard, Color, Move, Piece, PieceKind, Position, ShortMove, Square};
use cavalcade::eval::network::checksum;
use cavalcade::eval::network::features::View;
use cavalcade::eval::network::format::KingBuckets;
use cavalcade::platform::read_up_to;

use crate::Fallible;
use crate::games::open_to_extend;

const MAGIC: &[u8; 8] = b"CAVLABEL";
const VERSION: u32 = 1;
const HEADER_BYTES: u64 = 12;
const MOST_STEPS: usize = 33;
/// A block is made, checked and held out as a whole. No game lies in two.
pub const BLOCK_RUNS: usize = 256;
const BLOCK_BYTES: u64 = (size_of::<Block>() + 8) as u64;
pub const LARGEST_LABEL: f32 = 4000.0;
/// The score of a position that is only passed through.
const UNLABELLED: i16 = i16::MIN;
const PLAYED: u16 = 1 << 12;

type Block = [Run; BLOCK_RUNS];

/// A move from the last position of the line, and the score of where it leads.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Step {
    squares: [u8; 2],
    score: [u8; 2],
}

/// All bytes, so that it is the same in memory as in a file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Run {
    occupied: [u8; 8],
    /// Four bits for the piece on each occupied square in turn.
    pieces: [u8; 16],
    side_to_move: u8,
    length: u8,
    score: [u8; 2],
    steps: [Step; MOST_STEPS],
}

#[inline(always)]
fn label(score: [u8; 2]) -> Option<i16> {
    Some(i16::from_le_bytes(score)).filter(|&score| score != UNLABELLED)
}

impl Step {
    /// A step only moves one piece, takes what it lands on, and makes a pawn a queen at the end.
    pub fn can_be(mv: Move) -> bool {
        !mv.is_castle() && !mv.is_en_passant() && !mv.is_underpromotion()
    }

    /// The move, from the last position of the line.
    #[inline(always)]
    pub fn move_from(self, position: &Position) -> Move {
        let squares = u16::from_le_bytes(self.squares) % PLAYED;
        let (from, to) = (
            Square::from_index(squares.into()),
            Square::from_index(usize::from(squares) / 64),
        );
        let promotes = position.pawns().contains(from) && matches!(to.rank(), 0 | 7);
        let queen = Piece::new(position.side_to_move(), PieceKind::Queen).index() as u16;
        position.unpack(ShortMove(squares + u16::from(promotes) * PLAYED * queen))
    }

    /// Whether the line goes on from here. Otherwise this is a branch.
    #[inline(always)]
    pub fn is_played(self) -> bool {
        u16::from_le_bytes(self.squares) & PLAYED != 0
    }

    /// For the side that is then to move.
    #[inline(always)]
    pub fn score(self) -> Option<i16> {
        label(self.score)
    }
}

impl Run {
    /// `position` must have at most 32 pieces.
    pub fn new(position: &Position, score: Option<i16>) -> Self {
        let mut run = Self {
            occupied: position.occupied().0.to_le_bytes(),
            side_to_move: position.side_to_move().index() as u8,
            score: score.unwrap_or(UNLABELLED).to_le_bytes(),
            ..Self::zeroed()
        };
        for (index, (piece, _)) in position.placed_pieces().enumerate() {
            run.pieces[index / 2] |= (piece.index() as u8) << (index % 2 * 4);
        }
        run
    }

    pub fn room(&self) -> usize {
        MOST_STEPS - self.steps().len()
    }

    pub fn push(&mut self, mv: Move, is_played: bool, score: Option<i16>) {
        let squares = ShortMove::new(mv.from(), mv.to()).0;
        self.steps[usize::from(self.length)] = Step {
            squares: (squares | (u16::from(is_played) * PLAYED)).to_le_bytes(),
            score: score.unwrap_or(UNLABELLED).to_le_bytes(),
        };
        self.length += 1;
    }

    fn placed_pieces(&self) -> impl Iterator<Item = (Piece, Square)> {
        let squares = Bitboard(u64::from_le_bytes(self.occupied)).into_iter();
        squares.enumerate().map(|(nth, square)| {
            let index = usize::from(self.pieces[nth / 2 % 16] >> (nth % 2 * 4) & 15);
            (
                Piece::new(Color::BOTH[index % 2], PieceKind::ALL[index / 2 % 6]),
                square,
            )
        })
    }

    /// Where the run starts.
    pub fn position(&self) -> Position {
        let (mut pieces, side) = ([None; 64], Color::BOTH[usize::from(self.side_to_move % 2)]);
        for (piece, square) in self.placed_pieces() {
            pieces[square.index()] = Some(piece);
        }
        Position::assemble(&pieces, side, Bitboard::EMPTY, None)
    }

    #[inline(always)]
    pub fn score(&self) -> Option<i16> {
        label(self.score)
    }

    #[inline(always)]
    pub fn steps(&self) -> &[Step] {
        &self.steps[..usize::from(self.length).min(MOST_STEPS)]
    }

    /// A key that sorts together the runs whose kings have the same views, and then by their men.
    pub fn likeness(&self, buckets: &KingBuckets) -> impl Ord + use<> {
        let mut found = [0; 2];
        for (piece, square) in self.placed_pieces() {
            if piece.kind() == PieceKind::King {
                found[piece.color().index()] = View::new(buckets, piece.color(), square).index();
            }
        }
        let [white, black] = found.map(|view| view / 4);
        let men = u64::from_le_bytes(self.occupied).count_ones();
        (white.min(black), white.max(black), found, men)
    }

    /// How many of its positions have a score.
    pub fn labels(&self) -> u64 {
        let steps = self.steps().iter().map(|step| step.score());
        steps.chain([self.score()]).flatten().count() as u64
    }
}

/// A file of blocks. Whatever follows the last whole one is what a stop left, and is ignored.
pub struct RunFile {
    file: File,
    pub blocks: usize,
}

impl RunFile {
    pub fn open(path: &Path) -> Fallible<Self> {
        Self::checked(File::open(path)?)
    }

    /// Opens or creates a file, to read its blocks and then add more.
    pub fn resume(path: &Path) -> Fallible<Self> {
        let mut file = open_to_extend(path)?;
        if file.metadata()?.len() == 0 {
            file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
            file.rewind()?;
        }
        Self::checked(file)
    }

    fn checked(file: File) -> Fallible<Self> {
        let header = read_up_to(&file, HEADER_BYTES as usize)?;
        let version = header.strip_prefix(MAGIC).and_then(|it| it.try_into().ok());
        match version.map(u32::from_le_bytes) {
            None => Err("not a file of labelled positions: it lacks the magic number".into()),
            Some(VERSION) => Ok(Self {
                blocks: (file.metadata()?.len().saturating_sub(HEADER_BYTES) / BLOCK_BYTES) as _,
                file,
            }),
            Some(other) => {
                Err(format!("format version {other}, but this program reads {VERSION}").into())
            }
        }
    }

    /// Reads the next block.
    pub fn read(&mut self) -> Fallible<Block> {
        let mut block = Block::zeroed();
        let (bytes, mut sum) = (bytemuck::bytes_of_mut(&mut block), [0; 8]);
        self.file.read_exact(bytes)?;
        self.file.read_exact(&mut sum)?;
        if sum != checksum(bytes).to_le_bytes() {
            return Err("damaged: a checksum does not match".into());
        }
        Ok(block)
    }

    /// Adds a block. Every block must have been read.
    pub fn append(&mut self, block: &[Run]) -> std::io::Result<()> {
        let bytes = bytemuck::must_cast_slice(block);
        self.blocks += 1;
        self.file
            .write_all(&[bytes, &checksum(bytes).to_le_bytes()].concat())
    }
}
