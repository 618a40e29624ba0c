//! Which moves give check, known without making them.

use std::hint::select_unpredictable;

use super::{Bitboard, Board, Move, PieceKind, Position, Square, attacks, sliders};
use crate::platform::{Cpu, enter};

/// Where the side to move can give check from.
#[derive(Clone, Copy)]
pub struct CheckSquares {
    /// The squares from which each kind of piece would attack the king, padded to a power of two.
    direct: [Bitboard; 8],
    /// Our pieces that alone stand between the king and one of our sliders.
    discoverers: Bitboard,
}

impl CheckSquares {
    #[inline(always)]
    pub fn of(cpu: impl Cpu, board: &Board) -> Self {
        let (us, occupied) = (board.side_to_move(), board.occupied());
        let (king, ours) = (board.king(!us), board.by_color(us));
        let diagonal = sliders::bishop(cpu, king, occupied);
        let straight = sliders::rook(cpu, king, occupied);
        let aligned = attacks::diagonal_rays(king) & board.diagonals()
            | attacks::straight_rays(king) & board.straights();
        let mut discoverers = Bitboard::EMPTY;
        for slider in aligned & ours {
            let blockers = attacks::between(king, slider) & occupied;
            if !blockers.several() {
                discoverers |= blockers & ours;
            }
        }
        let mut direct = [Bitboard::EMPTY; 8];
        direct[PieceKind::Pawn.index()] = attacks::pawn(!us, king);
        direct[PieceKind::Knight.index()] = attacks::knight(king);
        direct[PieceKind::Bishop.index()] = diagonal;
        direct[PieceKind::Rook.index()] = straight;
        direct[PieceKind::Queen.index()] = diagonal | straight;
        Self {
            direct,
            discoverers,
        }
    }

    /// The targets that may give check for the piece on `from`, whose kind has this index. No
    /// quiet check but castling is left out, and only a discoverer's steps along its line are wrong.
    #[inline(always)]
    pub fn targets(&self, kind: usize, from: Square) -> Bitboard {
        select_unpredictable(
            self.discoverers.contains(from),
            Bitboard::FULL,
            self.direct[kind % 8],
        )
    }

    /// The same for all the pawns that would advance by `step`.
    #[inline(always)]
    pub fn pawn_targets(&self, step: i8) -> Bitboard {
        self.direct[PieceKind::Pawn.index()] | self.discoverers.shift(step)
    }
}

impl Position {
    /// What the moved piece attacks from where `mv` puts it.
    #[inline(always)]
    pub fn attacks_after(&self, cpu: impl Cpu, mv: Move) -> Bitboard {
        let ((piece, to), occupied) = (mv.arrival(), self.occupied() ^ mv.from().bit());
        match piece.kind() {
            PieceKind::Pawn => attacks::pawn(piece.color(), to),
            PieceKind::Knight => attacks::knight(to),
            PieceKind::Bishop => sliders::bishop(cpu, to, occupied),
            PieceKind::Rook => sliders::rook(cpu, to, occupied),
            PieceKind::Queen => {
                sliders::bishop(cpu, to, occupied) | sliders::rook(cpu, to, occupied)
            }
            PieceKind::King => attacks::king(to),
        }
    }

    /// Whether the legal move `mv` gives check.
    #[inline(always)]
    pub fn gives_check(&self, cpu: impl Cpu, mv: Move) -> bool {
        enter!(cpu, self.checks_after(cpu, mv))
    }

    #[inline(always)]
    fn checks_after(&self, cpu: impl Cpu, mv: Move) -> bool {
        let (us, mut board) = (self.side_to_move(), **self);
        let (piece, to) = mv.arrival();
        board.toggle(mv.piece(), mv.from().bit());
        board.toggle(mv.victim(), mv.capture_square().bit());
        board.toggle(piece, to.bit());
        if mv.is_castle() {
            let ((rook, from), (_, to)) = mv.rook_changes();
            board.toggle(rook, from.bit() ^ to.bit());
        }
        let (king, occupied) = (self.king(!us), board.occupied());
        let attackers = attacks::pawn(!us, king) & board.pawns()
            | attacks::knight(king) & board.knights()
            | sliders::bishop(cpu, king, occupied) & board.diagonals()
            | sliders::rook(cpu, king, occupied) & board.straights();
        (attackers & board.by_color(us)).any()
    }
}
