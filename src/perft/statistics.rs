//! Perft that classifies the last moves, as the published tables do.

use super::split::{Progress, Total};
use crate::chess::{Move, MoveList, Position};
use crate::platform::{Cpu, enter};

/// One count for each of [`Statistics::NAMES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Statistics(pub [u128; 7]);

impl Statistics {
    pub const NAMES: [&str; 7] = [
        "nodes",
        "captures",
        "en_passant",
        "castles",
        "promotions",
        "checks",
        "mates",
    ];

    #[inline(always)]
    fn after(mv: Move, position: &Position) -> Self {
        let (takes, promotes) = (mv.captured().is_some(), mv.promotion().is_some());
        let facts = [
            true,
            takes,
            mv.is_en_passant(),
            mv.is_castle(),
            promotes,
            position.in_check(),
            position.is_checkmate(),
        ];
        Self(facts.map(u128::from))
    }
}

impl Total for Statistics {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| {
            self.0[index].saturating_add(other.0[index])
        }))
    }

    fn nodes(&self) -> u128 {
        self.0[0]
    }

    fn of_leaf(mv: Move, position: &Position) -> Option<Self> {
        Some(Self::after(mv, position))
    }
}

pub fn gather(cpu: impl Cpu, progress: &Progress, position: &Position, depth: u32) -> Statistics {
    if depth == 0 {
        return Statistics([1, 0, 0, 0, 0, 0, 0]);
    } else if progress.is_stopped() {
        return Statistics::default();
    }
    enter!(cpu, {
        let (mut moves, mut total) = (MoveList::new(), Statistics::default());
        position.append_moves::<true, true>(cpu, &mut moves);
        for &mv in &moves {
            let mut child = *position;
            child.play(cpu, position, mv);
            total = total.plus(if depth == 1 {
                Statistics::after(mv, &child)
            } else {
                gather(cpu, progress, &child, depth - 1)
            });
        }
        total
    },)
}
