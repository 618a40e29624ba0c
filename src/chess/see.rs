//! Static exchange evaluation (SEE): what a move wins once all captures on its square are played out.

use std::hint::select_unpredictable;

use super::{Bitboard, Move, PieceKind, Position, attacks, sliders};
use crate::platform::{Cpu, enter};

/// By kind, then zero for no piece.
const VALUES: [i32; 8] = [100, 320, 320, 500, 950, 0, 0, 0];

/// The material that `mv` takes or promotes to, in centipawns.
#[inline(always)]
pub fn exchange_value(mv: Move) -> i32 {
    let promoted = mv
        .promotion()
        .map_or(0, |piece| VALUES[piece.index() / 2] - VALUES[0]);
    VALUES[mv.victim_index()] + promoted
}

impl Position {
    /// Whether `mv` wins at least `threshold` if each side recaptures with its cheapest piece
    /// for as long as that pays. Only the mover's pins are known, so only they are respected.
    #[inline(always)]
    pub fn see(&self, cpu: impl Cpu, mv: Move, threshold: i32) -> bool {
        self.see_among(cpu, Bitboard::FULL, mv, threshold)
    }

    /// The same, but quicker, where the opponent is known to attack only `threats`.
    #[inline(always)]
    pub fn see_among(&self, cpu: impl Cpu, threats: Bitboard, mv: Move, threshold: i32) -> bool {
        // Whatever takes the piece already attacks its target, or a square that is emptied.
        let is_exposed = (threats & (mv.from().bit() | mv.to().bit())).any() | mv.is_en_passant();
        // What the mover has in hand beyond its goal, and what it then stands to lose.
        let surplus = exchange_value(mv) - threshold;
        let at_stake =
            VALUES[mv.promotion().unwrap_or(mv.piece()).index() / 2] * i32::from(is_exposed);
        // The commonest failure needs no sliders: a pawn takes back, and is too small a prize.
        let us = self.side_to_move();
        let guards = attacks::pawn(us, mv.to()) & self.pieces(!us, PieceKind::Pawn);
        let least = select_unpredictable(guards.any(), (at_stake - VALUES[0]).max(0), 0);
        // One test for both ends, as neither can be predicted.
        if (surplus - least) as u32 >= (at_stake - least) as u32 {
            return surplus >= at_stake;
        }
        enter!(cpu, self.survives_exchange(cpu, mv, surplus, at_stake))
    }

    #[inline(always)]
    fn survives_exchange(
        &self,
        cpu: impl Cpu,
        mv: Move,
        mut surplus: i32,
        mut at_stake: i32,
    ) -> bool {
        let (us, target) = (self.side_to_move(), mv.to());
        let mut occupied = self.occupied() & !(mv.from().bit() | mv.capture_square().bit());
        let pins = self.check_info().pins();
        let pinned = select_unpredictable(
            pins.contains(target),
            Bitboard::EMPTY,
            pins & self.by_color(us),
        );
        let mut attackers = self.attackers(cpu, target, occupied);
        let mut winner = us;
        loop {
            attackers &= occupied & !pinned;
            let recapturers = attackers & self.by_color(!winner);
            let (value, candidates) = self.cheapest(recapturers);
            // Only a king has no value, and it cannot take what is defended.
            let can_recapture = recapturers.any() & ((value > 0) | (attackers == recapturers));
            winner = select_unpredictable(can_recapture, !winner, winner);
            (surplus, at_stake) = (at_stake - surplus - 1, value);
            if surplus >= at_stake {
                return winner == us;
            }
            occupied ^= candidates.first().bit();
            attackers |= sliders::bishop(cpu, target, occupied) & self.diagonals()
                | sliders::rook(cpu, target, occupied) & self.straights();
        }
    }

    /// The least valuable of `pieces`, with their value: 0 if there is at most a king.
    #[inline(always)]
    fn cheapest(&self, pieces: Bitboard) -> (i32, Bitboard) {
        use PieceKind::{Bishop, Knight, Pawn, Queen, Rook};
        let (mut value, mut cheapest) = (0, pieces);
        for kind in [Queen, Rook, Bishop, Knight, Pawn] {
            let found = pieces & self.by_kind(kind);
            value = select_unpredictable(found.any(), VALUES[kind.index()], value);
            cheapest = select_unpredictable(found.any(), found, cheapest);
        }
        (value, cheapest)
    }

    /// The opponent's pieces that are worth more than `value`.
    #[inline(always)]
    pub fn victims_above(&self, value: i32) -> Bitboard {
        use PieceKind::{Bishop, Knight, Pawn, Queen, Rook};
        let mut victims = Bitboard::EMPTY;
        for kind in [Pawn, Knight, Bishop, Rook, Queen] {
            victims |= select_unpredictable(
                VALUES[kind.index()] > value,
                self.by_kind(kind),
                Bitboard::EMPTY,
            );
        }
        victims & self.by_color(!self.side_to_move())
    }
}
