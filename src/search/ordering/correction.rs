//! Correction history: where search keeps disagreeing with the evaluation about positions that
//! share a pawn structure, a set of pieces or their last moves, the evaluation is shifted to match.

use bytemuck::Zeroable;

use super::history::{HistoryScore, PieceTo};
use crate::chess::Position;
use crate::platform::prefetch;
use crate::search::params;

const SIZE: usize = 8192;
const LIMIT: i32 = 1024;
const WEIGHT_UNIT: i32 = 512;
const FEATURES: usize = 6;

/// By feature, its value, and the side to move.
#[derive(Zeroable)]
pub struct Corrections([[[HistoryScore<LIMIT>; 2]; SIZE]; FEATURES]);

/// The position's four partial keys, its last move, and its last two together.
#[inline(always)]
fn features(position: &Position, recent: [PieceTo; 2]) -> [usize; FEATURES] {
    let [pawns, white, black, minors] = position.partial_keys();
    let (last, before) = (recent[0].index(), recent[1].index());
    let pair = last * 769 + before;
    [
        pawns.into(),
        white.into(),
        black.into(),
        minors.into(),
        last,
        pair,
    ]
}

impl Corrections {
    #[inline(always)]
    pub fn prefetch(&self, position: &Position, recent: [PieceTo; 2]) {
        for (table, feature) in self.0.iter().zip(features(position, recent)) {
            prefetch(&table[feature % SIZE]);
        }
    }

    /// What to add to the position's evaluation.
    #[inline(always)]
    pub fn of(&self, position: &Position, recent: [PieceTo; 2]) -> i32 {
        let weights = [
            params::correction_pawn_weight(),
            params::correction_non_pawn_weight(),
            params::correction_non_pawn_weight(),
            params::correction_minor_weight(),
            params::correction_move_weight(),
            params::correction_pair_weight(),
        ];
        let (side, features) = (position.side_to_move().index(), features(position, recent));
        let mut sum = 0;
        for index in 0..FEATURES {
            sum += weights[index] * self.0[index][features[index] % SIZE][side].get();
        }
        sum / WEIGHT_UNIT
    }

    /// A search to `depth` came out `error` above the corrected evaluation.
    #[inline(always)]
    pub fn learn(&mut self, position: &Position, recent: [PieceTo; 2], depth: i32, error: i32) {
        let bonus = (error * depth * params::correction_rate() / 1024).clamp(-LIMIT / 4, LIMIT / 4);
        for (table, feature) in self.0.iter_mut().zip(features(position, recent)) {
            table[feature % SIZE][position.side_to_move().index()].push(bonus);
        }
    }
}
