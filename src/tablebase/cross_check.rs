//! Catching damage in a file whose checksum is not yet known: a position's result must agree with
//! those of its moves.

use super::material::Material;
use super::table::Kind;
use super::{Tablebases, Wdl};
use crate::chess::Position;

impl Tablebases {
    /// If the results disagree, sets aside every unverified file that gave one of them. Where all
    /// are verified, this makes no probe.
    pub fn cross_check(&self, position: &Position) {
        if self.covers(position).is_err() {
            return;
        }
        let moves = position.legal_moves();
        let conversions = moves.iter().filter(|mv| mv.is_zeroing());
        let endings = conversions.map(|&mv| Material::on_board(&position.after(mv)));
        let unverified: Vec<_> = endings
            .chain([Material::on_board(position)])
            .filter_map(|material| Some(self.file(Kind::Wdl, material)?.0))
            .filter(|file| !file.is_verified())
            .collect();
        if !unverified.is_empty() && self.is_contradicted(position) == Some(true) {
            for file in unverified {
                let reason = "a position's result disagrees with those of its moves";
                file.suspect(&self.verifier, reason);
            }
        }
    }

    fn is_contradicted(&self, position: &Position) -> Option<bool> {
        let own = self.wdl(position).ok()?;
        let (mut best, mut is_complete) = (None, true);
        for mv in position.legal_moves() {
            let result = self.wdl(&position.after(mv)).ok().map(|reply| -reply);
            (best, is_complete) = (best.max(result), is_complete && result.is_some());
        }
        Some(match (own, best?) {
            // The move itself may be the ply that is one too many for the fifty-move rule.
            (Wdl::CursedWin, Wdl::Win) | (Wdl::BlessedLoss, Wdl::Loss) => false,
            (own, best) => own < best || is_complete && own > best,
        })
    }
}
