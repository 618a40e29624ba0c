//! Static exchange evaluation: what a move wins once all captures on its square are played out.

use super::{Bitboard, Move, PieceKind, Position, attacks, sliders};
use crate::platform::Cpu;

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
        // What the side that just captured has in hand beyond its goal.
        let mut surplus = exchange_value(mv) - threshold;
        if surplus < 0 || mv.is_castle() {
            return surplus >= 0;
        }
        let mut at_stake = VALUES[mv.arrival().0.index() / 2];
        if surplus >= at_stake {
            return true;
        }

        let (us, target) = (self.side_to_move(), mv.to());
        // The commonest failure needs no sliders: a pawn takes back, and is too small a prize.
        let guards = attacks::pawn(us, target) & self.pieces(!us, PieceKind::Pawn);
        if guards.any() & (surplus + VALUES[0] < at_stake) {
            return false;
        }
        let mut occupied = self.occupied() & !(mv.from().bit() | mv.capture_square().bit());
        let pins = self.check_info().pins();
        let pinned = if pins.contains(target) {
            Bitboard::EMPTY
        } else {
            pins & self.by_color(us)
        };
        let mut attackers = self.attackers(cpu, target, occupied);
        let mut winner = us;
        loop {
            attackers &= occupied & !pinned;
            let recapturers = attackers & self.by_color(!winner);
            if recapturers.is_empty() {
                break;
            }
            let (kind, candidates) = self.cheapest(recapturers);
            if kind == PieceKind::King && (attackers & self.by_color(winner)).any() {
                break;
            }
            winner = !winner;
            surplus = at_stake - surplus - 1;
            at_stake = VALUES[kind.index()];
            if surplus >= at_stake {
                break;
            }
            occupied ^= candidates.first().bit();
            attackers |= sliders::bishop(cpu, target, occupied) & self.diagonals()
                | sliders::rook(cpu, target, occupied) & self.straights();
        }
        winner == us
    }

    #[inline(always)]
    fn cheapest(&self, pieces: Bitboard) -> (PieceKind, Bitboard) {
        use PieceKind::{Bishop, King, Knight, Pawn, Queen, Rook};
        for kind in [Pawn, Knight, Bishop, Rook, Queen] {
            if (pieces & self.by_kind(kind)).any() {
                return (kind, pieces & self.by_kind(kind));
            }
        }
        (King, pieces)
    }
}
