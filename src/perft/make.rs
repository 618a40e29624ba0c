//! Perft that plays every leaf as the search would.

use std::hint::black_box;

use super::Progress;
use super::table::{Key, Table};
use crate::chess::{MoveList, Position};
use crate::platform::{Cpu, enter};

pub fn count(
    cpu: impl Cpu,
    table: Option<&Table>,
    progress: &Progress,
    position: &Position,
    depth: u32,
) -> u128 {
    let Some(table) = table.filter(|_| depth >= 2) else {
        return expand(cpu, table, progress, position, depth);
    };
    let key = Key::new(position, depth);
    table.probe(key).unwrap_or_else(|| {
        let total = expand(cpu, Some(table), progress, position, depth);
        if !progress.is_stopped() {
            table.store(key, total);
        }
        total
    })
}

fn expand(
    cpu: impl Cpu,
    table: Option<&Table>,
    progress: &Progress,
    position: &Position,
    depth: u32,
) -> u128 {
    if depth == 0 {
        return 1;
    } else if progress.is_stopped() {
        return 0;
    }
    enter!(cpu, {
        let (mut moves, mut total) = (MoveList::new(), 0u128);
        position.append_moves::<true, true>(cpu, &mut moves);
        if depth == 1 {
            for &mv in &moves {
                let mut child = *position;
                child.play(cpu, position, mv);
                // Without this, the compiler would see that a leaf is never read, and skip it.
                black_box(&child);
            }
            return moves.len() as u128;
        }
        for &mv in &moves {
            let mut child = *position;
            child.play(cpu, position, mv);
            total = total.saturating_add(count(cpu, table, progress, &child, depth - 1));
        }
        total
    },)
}
