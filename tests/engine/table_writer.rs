//! Solves king and queen or rook against king, and writes Syzygy tables of it, so that the
//! tablebase tests need no download. Positions are numbered by listing them, not by the prober's
//! formulas.

use std::collections::HashMap;
use std::sync::LazyLock;

use cavalcade::chess::{Color, Piece, PieceKind, Position, Setup};

/// The squares of the white king, the white piece and the black king.
type Triple = [usize; 3];

/// Every placement up to symmetry, in the format's order.
static TRIPLES: LazyLock<Vec<Triple>> = LazyLock::new(|| {
    let all = (0..1 << 18).map(|bits| [bits >> 12, bits >> 6 & 63, bits & 63]);
    let is_standard = |triple: &Triple| {
        let [a, b, c] = *triple;
        let first_off_diagonal = triple.iter().find(|&&square| square % 9 != 0);
        let is_below = first_off_diagonal.is_none_or(|square| square % 8 > square / 8);
        a != b && b != c && a != c && a % 8 < 4 && a / 8 < 4 && is_below
    };
    let mut triples: Vec<_> = all.filter(is_standard).collect();
    triples.sort_by_key(|triple| triple.iter().take_while(|&&square| square % 9 == 0).count());
    triples
});

/// A placement's position if it is legal, and the plies to mate if White wins.
type Entry = Option<(Position, Option<u32>)>;

pub struct Solution {
    kind: PieceKind,
    /// With White and with Black to move.
    pub positions: [Vec<Entry>; 2],
}

pub static QUEEN: LazyLock<Solution> = LazyLock::new(|| Solution::new(PieceKind::Queen));
pub static ROOK: LazyLock<Solution> = LazyLock::new(|| Solution::new(PieceKind::Rook));

impl Solution {
    fn new(kind: PieceKind) -> Self {
        let men = [
            Piece::new(Color::White, PieceKind::King),
            Piece::new(Color::White, kind),
            Piece::new(Color::Black, PieceKind::King),
        ];
        let mut positions = Color::BOTH.map(|side_to_move| {
            let place = |triple: &Triple| {
                let mut setup = Setup {
                    side_to_move,
                    ..Setup::empty()
                };
                for (&square, man) in triple.iter().zip(men) {
                    setup.pieces[square] = Some(man);
                }
                Some((setup.into_position().ok()?, None))
            };
            TRIPLES.iter().map(place).collect::<Vec<_>>()
        });
        let successors = positions.each_ref().map(|side| successors(side, men));
        for plies in 0..40 {
            let side = 1 - plies as usize % 2;
            for (index, next) in successors[side].iter().enumerate() {
                let Some((position, None)) = positions[side][index] else {
                    continue;
                };
                let is_won = |next: &Option<usize>| {
                    next.is_some_and(|next| matches!(positions[1 - side][next], Some((_, Some(_)))))
                };
                let is_stalemate = next.is_empty() && !position.in_check();
                if [
                    next.iter().any(is_won),
                    next.iter().all(is_won) && !is_stalemate,
                ][side]
                {
                    positions[side][index] = Some((position, Some(plies)));
                }
            }
        }
        Self { kind, positions }
    }

    pub fn wdl_file(&self) -> Vec<u8> {
        let black = self.positions[1].iter().map(|entry| match entry {
            Some((_, None)) => 2,
            _ => 0,
        });
        self.file([0x71, 0xe8, 0x23, 0x5d], &[0x80, 4, 0], black.collect())
    }

    pub fn dtz_file(&self) -> Vec<u8> {
        let white = self.positions[0].iter().map(|entry| match entry {
            Some((_, Some(plies))) => *plies as usize / 2,
            _ => 0,
        });
        self.file([0xd7, 0x66, 0x0c, 0xa5], &[0], white.collect())
    }

    /// A file whose last part holds `values`. `flags` reaches as far as that part's.
    fn file(&self, magic: [u8; 4], flags: &[u8], values: Vec<usize>) -> Vec<u8> {
        const SPAN: usize = 1024;
        let piece = 0x11 * (self.kind.index() as u8 + 1);
        let mut file = [&magic, &[0x31, 0, 0x66, piece, 0xee, 0][..], flags].concat();
        let blocks = compress(&values);
        file.extend([6, SPAN.ilog2() as u8, 0]);
        file.extend((blocks.len() as u32).to_le_bytes());
        file.extend([6, 5, 32, 0, 0, 0, 48, 0]);
        for symbol in 0..48_u32 {
            let halves = match symbol {
                0..32 => symbol | 0xfff << 12,
                _ => (symbol - 32) * 0x1001,
            };
            file.extend(&halves.to_le_bytes()[..3]);
        }
        for middle in (0..values.len())
            .step_by(SPAN)
            .map(|start| start + SPAN / 2)
        {
            let block = blocks.partition_point(|block| block.first <= middle) - 1;
            file.extend((block as u32).to_le_bytes());
            file.extend(((middle - blocks[block].first) as u16).to_le_bytes());
        }
        file.extend(
            blocks
                .iter()
                .flat_map(|block| (block.values - 1).to_le_bytes()),
        );
        file.resize(file.len().next_multiple_of(64), 0);
        file.extend(blocks.iter().flat_map(|block| block.bytes));
        file.extend(b"a dummy checksum");
        file
    }
}

/// The index of the position after each move, or None after a capture.
fn successors(side: &[Entry], men: [Piece; 3]) -> Vec<Vec<Option<usize>>> {
    static INDICES: LazyLock<HashMap<Triple, usize>> = LazyLock::new(|| {
        let image = |square: usize, symmetry: usize| {
            let square = square ^ [0, 7, 56, 63][symmetry % 4];
            [square, square % 8 * 8 + square / 8][symmetry / 4]
        };
        let images = |(index, triple): (usize, &Triple)| {
            let triple = *triple;
            (0..8).map(move |symmetry| (triple.map(|square| image(square, symmetry)), index))
        };
        TRIPLES.iter().enumerate().flat_map(images).collect()
    });
    let index = |position: Position| {
        let squares = men.map(|man| position.pieces(man.color(), man.kind()));
        squares[1]
            .any()
            .then(|| INDICES[&squares.map(|set| set.first().index())])
    };
    let after = |position: &Position| {
        let moves = position.legal_moves().into_iter();
        moves.map(|mv| index(position.after(mv))).collect()
    };
    let entries = side
        .iter()
        .map(|entry| entry.as_ref().map(|(position, _)| after(position)));
    entries.map(Option::unwrap_or_default).collect()
}

struct Block {
    first: usize,
    values: u16,
    bytes: [u8; 64],
}

/// Symbols below 32 are values, with codes of six bits. The next sixteen stand for a value twice,
/// with codes of five bits.
fn compress(values: &[usize]) -> Vec<Block> {
    let (mut blocks, mut bit, mut next) = (Vec::new(), usize::MAX / 2, 0);
    while let Some(&value) = values.get(next) {
        let is_pair = values.get(next + 1) == Some(&value);
        let (code, bits, run) = if is_pair {
            (16 + value, 5, 2)
        } else {
            (value, 6, 1)
        };
        if bit + bits > 512 {
            blocks.push(Block {
                first: next,
                values: 0,
                bytes: [0; 64],
            });
            bit = 0;
        }
        let block = blocks.last_mut().unwrap();
        for place in (0..bits).rev() {
            block.bytes[bit / 8] |= ((code >> place & 1) as u8) << (7 - bit % 8);
            bit += 1;
        }
        block.values += run;
        next += usize::from(run);
    }
    blocks
}
