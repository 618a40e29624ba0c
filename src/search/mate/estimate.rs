//! First guesses at proof numbers, made without playing the move.

use crate::chess::{Move, Position, attacks, exchange_value};
use crate::eval::MAX_PLY;
use crate::platform::Cpu;
use crate::search::ordering::history::PieceTo;
use crate::search::params;

/// The most that a move's record of success counts.
const PERFECT: u8 = 16;

/// Which moves have lately mated, or escaped.
pub struct Estimator {
    successes: [u8; PieceTo::COUNT],
    killers: [Option<Move>; MAX_PLY + 1],
}

impl Estimator {
    pub fn new() -> Self {
        Self {
            successes: [0; _],
            killers: [None; _],
        }
    }

    #[inline(always)]
    pub fn learn(&mut self, ply: usize, mv: Move, has_succeeded: bool) {
        let success = &mut self.successes[PieceTo::of(mv).index()];
        if has_succeeded {
            *success += (PERFECT - *success).div_ceil(4);
            self.killers[ply] = Some(mv);
        } else {
            *success -= success.div_ceil(8);
        }
    }

    #[inline(always)]
    fn success(&self, mv: Move) -> i32 {
        self.successes[PieceTo::of(mv).index()].into()
    }

    /// A check leaves little to prove. Any other move leaves about the `replies` that a pass
    /// would, and less if it closes in on the king.
    #[inline(always)]
    pub fn attack(
        &self,
        cpu: impl Cpu,
        position: &Position,
        ply: usize,
        mv: Move,
        replies: u32,
    ) -> u32 {
        let work = if position.gives_check(cpu, mv) {
            params::proof_check()
        } else {
            let ring = attacks::king(position.king(!position.side_to_move()));
            let aims = (position.attacks_after(cpu, mv) & ring).len() as i32;
            (params::proof_quiet() + params::proof_reply() * replies as i32) * 3 / (3 + aims)
        };
        let is_killer = self.killers[ply] == Some(mv);
        let promise = 3 * self.success(mv) + params::proof_killer() * i32::from(is_killer);
        (work * i32::from(PERFECT) / (i32::from(PERFECT) + promise)).max(1) as u32
    }

    /// Captures and flights are the hardest defences to meet.
    #[inline(always)]
    pub fn defence(&self, position: &Position, mv: Move) -> u32 {
        let is_flight = mv.from() == position.king(position.side_to_move());
        let work = params::proof_defence()
            + params::proof_flight() * i32::from(is_flight)
            + exchange_value(mv) / params::proof_capture_divisor();
        (work + self.success(mv) / 2) as u32
    }
}
