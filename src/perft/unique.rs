//! Counts distinct positions. Whole boards are compared, so no collision of keys can spoil a count.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use arrayvec::ArrayVec;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::bulk::list_children;
use super::{PerftError, Progress};
use crate::chess::movegen::count_moves;
use crate::chess::{Bitboard, Board, Color, PieceKind};
use crate::platform::{Baseline, CodePath, Cpu, Pages, Random, dispatch, prefetch};

/// Boards fall into this many slices by their hash. A part of a count is a range of slices.
const SLICES: u64 = 1 << 16;
/// Each part walks the last plies again, so a count that needs more of either is refused.
const MOST_PARTS: u64 = 128;
const MOST_PLIES_IN_PARTS: u32 = 3;
/// How many boards a thread gathers before it takes the lock.
const BATCH: usize = 128;

/// A board without its side to move, as four bits for each square. It is never all zeroes.
type Packed = [u64; 4];

pub struct UniqueCount<'a> {
    pub path: CodePath,
    pub is_parallel: bool,
    pub megabytes: usize,
    pub progress: &'a Progress,
}

impl UniqueCount<'_> {
    /// Keeps each ply's distinct boards for as long as they fit, and counts from the last in parts.
    pub fn run(&self, root: &Board, depth: u32) -> Result<u128, PerftError> {
        // A quarter of the memory is for those boards, and the rest is for the set.
        let room = self.megabytes.saturating_mul(1 << 18) / size_of::<Board>();
        // By how much each side's last move multiplied the boards.
        let (mut boards, mut growth, mut plies) = (vec![*root], [30.0; 2], depth);
        while plies > 1 && !boards.is_empty() {
            let room = Some(room - boards.len());
            let Some(set) = self.gather(&boards, 1, 0..SLICES, room)? else {
                break;
            };
            growth[plies as usize % 2] = set.len as f64 / boards.len() as f64;
            (boards, plies) = (set.boards, plies - 1);
        }
        if plies == 0 || boards.is_empty() {
            return Ok(boards.len() as u128);
        }
        let growth: f64 = (1..=plies).map(|ply| growth[ply as usize % 2]).product();
        let parts = (boards.len() as f64 * growth / Set::capacity(self.slots()) as f64).ceil();
        if parts > MOST_PARTS as f64 || plies > MOST_PLIES_IN_PARTS {
            return Err(PerftError::TooMany(self.megabytes));
        }
        self.count_in_parts(&boards, plies, (parts as u64).max(1))
    }

    fn count_in_parts(&self, boards: &[Board], plies: u32, parts: u64) -> Result<u128, PerftError> {
        let (mut start, mut width, mut total) = (0, SLICES.div_ceil(parts), 0);
        self.progress.begin(SLICES);
        while start < SLICES {
            match self.gather(boards, plies, start..start + width, None)? {
                Some(set) => (start, total) = (start + width, total + set.len as u128),
                None if width > 1 => width /= 2,
                None => return Err(PerftError::TooMany(self.megabytes)),
            }
            self.progress.done.store(start.min(SLICES), Relaxed);
        }
        Ok(total)
    }

    fn slots(&self) -> usize {
        self.megabytes.saturating_mul(3 << 18) / size_of::<Packed>()
    }

    /// The boards in `slices` that lie `plies` after any of `boards`, unless they do not fit. They
    /// are kept whole if there is `room` for that.
    fn gather(
        &self,
        boards: &[Board],
        plies: u32,
        slices: Range<u64>,
        room: Option<usize>,
    ) -> Result<Option<Set>, PerftError> {
        let mut slots = self.slots();
        if plies == 1 {
            let children = boards.iter().map(|board| moves(board) as usize);
            let most = children.sum::<usize>().min(room.unwrap_or(usize::MAX));
            slots = slots.min(most.saturating_add(most / 2 + BATCH));
        }
        let set = Mutex::new(Set {
            slots: Pages::zeroed(slots)?,
            len: 0,
            limit: Set::capacity(slots).min(room.unwrap_or(usize::MAX)),
            keeps_boards: room.is_some(),
            boards: Vec::new(),
        });
        let walk = |boards: &[Board]| {
            let mut batch = Vec::new();
            for board in boards {
                dispatch!(self.path, |cpu| collect(
                    cpu, board, plies, &slices, &mut batch, &set
                ))?;
            }
            insert(&set, &mut batch).filter(|()| !self.progress.is_stopped())
        };
        let finished = if self.is_parallel {
            boards.par_chunks(BATCH).try_for_each(walk)
        } else {
            boards.chunks(BATCH).try_for_each(walk)
        };
        if self.progress.is_stopped() {
            return Err(PerftError::Stopped);
        }
        Ok(finished.map(|()| set.into_inner()))
    }
}

/// Puts the boards in `slices` that lie `plies` after `board` into the set. None if that is full.
fn collect(
    cpu: impl Cpu,
    board: &Board,
    plies: u32,
    slices: &Range<u64>,
    batch: &mut Vec<(Board, Packed)>,
    set: &Mutex<Set>,
) -> Option<()> {
    let mut children = ArrayVec::new();
    list_children(cpu, board, &mut children);
    for child in &children {
        let [white, black] = Color::BOTH.map(|color| child.by_color(color).0);
        if plies > 1 {
            collect(cpu, child, plies - 1, slices, batch, set)?;
        } else if slices.contains(&(Random::scramble(white ^ black.rotate_left(27)) % SLICES)) {
            batch.push((*child, pack(child)));
        }
    }
    if batch.len() >= BATCH {
        insert(set, batch)?;
    }
    Some(())
}

fn moves(board: &Board) -> u32 {
    count_moves(Baseline, board, board.side_to_move())
}

fn pack(board: &Board) -> Packed {
    // An en-passant square tells two positions apart only if the capture is legal.
    let is_usable = |_: &_| moves(board) != moves(&board.passed(!board.side_to_move()));
    let en_passant = board.en_passant().filter(is_usable);
    let (kings, castling) = (board.by_kind(PieceKind::King), board.castling_rooks());
    let planes = [
        board.diagonals() | board.knights() | castling,
        board.straights() | kings,
        board.pawns() | board.knights() | kings | castling,
        board.by_color(Color::White) | en_passant.map_or(Bitboard::EMPTY, |square| square.bit()),
    ];
    planes.map(|plane| plane.0)
}

/// A hash set with linear probing.
struct Set {
    slots: Pages<Packed>,
    len: usize,
    limit: usize,
    keeps_boards: bool,
    boards: Vec<Board>,
}

impl Set {
    fn capacity(slots: usize) -> usize {
        slots / 8 * 7
    }

    fn home(&self, packed: &Packed) -> usize {
        let mix = |hash, word: &u64| Random::scramble(hash ^ word);
        ((u128::from(packed.iter().fold(0, mix)) * self.slots.len() as u128) >> 64) as usize
    }
}

/// Empties `batch` into the set. None if that is full.
fn insert(set: &Mutex<Set>, batch: &mut Vec<(Board, Packed)>) -> Option<()> {
    let set = &mut *set.lock();
    let homes = batch.iter().map(|(_, packed)| set.home(packed));
    let homes: Vec<_> = homes.inspect(|&home| prefetch(&set.slots[home])).collect();
    for ((board, packed), mut index) in batch.drain(..).zip(homes) {
        while set.slots[index] != packed {
            if set.slots[index] != [0; 4] {
                index = if index == 0 { set.slots.len() } else { index } - 1;
            } else if set.len == set.limit {
                return None;
            } else {
                (set.slots[index], set.len) = (packed, set.len + 1);
                set.boards.extend(set.keeps_boards.then_some(board));
            }
        }
    }
    Some(())
}
