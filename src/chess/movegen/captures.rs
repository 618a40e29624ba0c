//! Captures, found from their victims. There are far fewer of those than pieces that might capture.

use crate::chess::{Bitboard, Move, MoveList, PieceKind, Position, attacks, sliders};
use crate::platform::{Cpu, enter};

impl Position {
    /// Hands `take` the legal captures of `victims`, all promotions, and any capture en passant.
    #[inline(always)]
    pub fn for_each_noisy_move(
        &self,
        cpu: impl Cpu,
        victims: Bitboard,
        mut take: impl FnMut(Move),
    ) {
        let (us, info, occupied) = (self.side_to_move(), self.check_info(), self.occupied());
        let (king, theirs) = (self.king(us), self.by_color(!us));
        let (ours, pawns) = (
            self.by_color(us) ^ king.bit(),
            self.pieces(us, PieceKind::Pawn),
        );
        if (pawns & Bitboard::relative_rank(us, 6)).any() | self.en_passant().is_some() {
            std::hint::cold_path();
            let mut moves = MoveList::new();
            let list = &mut moves;
            enter!(cpu, {
                self.append_moves::<true, false>(cpu, list);
                list.retain(|mv| !mv.is_ordinary() || victims.contains(mv.to()));
            });
            for &mv in &moves {
                take(mv);
            }
            return;
        }

        let [straight, diagonal] = sliders::all(
            cpu,
            self.straights() & ours,
            self.diagonals() & ours,
            occupied,
        );
        let attacked = straight
            | diagonal
            | attacks::knights(self.knights() & ours)
            | attacks::pawns(us, pawns);
        for to in attacked & victims & theirs & info.check_mask(king) {
            // A pinned piece can take only its pinner.
            let free = ours & (!info.pins() | attacks::between(king, to));
            for from in self.attackers(cpu, to, occupied) & free {
                take(Move::new(from, to, self.occupant(from), self.occupant(to)));
            }
        }
        for to in attacks::king(king) & victims & theirs {
            if (self.attackers(cpu, to, occupied ^ king.bit()) & theirs).is_empty() {
                take(Move::new(king, to, self.occupant(king), self.occupant(to)));
            }
        }
    }
}
