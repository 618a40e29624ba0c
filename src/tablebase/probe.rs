//! A position's result and distance. To compress better, a table holds any convenient value where a
//! short search gives the true one, so each probe makes that search.

use super::material::Material;
use super::table::Distance;
use super::{Tablebases, Wdl};
use crate::chess::{Move, Position};

impl Tablebases {
    /// The result if the fifty-move count were zero. None if a table that it depends on is missing.
    pub fn wdl(&self, position: &Position) -> Option<Wdl> {
        self.covers(position)
            .then(|| self.wdl_up_to(position, Wdl::Win))?
    }

    /// Exact below `enough`. Otherwise the result is at least what is returned.
    fn wdl_up_to(&self, position: &Position, enough: Wdl) -> Option<Wdl> {
        if position.has_insufficient_material() {
            return Some(Wdl::Draw);
        }
        let moves = position.legal_moves();
        if moves.is_empty() {
            return Some(if position.in_check() {
                Wdl::Loss
            } else {
                Wdl::Draw
            });
        }
        let is_capture = |mv: &&Move| mv.captured().is_some();
        let (mut best, mut is_certain) = (Wdl::Loss, true);
        for &capture in moves.iter().filter(is_capture) {
            match self.wdl_up_to(&position.after(capture), -best) {
                Some(reply) => best = best.max(-reply),
                None => is_certain = false,
            }
            if best >= enough {
                return Some(best);
            }
        }
        // Were en passant the only move, the table would hold a stalemate.
        if !moves.iter().all(|mv| is_capture(&mv)) {
            let table = self.wdl.get(&Material::on_board(position).canonical())?;
            best = best.max(table.wdl(position)?);
        }
        (is_certain || best >= enough).then_some(best)
    }

    /// Plies to the next capture, pawn move or mate, with best play, in a position whose result is
    /// `wdl`. It may be one too few. It is 0 in a draw, and over 100 in a cursed win.
    pub fn dtz(&self, position: &Position, wdl: Wdl) -> Option<u32> {
        // One ply leaves en passant behind, and one more reaches the side that the table holds.
        const PLIES: u32 = 2;
        self.covers(position)
            .then(|| self.dtz_within(position, wdl, PLIES))?
    }

    fn dtz_within(&self, position: &Position, wdl: Wdl, plies: u32) -> Option<u32> {
        let moves = position.legal_moves();
        if wdl == Wdl::Draw || moves.is_empty() {
            return Some(0);
        }
        let is_winning = wdl > Wdl::Draw;
        let result_of = |mv: Move| Some(-self.wdl(&position.after(mv))?);
        let mut is_certain = true;
        for &mv in moves.iter().filter(|mv| is_winning && mv.is_zeroing()) {
            match result_of(mv) {
                Some(result) if result == wdl => return Some(wdl.zeroing_distance()),
                result => is_certain &= result.is_some(),
            }
        }
        let table = self.dtz.get(&Material::on_board(position).canonical());
        let is_forced_to_zero = moves.iter().all(|mv| mv.is_zeroing());
        if !is_certain {
            return None;
        } else if (is_winning || position.en_passant().is_none() && !is_forced_to_zero)
            && let Distance::Plies(distance) = table?.dtz(position, wdl)?
        {
            return Some(distance);
        }
        let (plies, mut least, mut most) = (plies.checked_sub(1)?, None::<u32>, 0);
        for &mv in moves.iter().filter(|mv| !is_winning || !mv.is_zeroing()) {
            let result = result_of(mv)?;
            if is_winning && result <= Wdl::Draw {
                continue;
            }
            let distance = if mv.is_zeroing() {
                result.zeroing_distance()
            } else {
                1 + self.dtz_within(&position.after(mv), -result, plies)?
            };
            least = Some(least.map_or(distance, |least| least.min(distance)));
            most = most.max(distance);
        }
        if is_winning { least } else { Some(most) }
    }
}
