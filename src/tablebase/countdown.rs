//! Whether a win comes in time for the fifty-move rule. Most tables count in whole moves, so a
//! distance may be one ply short. Where that ply decides, it is found by parity or by a search.

use std::collections::HashMap;
use std::time::Instant;

use super::{Tablebases, Wdl};
use crate::chess::{Color, PieceKind, Position};

/// The search gives up after so many positions, whatever time it has.
const MOST_POSITIONS: usize = 1000;

pub struct Countdown<'a> {
    tables: &'a Tablebases,
    deadline: Option<Instant>,
    /// By key, whether a position's stored distance is its true one.
    searched: HashMap<u64, Option<bool>>,
}

impl<'a> Countdown<'a> {
    pub fn new(tables: &'a Tablebases, deadline: Option<Instant>) -> Self {
        Self {
            tables,
            deadline,
            searched: HashMap::new(),
        }
    }

    /// Whether the winner can force a capture, a pawn move or mate within `plies`, and still win.
    /// `wdl` is the position's result, a win or a loss. None if the search had to give up.
    pub fn is_in_time(&mut self, position: &Position, wdl: Wdl, plies: u32) -> Option<bool> {
        let dtz = self.tables.dtz(position, wdl).ok()?;
        let is_winning = wdl == Wdl::Win;
        let us = position.side_to_move();
        if dtz.is_exact || dtz.plies != plies {
            Some(dtz.plies <= plies)
        } else if only_winner_zeroes(position, if is_winning { us } else { !us }) {
            Some((plies % 2 == 1) == is_winning)
        } else if let Some(&known) = self.searched.get(&position.key()) {
            known
        } else if self.searched.len() >= MOST_POSITIONS || has_passed(self.deadline) {
            None
        } else {
            let found = self.search(position, wdl, plies);
            self.searched.insert(position.key(), found);
            found
        }
    }

    /// The winner needs one move that is in time, and the loser one that is not.
    fn search(&mut self, position: &Position, wdl: Wdl, plies: u32) -> Option<bool> {
        let wanted = wdl == Wdl::Win;
        let mut otherwise = Some(!wanted);
        for mv in position.legal_moves() {
            let next = position.after(mv);
            let is_in_time = match self.tables.wdl(&next) {
                Ok(reply) if reply != -wdl => Some(false),
                Ok(_) if mv.is_zeroing() => Some(true),
                Ok(reply) => self.is_in_time(&next, reply, plies - 1),
                Err(_) => None,
            };
            if is_in_time == Some(wanted) {
                return is_in_time;
            }
            otherwise = is_in_time.and(otherwise);
        }
        otherwise
    }
}

pub fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

/// Whether the loser has no pawn to move, and any capture would save him.
fn only_winner_zeroes(position: &Position, winner: Color) -> bool {
    let minors = position.by_kind(PieceKind::Knight) | position.by_kind(PieceKind::Bishop);
    match position.by_color(winner).len() {
        2 => position.pieces(!winner, PieceKind::Pawn).is_empty(),
        3 => position.occupied().len() == 4 && minors.len() == 2,
        _ => false,
    }
}
