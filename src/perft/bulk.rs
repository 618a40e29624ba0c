//! Perft on bare boards, where the last ply is counted rather than played.

use arrayvec::ArrayVec;

use super::lanes::{Batch, Queue};
use super::table::{Key, Table};
use super::{Progress, reuse};
use crate::chess::movegen::{MoveSink, Successors, count_moves, generate};
use crate::chess::{Board, CheckInfo, Color, MAX_MOVES};
use crate::platform::{Cpu, Lanes, enter};

pub struct Walker<'a, C, const REUSE: bool> {
    cpu: C,
    table: Option<&'a Table>,
    progress: &'a Progress,
    queue: Queue,
}

impl<'a, C: Cpu, const REUSE: bool> Walker<'a, C, REUSE> {
    pub fn new(cpu: C, table: Option<&'a Table>, progress: &'a Progress) -> Self {
        Self {
            cpu,
            table,
            progress,
            queue: Queue::EMPTY,
        }
    }

    #[inline(always)]
    pub fn count(&mut self, board: &Board, depth: u32) -> u128 {
        match (depth, board.side_to_move()) {
            (0, _) => 1,
            (4.., _) if self.progress.is_stopped() => 0,
            (1, Color::White) => one_ply::<true>(self.cpu, board).into(),
            (1, Color::Black) => one_ply::<false>(self.cpu, board).into(),
            (2, Color::White) => self.two_plies::<true>(board).into(),
            (2, Color::Black) => self.two_plies::<false>(board).into(),
            _ => enter!(self.cpu, self.many_plies(board, depth)),
        }
    }

    #[inline(always)]
    fn two_plies<const WHITE: bool>(&mut self, board: &Board) -> u32 {
        enter!(self.cpu, {
            let (cpu, us, mut singly) = (self.cpu, Color::white_if(WHITE), 0);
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
            let mut batch = Batch::new(cpu, &mut self.queue, board, us, REUSE, &mut successors);
            let idle_moves = Self::generate(cpu, board, us, &mut batch);
            let (in_lanes, after_pass) = batch.count::<WHITE>(board);
            singly + in_lanes + idle_moves * after_pass
        })
    }

    /// Hands `sink` the moves whose replies must be counted, and returns how many others there are.
    #[inline(always)]
    fn generate(cpu: C, board: &Board, us: Color, sink: &mut impl MoveSink) -> u32 {
        let check_info = CheckInfo::of(board, us);
        if !REUSE {
            generate(cpu, board, us, &check_info, sink);
            return 0;
        }
        let mut filter = reuse::Filter::new(cpu, board, us, sink);
        generate(cpu, board, us, &check_info, &mut filter);
        filter.idle_moves()
    }

    #[inline(always)]
    fn many_plies(&mut self, board: &Board, depth: u32) -> u128 {
        let (us, mut children) = (board.side_to_move(), ArrayVec::<Board, MAX_MOVES>::new());
        let mut collector = Successors::new(board, us, |child: &Board| children.push(*child));
        generate(
            self.cpu,
            board,
            us,
            &CheckInfo::of(board, us),
            &mut collector,
        );

        let mut total = 0u128;
        let Some(table) = self.table else {
            for child in &children {
                total = total.saturating_add(self.count(child, depth - 1));
            }
            return total;
        };
        // Asking for all the entries first lets their cache misses overlap.
        let mut keys = ArrayVec::<Key, MAX_MOVES>::new();
        for child in &children {
            let key = Key::new(child, depth - 1);
            table.prefetch(key);
            keys.push(key);
        }
        for (child, &key) in children.iter().zip(&keys) {
            let count = table.probe(key).unwrap_or_else(
                #[inline(always)]
                || {
                    let count = self.count(child, depth - 1);
                    if !self.progress.is_stopped() {
                        table.store(key, count);
                    }
                    count
                },
            );
            total = total.saturating_add(count);
        }
        total
    }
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
