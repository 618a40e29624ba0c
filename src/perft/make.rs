//! Perft that plays every leaf as the search would.

use super::Progress;
use super::table::{Key, Table};
use super::total::Total;
use crate::chess::{MoveList, Position};
use crate::platform::{Cpu, enter};

pub fn count<T: Total>(
    cpu: impl Cpu,
    table: Option<&Table>,
    progress: &Progress,
    position: &Position,
    depth: u32,
) -> T {
    if depth == 0 {
        return T::of_root();
    } else if progress.is_stopped() {
        return T::default();
    }
    enter!(cpu, {
        let (mut moves, mut total) = (MoveList::new(), T::default());
        position.append_moves::<true, true>(cpu, &mut moves);
        for &mv in &moves {
            let mut child = *position;
            child.play(cpu, position, mv);
            let below = || count(cpu, table, progress, &child, depth - 1);
            total = total.plus(match (depth, table) {
                (1, _) => T::of_leaf(mv, &child),
                (3.., Some(table)) => table.get_or(Key::new(&child, depth - 1), progress, below),
                _ => below(),
            });
            if total.overflows() {
                break;
            }
        }
        total
    })
}
