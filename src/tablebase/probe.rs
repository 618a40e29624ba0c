//! A position's result and distance. To compress better, a table holds any convenient value where a
//! short search gives the true one, so each probe makes that search.

use super::material::Material;
use super::table::{Distance, Kind};
use super::{Dtz, Tablebases, Unknown, Wdl};
use crate::chess::{Move, Position};

impl Tablebases {
    /// The result if the fifty-move count were zero.
    pub fn wdl(&self, position: &Position) -> Result<Wdl, Unknown> {
        self.covers(position)?;
        self.wdl_up_to(position, Wdl::Win)
    }

    /// Exact below `enough`. Otherwise the result is at least what is returned.
    fn wdl_up_to(&self, position: &Position, enough: Wdl) -> Result<Wdl, Unknown> {
        if position.has_insufficient_material() {
            return Ok(Wdl::Draw);
        }
        let moves = position.legal_moves();
        if moves.is_empty() {
            return Ok(if position.in_check() {
                Wdl::Loss
            } else {
                Wdl::Draw
            });
        }
        let is_capture = |mv: &&Move| mv.captured().is_some();
        let (mut best, mut doubt) = (Wdl::Loss, None);
        for &capture in moves.iter().filter(is_capture) {
            match self.wdl_up_to(&position.after(capture), -best) {
                Ok(reply) => best = best.max(-reply),
                Err(cause) => doubt = Some(cause),
            }
            if best >= enough {
                return Ok(best);
            }
        }
        // Were en passant the only move, the table would hold a stalemate.
        if !moves.iter().all(|mv| is_capture(&mv)) {
            best = best.max(self.read(Kind::Wdl, position, |table| table.wdl(position))?);
        }
        doubt.filter(|_| best < enough).map_or(Ok(best), Err)
    }

    /// The distance of a position whose result is `wdl`.
    pub fn dtz(&self, position: &Position, wdl: Wdl) -> Result<Dtz, Unknown> {
        // One ply leaves en passant behind, and one more reaches the side that the table holds.
        const PLIES: u32 = 2;
        self.covers(position)?;
        self.dtz_within(position, wdl, PLIES)
    }

    /// The distance from before `mv`, which leads to `next` and gives its maker `result`.
    pub(super) fn distance_by(
        &self,
        mv: Move,
        next: &Position,
        result: Wdl,
    ) -> Result<u32, Unknown> {
        if mv.is_zeroing() {
            Ok(result.zeroing_distance())
        } else {
            self.dtz(next, -result).map(|dtz| dtz.plies + 1)
        }
    }

    fn dtz_within(&self, position: &Position, wdl: Wdl, plies: u32) -> Result<Dtz, Unknown> {
        let moves = position.legal_moves();
        if wdl == Wdl::Draw || moves.is_empty() {
            return Ok(Dtz::exactly(0));
        }
        let is_winning = wdl > Wdl::Draw;
        let result_of = |mv: Move| self.wdl(&position.after(mv)).map(|reply| -reply);
        let mut doubt = None;
        for &mv in moves.iter().filter(|mv| is_winning && mv.is_zeroing()) {
            match result_of(mv) {
                Ok(result) if result == wdl => return Ok(Dtz::exactly(wdl.zeroing_distance())),
                result => doubt = doubt.or(result.err()),
            }
        }
        let is_forced_to_zero = moves.iter().all(|mv| mv.is_zeroing());
        if let Some(cause) = doubt {
            return Err(cause);
        } else if (is_winning || position.en_passant().is_none() && !is_forced_to_zero)
            && let Distance::Stored(dtz) =
                self.read(Kind::Dtz, position, |table| table.dtz(position, wdl))?
        {
            return Ok(dtz);
        }
        let damaged = |kind| Unknown::Damaged(kind, Material::on_board(position));
        let plies = plies.checked_sub(1).ok_or_else(|| damaged(Kind::Dtz))?;
        let (mut least, mut most, mut is_exact) = (None::<u32>, 0, true);
        for &mv in moves.iter().filter(|mv| !is_winning || !mv.is_zeroing()) {
            let result = result_of(mv)?;
            if is_winning && result <= Wdl::Draw {
                continue;
            }
            let distance = if mv.is_zeroing() {
                result.zeroing_distance()
            } else {
                let rest = self.dtz_within(&position.after(mv), -result, plies)?;
                is_exact &= rest.is_exact;
                1 + rest.plies
            };
            least = Some(least.map_or(distance, |least| least.min(distance)));
            most = most.max(distance);
        }
        let plies = if is_winning { least } else { Some(most) };
        let plies = plies.ok_or_else(|| damaged(Kind::Wdl))?;
        Ok(Dtz { plies, is_exact })
    }
}
