//! Playing out a decided position by the tables' distances.

use std::cmp::Reverse;

use super::{Tablebases, Wdl};
use crate::chess::{Color, Move, Position};

/// Whether one side is a bare king, which draws by any capture, and the other has no pawn. A win's
/// distance is then to the mate itself, so the tables give the quickest.
pub fn is_distance_to_mate(position: &Position) -> bool {
    let men = position.occupied().len();
    let has_bare_king = Color::BOTH
        .iter()
        .any(|&side| !position.by_color(side).several());
    has_bare_king
        && position.pawns().is_empty()
        && (men == 3 || men == 4 && position.straights().is_empty())
}

impl Tablebases {
    /// The winner's quickest way to the next capture, pawn move or mate, or the loser's slowest.
    /// None in a draw, if a table is missing, or once `may_go_on` says no.
    pub fn best_move(&self, position: &Position, may_go_on: &dyn Fn() -> bool) -> Option<Move> {
        let wdl = self.wdl(position).ok().filter(|&wdl| wdl != Wdl::Draw)?;
        let mut moves = position.legal_moves();
        if let Some(&mate) = moves.iter().find(|&&mv| position.after(mv).is_checkmate()) {
            return Some(mate);
        }
        // The first of equals is chosen, and material shortens the rest of the way.
        let gain = |mv: &Move| {
            (
                mv.captured().is_some(),
                mv.promotion().map(|it| it.kind().index()),
            )
        };
        moves.sort_by_key(|mv| Reverse(gain(mv)));
        let mut best = None;
        for mv in moves {
            may_go_on().then_some(())?;
            let next = position.after(mv);
            let result = -self.wdl(&next).ok()?;
            if result < wdl {
                continue;
            }
            let plies = i64::from(self.distance_by(mv, &next, result).ok()?);
            let merit = (result, if wdl > Wdl::Draw { -plies } else { plies });
            if best.is_none_or(|(most, _)| merit > most) {
                best = Some((merit, mv));
            }
        }
        best.map(|(_, mv)| mv)
    }
}
