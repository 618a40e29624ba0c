//! Syzygy endgame tablebases, in Ronald de Man's format.
//!
//! Every read of a file is checked, so damage gives no answer rather than a crash. Probes take no
//! lock and allocate nothing.

mod bytes;
mod compression;
mod folders;
mod index;
mod material;
mod probe;
mod root;
mod table;

use std::collections::BTreeMap;
use std::ops::Neg;

use crate::chess::Position;
use material::Material;
pub use root::{Rank, Ranking};
use table::Table;

/// The result with best play for the side to move, under the fifty-move rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Loss,
    Draw,
    Win,
}

/// A result as the tables hold it. In a cursed win, the fifty-move rule saves the loser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wdl {
    Loss,
    BlessedLoss,
    Draw,
    CursedWin,
    Win,
}

impl Wdl {
    const ALL: [Self; 5] = [
        Self::Loss,
        Self::BlessedLoss,
        Self::Draw,
        Self::CursedWin,
        Self::Win,
    ];

    fn outcome(self) -> Outcome {
        match self {
            Self::Loss => Outcome::Loss,
            Self::Win => Outcome::Win,
            _ => Outcome::Draw,
        }
    }

    /// The distance of a position with this result, if its best move zeroes the count.
    fn zeroing_distance(self) -> u32 {
        match self {
            Self::Win | Self::Loss => 1,
            Self::CursedWin | Self::BlessedLoss => 101,
            Self::Draw => 0,
        }
    }
}

impl Neg for Wdl {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ALL[Self::Win as usize - self as usize]
    }
}

/// The loaded tables, each under its canonical material.
#[derive(Default)]
pub struct Tablebases {
    wdl: BTreeMap<Material, Table>,
    dtz: BTreeMap<Material, Table>,
    most_men: u32,
}

impl Tablebases {
    pub fn most_pieces(&self) -> u32 {
        self.most_men
    }

    fn covers(&self, position: &Position) -> bool {
        position.occupied().len() <= self.most_men && position.castling_rooks().is_empty()
    }

    /// The result if the fifty-move count were zero. Any thread may ask.
    pub fn outcome(&self, position: &Position) -> Option<Outcome> {
        self.wdl(position).map(Wdl::outcome)
    }
}
