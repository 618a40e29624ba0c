//! Numbering the positions of one ending.
//!
//! The men are taken in the order that the table's header gives, in groups. The board is turned so
//! that the leading group lies in a standard region. Each group's placement gets a number, and
//! those are the digits of the index.

use arrayvec::ArrayVec;

use super::material::{MOST_MEN, Material};
use crate::chess::{Piece, PieceKind};

pub type Men<T> = ArrayVec<T, MOST_MEN>;

/// Placements of two kings that do not touch, up to symmetry.
const KING_PAIRS: u64 = 462;
/// Placements of three men up to symmetry, by how many of them, from the first on, stand on the
/// long diagonal.
const TRIPLES: [u64; 4] = [6 * 63 * 62, 4 * 28 * 62, 4 * 7 * 28, 4 * 7 * 6];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Placement {
    Kings,
    /// Three men of which each is the only one of its kind.
    Triple,
    /// One side's pawns. The one nearest the edge is on this file, from a to d.
    LeadingPawns {
        file: usize,
    },
    /// The other side's pawns.
    Pawns,
    /// Like pieces, on any of the squares left.
    Pieces,
}

struct Group {
    placement: Placement,
    men: usize,
    /// What one step of this group's number adds to the index.
    weight: u64,
}

pub struct Layout {
    pub pieces: Men<Piece>,
    groups: Men<Group>,
    /// How many indices there are.
    pub size: u64,
}

impl Layout {
    /// `digits` says which digit of the index belongs to the leading group, and which to the other
    /// side's pawns. None if the header that gave these makes no sense.
    pub fn new(pieces: Men<Piece>, digits: &[usize], file: usize) -> Option<Self> {
        let mut groups = group(&pieces, file)?;
        let has_second_pawns = groups.iter().any(|it| it.placement == Placement::Pawns);
        let named = 1 + usize::from(has_second_pawns);
        let (mut unnamed, mut size) = (named..groups.len(), 1);
        for digit in 0..groups.len() {
            let owner = digits.get(..named)?.iter().position(|&it| it == digit);
            let owner = owner.or_else(|| unnamed.next())?;
            let earlier = groups[..owner].iter().map(|group| group.men).sum();
            groups[owner].weight = size;
            size *= groups[owner].placements(earlier);
        }
        Some(Self {
            pieces,
            groups,
            size,
        })
    }

    /// `squares` are those of `pieces`, in the same order.
    pub fn index(&self, squares: &mut [usize]) -> u64 {
        self.groups[0].turn_board(squares);
        let (mut index, mut start) = (0, 0);
        for group in &self.groups {
            let (earlier, rest) = squares.split_at_mut(start);
            index += group.weight * group.number(&mut rest[..group.men], earlier);
            start += group.men;
        }
        index
    }
}

fn group(pieces: &[Piece], file: usize) -> Option<Men<Group>> {
    let material = Material::of(pieces.iter().copied());
    let runs: Men<_> = pieces.chunk_by(Piece::eq).collect();
    let is_whole =
        |run: &&[Piece]| material.of_kind(run[0].kind())[run[0].color().index()] == run.len();
    let pawn_runs = runs.iter().filter(|run| run[0].kind() == PieceKind::Pawn);
    let pawn_runs = pawn_runs.count();
    let single_men = runs.iter().filter(|run| run.len() == 1).count();
    let (leader, leading_runs) = match (pawn_runs, single_men) {
        (1.., _) => (Placement::LeadingPawns { file }, 1),
        (0, 3..) => (Placement::Triple, 3),
        (0, _) => (Placement::Kings, 2),
    };
    let (leading, others) = runs.split_at_checked(leading_runs)?;
    let is_in_order = match leader {
        Placement::LeadingPawns { .. } => runs[..pawn_runs]
            .iter()
            .all(|run| run[0].kind() == PieceKind::Pawn),
        _ => leading.iter().all(|run| run.len() == 1),
    };
    let placement_of = |run: &[Piece]| match run[0].kind() {
        PieceKind::Pawn => Placement::Pawns,
        _ => Placement::Pieces,
    };
    let groups = [(leader, leading.iter().map(|run| run.len()).sum())]
        .into_iter()
        .chain(others.iter().map(|run| (placement_of(run), run.len())))
        .map(|(placement, men)| Group {
            placement,
            men,
            weight: 0,
        });
    (is_in_order && runs.iter().all(is_whole)).then(|| groups.collect())
}

impl Group {
    /// How many numbers the group has, once `earlier` men are placed.
    fn placements(&self, earlier: usize) -> u64 {
        match self.placement {
            Placement::Kings => KING_PAIRS,
            Placement::Triple => TRIPLES.iter().sum(),
            Placement::LeadingPawns { file } => pawn_sets_below(file, 7, self.men),
            Placement::Pawns => CHOOSE[48 - earlier][self.men],
            Placement::Pieces => CHOOSE[64 - earlier][self.men],
        }
    }

    /// Brings this group's first man to the queenside. Without pawns he goes to the lower half too,
    /// and the group's first man off the long diagonal goes below it.
    fn turn_board(&self, squares: &mut [usize]) {
        let has_pawns = matches!(self.placement, Placement::LeadingPawns { .. });
        if has_pawns {
            squares[..self.men].sort_unstable_by_key(|&square| 47 - pawn_priority(square));
        }
        let across = if squares[0] % 8 > 3 { 7 } else { 0 };
        let down = if squares[0] > 31 && !has_pawns { 56 } else { 0 };
        squares.iter_mut().for_each(|it| *it ^= across | down);
        let off_diagonal = squares[..self.men].iter().find(|&&it| !is_on_diagonal(it));
        if !has_pawns && off_diagonal.is_some_and(|square| square / 8 > square % 8) {
            squares
                .iter_mut()
                .for_each(|it| *it = *it % 8 * 8 + *it / 8);
        }
    }

    fn number(&self, squares: &mut [usize], earlier: &[usize]) -> u64 {
        let among_free = |square: usize| square - earlier.iter().filter(|&&it| it < square).count();
        match self.placement {
            Placement::Kings => KING_PAIR[in_triangle(squares[0])][squares[1]].into(),
            Placement::Triple => triple_number(squares[0], squares[1], squares[2]),
            Placement::LeadingPawns { file } => {
                pawn_sets_below(file, squares[0] / 8, self.men)
                    + set_number(&mut squares[1..], pawn_priority)
            }
            Placement::Pawns => set_number(squares, |square| among_free(square) - 8),
            Placement::Pieces => set_number(squares, among_free),
        }
    }
}

/// The place of a set among all sets of its size, in the combinatorial number system.
fn set_number(squares: &mut [usize], label: impl Fn(usize) -> usize) -> u64 {
    squares.sort_unstable_by_key(|&square| label(square));
    let terms = squares.iter().enumerate();
    terms.map(|(i, &square)| CHOOSE[label(square)][i + 1]).sum()
}

pub fn files_from_edge(square: usize) -> usize {
    (square % 8).min(7 - square % 8)
}

/// From 47 down to 0: outer files first, then lower ranks, then the queenside.
fn pawn_priority(square: usize) -> usize {
    47 - 12 * files_from_edge(square) - 2 * (square / 8 - 1) - square % 8 / 4
}

/// How many sets of so many pawns have their leader on `file`, below `rank`.
fn pawn_sets_below(file: usize, rank: usize, pawns: usize) -> u64 {
    (1..rank)
        .map(|rank| CHOOSE[pawn_priority(8 * rank + file)][pawns - 1])
        .sum()
}

const fn is_on_diagonal(square: usize) -> bool {
    square.is_multiple_of(9)
}

/// Counts, rank by rank, the squares below the diagonal of a board so wide.
const fn below_diagonal(square: usize, width: usize) -> usize {
    let (file, rank) = (square % 8, square / 8);
    rank * (2 * width - rank - 1) / 2 + file - rank - 1
}

/// Counts the squares of the triangle a1-d1-d4, with the diagonal's last.
const fn in_triangle(square: usize) -> usize {
    if is_on_diagonal(square) {
        6 + square / 8
    } else {
        below_diagonal(square, 4)
    }
}

fn triple_number(first: usize, second: usize, third: usize) -> u64 {
    let before_second = usize::from(first < second);
    let before_third = usize::from(first < third) + usize::from(second < third);
    let on_diagonal = [first, second, third]
        .into_iter()
        .take_while(|&square| is_on_diagonal(square))
        .count();
    let diagonal_pair = || first / 8 * 7 + second / 8 - before_second;
    let number = match on_diagonal {
        0 => (in_triangle(first) * 63 + second - before_second) * 62 + third - before_third,
        1 => (first / 8 * 28 + below_diagonal(second, 8)) * 62 + third - before_third,
        2 => diagonal_pair() * 28 + below_diagonal(third, 8),
        _ => diagonal_pair() * 6 + third / 8 - before_third,
    };
    TRIPLES[..on_diagonal].iter().sum::<u64>() + number as u64
}

/// `CHOOSE[n][k]` is the number of ways to pick `k` of `n`.
static CHOOSE: [[u64; MOST_MEN + 1]; 65] = {
    let mut table = [[0; MOST_MEN + 1]; 65];
    let mut cell = 0;
    while cell < 65 * (MOST_MEN + 1) {
        let (n, k) = (cell / (MOST_MEN + 1), cell % (MOST_MEN + 1));
        table[n][k] = match (n, k) {
            (_, 0) => 1,
            (0, _) => 0,
            _ => table[n - 1][k - 1] + table[n - 1][k],
        };
        cell += 1;
    }
    table
};

/// By the first king's place in the triangle and the second's square. The pairs with both on the
/// diagonal come last.
static KING_PAIR: [[u16; 64]; 10] = {
    const TRIANGLE: [usize; 10] = [1, 2, 3, 10, 11, 19, 0, 9, 18, 27];
    let (mut table, mut next, mut step) = ([[0; 64]; 10], 0, 0);
    while step < 2 * 640 {
        let (is_second_pass, place, second) = (step >= 640, step / 64 % 10, step % 64);
        let first = TRIANGLE[place];
        let touch = (first % 8).abs_diff(second % 8) < 2 && (first / 8).abs_diff(second / 8) < 2;
        let is_mirror_image = is_on_diagonal(first) && second / 8 > second % 8;
        let is_late = is_on_diagonal(first) && is_on_diagonal(second);
        if !touch && !is_mirror_image && is_late == is_second_pass {
            table[place][second] = next;
            next += 1;
        }
        step += 1;
    }
    assert!(next as u64 == KING_PAIRS);
    table
};
