//! Attacks and lines that do not depend on other pieces, in tables made at compile time.

use super::{Bitboard, Color, Square};

/// A step in files and ranks.
pub type Direction = (isize, isize);

/// In both lists, the first two lead to higher squares, and the last two are their opposites.
pub const STRAIGHT: [Direction; 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
pub const DIAGONAL: [Direction; 4] = [(1, 1), (-1, 1), (-1, -1), (1, -1)];
const EVERY_WAY: &[Direction] = [STRAIGHT, DIAGONAL].as_flattened();
const KNIGHT_JUMPS: [Direction; 8] = [
    (1, 2),
    (2, 1),
    (2, -1),
    (1, -2),
    (-1, -2),
    (-2, -1),
    (-2, 1),
    (-1, 2),
];

/// For each way of moving, the squares from which a piece might attack some set of squares.
#[derive(Clone, Copy)]
pub struct Approaches {
    pub knight: Bitboard,
    pub diagonal: Bitboard,
    pub straight: Bitboard,
}

impl Approaches {
    pub const ANYWHERE: Self = Self {
        knight: Bitboard::FULL,
        diagonal: Bitboard::FULL,
        straight: Bitboard::FULL,
    };
}

/// One static, so that one base register reaches every table.
struct Tables {
    knight: [Bitboard; 64],
    king: [Bitboard; 64],
    pawn: [[Bitboard; 64]; 2],
    straight: [Bitboard; 64],
    diagonal: [Bitboard; 64],
    approaches: [Approaches; 64],
    between: [[Bitboard; 64]; 64],
}

static TABLES: Tables = Tables {
    knight: reach_table(&KNIGHT_JUMPS, 1),
    king: reach_table(EVERY_WAY, 1),
    pawn: [
        reach_table(&[(1, 1), (-1, 1)], 1),
        reach_table(&[(1, -1), (-1, -1)], 1),
    ],
    straight: reach_table(&STRAIGHT, 7),
    diagonal: reach_table(&DIAGONAL, 7),
    approaches: approaches_table(),
    between: between_table(),
};

#[inline(always)]
pub fn knight(from: Square) -> Bitboard {
    TABLES.knight[from.index()]
}

#[inline(always)]
pub fn king(from: Square) -> Bitboard {
    TABLES.king[from.index()]
}

#[inline(always)]
pub fn pawn(color: Color, from: Square) -> Bitboard {
    TABLES.pawn[color.index()][from.index()]
}

/// Every square that one of `pawns` attacks.
#[inline(always)]
pub fn pawns(color: Color, pawns: Bitboard) -> Bitboard {
    // No pawn is on a back rank, so a rotation serves both colours.
    let beside = pawns.shift(1) | pawns.shift(-1);
    Bitboard(beside.0.rotate_left(color.forward() as u32))
}

/// Every square that one of `knights` attacks.
#[inline(always)]
pub fn knights(knights: Bitboard) -> Bitboard {
    let (left, right) = (knights.shift(-1), knights.shift(1));
    let (near, far) = ((left | right).0, (left.shift(-1) | right.shift(1)).0);
    Bitboard(near << 16 | near >> 16 | far << 8 | far >> 8)
}

/// A rook's attacks on an empty board.
#[inline(always)]
pub fn straight_rays(from: Square) -> Bitboard {
    TABLES.straight[from.index()]
}

/// A bishop's attacks on an empty board.
#[inline(always)]
pub fn diagonal_rays(from: Square) -> Bitboard {
    TABLES.diagonal[from.index()]
}

/// The approaches to the squares that a king could step to.
#[inline(always)]
pub fn approaches(king: Square) -> &'static Approaches {
    &TABLES.approaches[king.index()]
}

/// The squares strictly between two on one line, and none if they share no line.
#[inline(always)]
pub fn between(from: Square, to: Square) -> Bitboard {
    TABLES.between[from.index()][to.index()]
}

/// The squares up to `steps` steps from `from`.
pub const fn ray(from: usize, direction: Direction, steps: isize) -> u64 {
    let (mut squares, mut step) = (0, 1);
    while step <= steps {
        let file = from as isize % 8 + direction.0 * step;
        let rank = from as isize / 8 + direction.1 * step;
        if 0 <= file && file < 8 && 0 <= rank && rank < 8 {
            squares |= 1 << (rank * 8 + file);
        }
        step += 1;
    }
    squares
}

const fn reach_table(directions: &[Direction], steps: isize) -> [Bitboard; 64] {
    let mut table = [Bitboard::EMPTY; 64];
    let mut index = 0;
    while index < 64 * directions.len() {
        table[index % 64].0 |= ray(index % 64, directions[index / 64], steps);
        index += 1;
    }
    table
}

const fn approaches_table() -> [Approaches; 64] {
    let (knight, diagonal, straight) = (
        reach_table(&KNIGHT_JUMPS, 1),
        reach_table(&DIAGONAL, 7),
        reach_table(&STRAIGHT, 7),
    );
    let mut table = [Approaches {
        knight: Bitboard::EMPTY,
        diagonal: Bitboard::EMPTY,
        straight: Bitboard::EMPTY,
    }; 64];
    let mut index = 0;
    while index < 64 * EVERY_WAY.len() {
        let step = Bitboard(ray(index % 64, EVERY_WAY[index / 64], 1));
        if step.any() {
            table[index % 64].knight.0 |= knight[step.first().index()].0;
            table[index % 64].diagonal.0 |= diagonal[step.first().index()].0;
            table[index % 64].straight.0 |= straight[step.first().index()].0;
        }
        index += 1;
    }
    table
}

const fn between_table() -> [[Bitboard; 64]; 64] {
    let mut table = [[Bitboard::EMPTY; 64]; 64];
    let mut index = 0;
    while index < 64 * EVERY_WAY.len() {
        let (from, direction) = (index % 64, EVERY_WAY[index / 64]);
        let (mut passed, mut steps) = (0, 1);
        while ray(from, direction, steps) != passed {
            let reached = ray(from, direction, steps);
            table[from][(reached ^ passed).trailing_zeros() as usize] = Bitboard(passed);
            passed = reached;
            steps += 1;
        }
        index += 1;
    }
    table
}
