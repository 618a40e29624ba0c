//! Attacks on several boards at once. A table cannot be read by lane, so they are computed.

use crate::chess::attacks::{DIAGONAL, Direction, STRAIGHT, ray};
use crate::chess::{Bitboard, Square};
use crate::platform::Lanes;

/// The straight directions, then the diagonal ones.
const DIRECTIONS: &[Direction] = [STRAIGHT, DIAGONAL].as_flattened();

/// The lines through one square, without the square itself.
#[derive(Clone, Copy)]
pub struct Lines {
    pub bit: u64,
    swapped_bit: u64,
    /// The rank, the file, and the two diagonals: one for each pair of directions.
    pub masks: [u64; 4],
    /// By direction, the squares from which a slider could reach this one.
    pub sources: [u64; 8],
    /// By direction, those from which it could reach this one or one beside it.
    pub approaches: [u64; 8],
    /// The squares from which a step could bring a king or a pawn to attack one beside this.
    pub vicinity: u64,
    /// The attacks along the rank, by what stands on files a to d, and on e to h.
    rank_attacks: [[u8; 16]; 2],
}

static LINES: [Lines; 64] = {
    let (mut table, mut square) = ([Lines::new(0); 64], 0);
    while square < 64 {
        table[square] = Lines::new(square);
        square += 1;
    }
    table
};

/// Which of a square's lines a direction lies on.
const fn line_of(direction: usize) -> usize {
    direction / 4 * 2 + direction % 2
}

impl Lines {
    #[inline(always)]
    pub fn through(square: Square) -> &'static Self {
        &LINES[square.index()]
    }

    const fn new(square: usize) -> Self {
        let (mut masks, mut sources, mut approaches, mut index) = ([0; 4], [0; 8], [0; 8], 0);
        while index < 8 * 8 {
            let (direction, step) = (index / 8, Bitboard(ray(square, DIRECTIONS[index % 8], 1)));
            let backwards = DIRECTIONS[direction ^ 2];
            sources[direction] = ray(square, backwards, 7);
            masks[line_of(direction)] |= sources[direction];
            if step.any() {
                approaches[direction] |=
                    sources[direction] | ray(step.first().index(), backwards, 7);
            }
            index += 1;
        }
        let (mut rank_attacks, mut index) = ([[0; 16]; 2], 0);
        while index < 32 {
            let blockers = (index % 16) << (index / 16 * 4);
            rank_attacks[index / 16][index % 16] = attacks_on_rank(square % 8, blockers as u8);
            index += 1;
        }
        let (mut vicinity, mut other) = (0, 0usize);
        while other < 64 {
            if (other % 8).abs_diff(square % 8) <= 3 && (other / 8).abs_diff(square / 8) <= 3 {
                vicinity |= 1 << other;
            }
            other += 1;
        }
        Self {
            bit: 1 << square,
            swapped_bit: 1 << (square ^ 56),
            masks,
            sources,
            approaches,
            vicinity,
            rank_attacks,
        }
    }

    /// What a slider here attacks along one of its lines, which should be a constant.
    #[inline(always)]
    pub fn attacks<V: Lanes>(&self, line: usize, occupied: V) -> V {
        let mask = occupied.splat(self.masks[line]);
        if line == 0 {
            let [low, high] = occupied.nibbles();
            return low.look_up(&self.rank_attacks[0]) & high.look_up(&self.rank_attacks[1]) & mask;
        }
        // Hyperbola quintessence: a subtraction borrows as far as the first blocker above.
        let blockers = occupied & mask;
        let up = blockers.minus(mask.splat(self.bit));
        let down = blockers.swap_bytes().minus(mask.splat(self.swapped_bit));
        (up ^ down.swap_bytes()) & mask
    }

    /// Those of a direction's `sources` that nothing hides. It should be a constant.
    #[inline(always)]
    pub fn sight<V: Lanes>(&self, direction: usize, occupied: V) -> V {
        let sources = occupied.splat(self.sources[direction]);
        sources
            & match DIRECTIONS[direction] {
                (_, -1) | (-1, 0) => up_to_first(occupied & sources),
                (_, 1) => up_to_first((occupied & sources).swap_bytes()).swap_bytes(),
                _ => self.attacks(0, occupied),
            }
    }
}

/// Every bit up to and including the lowest of `squares`.
#[inline(always)]
fn up_to_first<V: Lanes>(squares: V) -> V {
    squares ^ squares.minus(squares.splat(1))
}

const fn attacks_on_rank(file: usize, blockers: u8) -> u8 {
    let (mut attacks, mut target) = (0, 0);
    while target < 8 {
        let (one, other) = (1u8 << file, 1u8 << target);
        if blockers & one.abs_diff(other) & !(one | other) == 0 {
            attacks |= other;
        }
        target += 1;
    }
    attacks
}

/// The squares that a step of `files` sideways can land on.
const fn landings(files: isize) -> u64 {
    let rank = if files >= 0 {
        0xffu8 << files
    } else {
        0xff >> -files
    };
    Bitboard::file(0).0 * rank as u64
}

/// Moves every square by some files and ranks, dropping those that leave the board.
#[inline(always)]
pub fn step<V: Lanes>(squares: V, (files, ranks): Direction) -> V {
    squares.shift((files + 8 * ranks) as i32) & squares.splat(landings(files))
}

/// What `sliders` attack in one direction, which should be a constant: a Kogge-Stone fill.
#[inline(always)]
pub fn fill<V: Lanes>(mut sliders: V, empty: V, direction: usize) -> V {
    let (files, ranks) = DIRECTIONS[direction];
    if (files, ranks) == (1, 0) {
        // Eastward, an addition carries as far as the first blocker.
        let open = empty & empty.splat(landings(-1));
        return open.plus(step(sliders, (1, 0))) ^ open;
    }
    let (bits, mut open) = (
        (files + 8 * ranks) as i32,
        empty & empty.splat(landings(files)),
    );
    sliders = sliders | open & sliders.shift(bits);
    open = open & open.shift(bits);
    sliders = sliders | open & sliders.shift(2 * bits);
    open = open & open.shift(2 * bits);
    step(sliders | open & sliders.shift(4 * bits), (files, ranks))
}

#[inline(always)]
pub fn of_knights<V: Lanes>(knights: V) -> V {
    let (near, far) = (beside(knights, 1), beside(knights, 2));
    near.shift(16) | near.shift(-16) | far.shift(8) | far.shift(-8)
}

/// What a king and some pawns that advance by `forward` attack together, with the king's square.
#[inline(always)]
pub fn of_king_and_pawns<V: Lanes>(king: V, pawns: V, forward: i8) -> V {
    let row = king | beside(king, 1);
    row | (row | beside(pawns, 1)).shift(forward.into()) | row.shift((-forward).into())
}

#[inline(always)]
fn beside<V: Lanes>(squares: V, files: isize) -> V {
    step(squares, (files, 0)) | step(squares, (-files, 0))
}
