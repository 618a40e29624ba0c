//! Perft on bare boards, where the last ply is counted rather than played.

use std::marker::PhantomData;

use arrayvec::ArrayVec;

use super::lanes::{Batch, Queue, ReplySink};
use super::table::{Key, Table};
use super::total::Total;
use super::{Progress, reuse};
use crate::chess::movegen::{Successors, count_moves, generate};
use crate::chess::{Board, CheckInfo, Color, MAX_MOVES};
use crate::platform::{Cpu, Lanes, enter};

/// A way to count the last plies, with White to move or with Black.
pub trait LastPlies {
    type Total: Total;

    fn one_ply<const WHITE: bool>(cpu: impl Cpu, board: &Board) -> Self::Total;
    fn two_plies<const WHITE: bool>(cpu: impl Cpu, queue: &mut Queue, board: &Board)
    -> Self::Total;
}

/// Walks the tree down to the last plies, which `L` counts.
pub struct Walker<'a, C, L> {
    pub cpu: C,
    table: Option<&'a Table>,
    pub progress: &'a Progress,
    queue: Queue,
    last_plies: PhantomData<L>,
}

impl<'a, C: Cpu, L: LastPlies> Walker<'a, C, L> {
    pub fn new(cpu: C, table: Option<&'a Table>, progress: &'a Progress) -> Self {
        Self {
            cpu,
            table,
            progress,
            queue: Queue::EMPTY,
            last_plies: PhantomData,
        }
    }

    #[inline(always)]
    pub fn count(&mut self, board: &Board, depth: u32) -> L::Total {
        match (depth, board.side_to_move()) {
            (0, _) => L::Total::of_root(),
            (4.., _) if self.progress.is_stopped() => L::Total::default(),
            (1, Color::White) => L::one_ply::<true>(self.cpu, board),
            (1, Color::Black) => L::one_ply::<false>(self.cpu, board),
            (2, Color::White) => L::two_plies::<true>(self.cpu, &mut self.queue, board),
            (2, Color::Black) => L::two_plies::<false>(self.cpu, &mut self.queue, board),
            _ => enter!(self.cpu, self.many_plies(board, depth)),
        }
    }

    #[inline(always)]
    fn many_plies(&mut self, board: &Board, depth: u32) -> L::Total {
        let mut children = ArrayVec::new();
        list_children(self.cpu, board, &mut children);

        let mut total = L::Total::default();
        let Some(table) = self.table else {
            for child in &children {
                total = total.plus(self.count(child, depth - 1));
            }
            return total;
        };
        let mut keys = ArrayVec::<Key, MAX_MOVES>::new();
        for child in &children {
            keys.push(Key::new(child, depth - 1));
        }
        // Asked for back to back, the entries' misses overlap. In a large table each needs a page walk too.
        for &key in &keys {
            table.prefetch(key);
        }
        for (child, &key) in children.iter().zip(&keys) {
            total = total.plus(table.get_or(
                key,
                self.progress,
                #[inline(always)]
                || self.count(child, depth - 1),
            ));
            if total.overflows() {
                break;
            }
        }
        total
    }
}

/// Counts nodes alone, with or without reply reuse.
pub struct Nodes<const REUSE: bool>;

impl<const REUSE: bool> LastPlies for Nodes<REUSE> {
    type Total = u128;

    #[inline(always)]
    fn one_ply<const WHITE: bool>(cpu: impl Cpu, board: &Board) -> u128 {
        one_ply::<WHITE>(cpu, board).into()
    }

    #[inline(always)]
    fn two_plies<const WHITE: bool>(cpu: impl Cpu, queue: &mut Queue, board: &Board) -> u128 {
        Self::replies_to_all::<_, WHITE>(cpu, queue, board).into()
    }
}

impl<const REUSE: bool> Nodes<REUSE> {
    #[inline(always)]
    fn replies_to_all<C: Cpu, const WHITE: bool>(cpu: C, queue: &mut Queue, board: &Board) -> u32 {
        enter!(cpu, {
            let (us, mut singly) = (Color::white_if(WHITE), 0);
            let mut successors = Successors::new(
                board,
                us,
                #[inline(always)]
                |child: &Board| singly += replies::<WHITE>(cpu, child),
            );
            if C::Lanes::COUNT == 1 {
                let idle_moves = Self::generate(cpu, board, us, &mut successors);
                let after_pass = if REUSE {
                    replies::<WHITE>(cpu, &board.passed(us))
                } else {
                    0
                };
                return singly + idle_moves * after_pass;
            }
            let mut batch = Batch::new(cpu, queue, board, us, REUSE, &mut successors);
            let idle_moves = Self::generate(cpu, board, us, &mut batch);
            let (in_lanes, after_pass) = batch.count::<WHITE>(board);
            singly + in_lanes + idle_moves * after_pass
        })
    }

    /// Hands `sink` the moves whose replies must be counted, and returns how many others there are.
    #[inline(always)]
    fn generate(cpu: impl Cpu, board: &Board, us: Color, sink: &mut impl ReplySink) -> u32 {
        let check_info = CheckInfo::of(board, us);
        if !REUSE {
            generate(cpu, board, us, &check_info, sink);
            return 0;
        }
        let mut filter = reuse::Filter::new(cpu, board, us, sink);
        generate(cpu, board, us, &check_info, &mut filter);
        filter.idle_moves()
    }
}

/// Adds the board after each legal move to `children`.
#[inline(always)]
pub fn list_children(cpu: impl Cpu, board: &Board, children: &mut ArrayVec<Board, MAX_MOVES>) {
    enter!(cpu, {
        let us = board.side_to_move();
        let mut collector = Successors::new(board, us, |child: &Board| children.push(*child));
        generate(cpu, board, us, &CheckInfo::of(board, us), &mut collector);
    })
}

/// The number of replies to a move by White, or by Black.
#[inline(always)]
fn replies<const WHITE: bool>(cpu: impl Cpu, board: &Board) -> u32 {
    if WHITE {
        one_ply::<false>(cpu, board)
    } else {
        one_ply::<true>(cpu, board)
    }
}

#[inline(always)]
fn one_ply<const WHITE: bool>(cpu: impl Cpu, board: &Board) -> u32 {
    enter!(cpu, count_moves(cpu, board, Color::white_if(WHITE)),)
}
