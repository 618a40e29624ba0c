//! Perft on bare boards, where the last ply is counted rather than played.

use arrayvec::ArrayVec;

use super::table::{Key, Table};
use super::{Progress, reuse};
use crate::chess::movegen::{Successors, count_moves, generate};
use crate::chess::{Board, CheckInfo, Color, MAX_MOVES};
use crate::platform::{Cpu, enter};

#[derive(Clone, Copy)]
pub struct Walker<'a, C, const REUSE: bool> {
    pub cpu: C,
    pub table: Option<&'a Table>,
    pub progress: &'a Progress,
}

impl<C: Cpu, const REUSE: bool> Walker<'_, C, REUSE> {
    #[inline(always)]
    pub fn count(self, board: &Board, depth: u32) -> u128 {
        match (depth, board.side_to_move()) {
            (0, _) => 1,
            (4.., _) if self.progress.is_stopped() => 0,
            (1, Color::White) => one_ply::<true>(self.cpu, board).into(),
            (1, Color::Black) => one_ply::<false>(self.cpu, board).into(),
            (2, Color::White) => self.two_plies::<true>(board).into(),
            (2, Color::Black) => self.two_plies::<false>(board).into(),
            _ => enter!(self.cpu, self.many_plies(board, depth),),
        }
    }

    #[inline(always)]
    fn two_plies<const WHITE: bool>(self, board: &Board) -> u32 {
        enter!(self.cpu, {
            let (cpu, us, mut total) = (self.cpu, Color::white_if(WHITE), 0);
            let check_info = CheckInfo::of(board, us);
            let mut successors = Successors::new(
                board,
                us,
                #[inline(always)]
                |child: &Board| total += replies::<WHITE>(cpu, child),
            );
            if !REUSE {
                generate(cpu, board, us, &check_info, &mut successors);
                return total;
            }
            let mut filter = reuse::Filter::new(cpu, board, us, &mut successors);
            generate(cpu, board, us, &check_info, &mut filter);
            filter.idle_moves() * replies::<WHITE>(cpu, &board.passed(us)) + total
        },)
    }

    #[inline(always)]
    fn many_plies(self, board: &Board, depth: u32) -> u128 {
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
            let count = table.probe(key).unwrap_or_else(|| {
                let count = self.count(child, depth - 1);
                if !self.progress.is_stopped() {
                    table.store(key, count);
                }
                count
            });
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
