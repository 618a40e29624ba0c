//! Correction history: where search keeps disagreeing with the evaluation about positions that
//! share a pawn structure, a set of pieces or a last move, the evaluation is shifted to match.

use bytemuck::Zeroable;

use super::history::{HistoryScore, PieceTo};
use crate::chess::{Color, Position};
use crate::eval::Score;
use crate::platform::prefetch;
use crate::search::params;

const SIZE: usize = 16_384;
const LIMIT: i32 = 1024;
const WEIGHT_UNIT: i32 = 512;
/// An evaluation is halved over this many plies without progress.
const FADE_PLIES: i32 = 100;

type BySide = [HistoryScore<LIMIT>; 2];

#[derive(Zeroable)]
pub struct Corrections {
    pawns: [BySide; SIZE],
    non_pawns: [[BySide; SIZE]; 2],
    last_move: [HistoryScore<LIMIT>; PieceTo::COUNT],
}

#[inline(always)]
fn indices(position: &Position) -> [usize; 4] {
    let non_pawns = |color: Color| position.non_pawn_key(color) as usize % SIZE;
    [
        position.side_to_move().index(),
        position.pawn_key() as usize % SIZE,
        non_pawns(Color::White),
        non_pawns(Color::Black),
    ]
}

impl Corrections {
    #[inline(always)]
    pub fn prefetch(&self, position: &Position) {
        let [_, pawns, white, black] = indices(position);
        prefetch(&self.pawns[pawns]);
        prefetch(&self.non_pawns[0][white]);
        prefetch(&self.non_pawns[1][black]);
    }

    /// `raw` corrected, and faded towards a draw as the fifty-move rule nears.
    #[inline(always)]
    pub fn apply(&self, position: &Position, last: PieceTo, raw: Score) -> Score {
        let [side, pawns, white, black] = indices(position);
        let non_pawns = self.non_pawns[0][white][side].get() + self.non_pawns[1][black][side].get();
        let shift = self.pawns[pawns][side].get() * params::correction_pawn_weight()
            + non_pawns * params::correction_officer_weight()
            + self.last_move[last.index()].get() * params::correction_move_weight();
        let idle_plies = (position.halfmove_clock() as i32).min(FADE_PLIES);
        Score::estimate(
            raw.0 * (2 * FADE_PLIES - idle_plies) / (2 * FADE_PLIES) + shift / WEIGHT_UNIT,
        )
    }

    /// Learns that a search to `depth` came out `error` above the corrected evaluation.
    #[inline(always)]
    pub fn learn(&mut self, position: &Position, last: PieceTo, depth: i32, error: i32) {
        let [side, pawns, white, black] = indices(position);
        let bonus = (error * depth * params::correction_rate() / 1024).clamp(-LIMIT / 4, LIMIT / 4);
        self.pawns[pawns][side].push(bonus);
        self.non_pawns[0][white][side].push(bonus);
        self.non_pawns[1][black][side].push(bonus);
        self.last_move[last.index()].push(bonus);
    }
}
