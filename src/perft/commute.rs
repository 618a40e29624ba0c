//! Commuting moves. Two moves of one side, around one of the other's, can often be played in either
//! order, and a piece can often reach a square by several routes. One such line is walked, and its
//! count stands for all. That is decided from the moves alone: no position or count is looked up.

use std::iter::zip;
use std::sync::atomic::Ordering::Relaxed;

use arrayvec::ArrayVec;
use rayon::prelude::*;

use super::Progress;
use super::bulk::{Nodes, Walker};
use crate::chess::{Bitboard, Move, MoveList, PieceKind, Position};
use crate::platform::{Cpu, enter};

/// Three plies to reorder, and the last two, which are counted together.
pub const LEAST_DEPTH: u32 = 5;
/// A set of a family's lines fits in a word. Larger families are cut up.
const LARGEST_FAMILY: usize = 64;
/// A queen has this many ways to leave her square and come back.
const MOST_ROUTES: usize = 27;

/// Only a whole count shows its progress, or shares its work among threads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Root,
    ParallelRoot,
    Subtree,
}

/// Two or three moves from the root.
struct Line {
    moves: ArrayVec<Move, 3>,
    /// For each line that this one stands for, which of the root's moves comes first.
    firsts: ArrayVec<u16, MOST_ROUTES>,
}

impl Line {
    /// The last move of the side whose turn it is.
    fn own_move(&self) -> Move {
        self.moves[self.moves.len() - 2]
    }

    /// Lines are of one family if they differ only in that move.
    fn family(&self) -> (Move, Option<Move>) {
        let last = self.moves.len() - 1;
        (self.moves[last], (last == 2).then(|| self.moves[0]))
    }
}

/// A move after one of a family's lines.
struct Sequel {
    mv: Move,
    /// The lines that have a move to the same position, by their places. `mv` follows the first.
    lines: Bitboard,
}

/// The count of one subtree, on this thread. `walker` must have no hash table.
#[inline(always)]
pub fn count<C: Cpu>(walker: &mut Walker<C, Nodes<true>>, root: &Position, depth: u32) -> u128 {
    if depth < LEAST_DEPTH || walker.progress.is_stopped() {
        return walker.count(root, depth);
    }
    let parts = divide(walker.cpu, root, depth, walker.progress, Role::Subtree);
    parts.iter().sum()
}

/// The count after each of the root's legal moves. `depth` is at least `LEAST_DEPTH`. With no hash
/// table, a count cannot grow fast enough to overflow.
pub fn divide(
    cpu: impl Cpu,
    root: &Position,
    depth: u32,
    progress: &Progress,
    role: Role,
) -> Vec<u128> {
    let (moves, mut lines) = (root.legal_moves(), Vec::new());
    for (&mv, first) in zip(&moves, 0..) {
        lines.extend(root.after(mv).legal_moves().iter().map(|&reply| Line {
            moves: ArrayVec::from_iter([mv, reply]),
            firsts: ArrayVec::from_iter([first]),
        }));
    }
    if depth > LEAST_DEPTH {
        let families = families(&lines).into_iter();
        lines = Vec::from_iter(families.flat_map(|family| lengthen(cpu, root, &family)));
    }

    let families = families(&lines);
    if role != Role::Subtree {
        progress.begin(families.len() as u64);
    }
    let count = |mut parts: Vec<u128>, family: Vec<&Line>| {
        if !progress.is_stopped() {
            add_family(cpu, root, &family, depth, progress, &mut parts);
        }
        if role != Role::Subtree {
            progress.done.fetch_add(1, Relaxed);
        }
        parts
    };
    let zeroes = || vec![0; moves.len()];
    if role != Role::ParallelRoot {
        return families.into_iter().fold(zeroes(), count);
    }
    let add = |one, other| Vec::from_iter(zip(one, other).map(|(one, other)| one + other));
    let families = families.into_par_iter().with_max_len(1);
    families.fold(zeroes, count).reduce(zeroes, add)
}

/// The sort is stable, so that of two orders the same one is chosen in every family.
fn families(lines: &[Line]) -> Vec<Vec<&Line>> {
    let mut lines = Vec::from_iter(lines);
    lines.sort_by_cached_key(|line| line.family());
    let families = lines.chunk_by(|one, other| one.family() == other.family());
    Vec::from_iter(families.flat_map(|family| family.chunks(LARGEST_FAMILY).map(Vec::from)))
}

/// The lines of three moves that come from a family of two.
fn lengthen(cpu: impl Cpu, root: &Position, family: &[&Line]) -> Vec<Line> {
    let (_, sequels) = sequels(cpu, root, family);
    Vec::from_iter(sequels.into_iter().map(|Sequel { mv, lines }| {
        let moves = &family[lines.first().index()].moves;
        let firsts = lines.into_iter().map(|line| family[line.index()].firsts[0]);
        Line {
            moves: ArrayVec::from([moves[0], moves[1], mv]),
            firsts: firsts.collect(),
        }
    }))
}

/// Adds all that follows a family's lines to the `parts` of the root's moves.
fn add_family(
    cpu: impl Cpu,
    root: &Position,
    family: &[&Line],
    depth: u32,
    progress: &Progress,
    parts: &mut [u128],
) {
    enter!(cpu, {
        let depth = depth - family[0].moves.len() as u32 - 1;
        let (ends, sequels) = sequels(cpu, root, family);
        let (mut walker, mut counts) = (Walker::new(cpu, None, progress), [0; LARGEST_FAMILY]);
        for Sequel { mv, lines } in sequels {
            let parent = &ends[lines.first().index()];
            let mut child = *parent;
            child.play(cpu, parent, mv);
            let nodes = count(&mut walker, &child, depth);
            for line in lines {
                counts[line.index()] += nodes;
            }
        }
        for (line, nodes) in zip(family, counts) {
            for &first in &line.firsts {
                parts[usize::from(first)] += nodes;
            }
        }
    })
}

/// The positions in which a family's lines end, and the moves from them. A move names its piece and
/// its victim, so the same moves in another order lead to the same position, but for en passant.
fn sequels(cpu: impl Cpu, root: &Position, family: &[&Line]) -> (Vec<Position>, Vec<Sequel>) {
    let own_moves = Vec::from_iter(family.iter().map(|line| line.own_move()));
    let mut line_with = [[0; 64]; 64];
    for (mv, line) in zip(&own_moves, 0u8..) {
        line_with[mv.from().index()][mv.to().index()] = line;
    }
    // Which sequel plays the own moves of two lines, and which takes a piece between two squares.
    let (mut by_pair, mut by_route) = ([[u16::MAX; 64]; 64], [[u16::MAX; 64]; 64]);
    let (mut ends, mut sequels) = (Vec::with_capacity(family.len()), Vec::<Sequel>::new());
    for (line, &own) in own_moves.iter().enumerate() {
        let end = (family[line].moves.iter()).fold(*root, |end, &mv| end.after(mv));
        let pawns = end.pieces(!end.side_to_move(), PieceKind::Pawn);
        let beside_pawns = pawns.shift(1) | pawns.shift(-1);
        let leaves_no_trace =
            own.is_quiet() && !own.is_castle() && own.piece().kind() != PieceKind::Pawn;
        let mut moves = MoveList::new();
        end.append_moves::<true, true>(cpu, &mut moves);
        for mv in moves {
            let other = usize::from(line_with[mv.from().index()][mv.to().index()]);
            let allows_en_passant = mv.is_double_push() & beside_pawns.contains(mv.to());
            let place = if own_moves[other] == mv && !allows_en_passant {
                &mut by_pair[line.min(other)][line.max(other)]
            } else if leaves_no_trace && mv.from() == own.to() {
                &mut by_route[own.from().index()][mv.to().index()]
            } else {
                &mut { u16::MAX }
            };
            let lines = Bitboard(1 << line);
            if let Some(sequel) = sequels.get_mut(usize::from(*place)) {
                sequel.lines |= lines;
            } else {
                *place = sequels.len() as u16;
                sequels.push(Sequel { mv, lines });
            }
        }
        ends.push(end);
    }
    (ends, sequels)
}
