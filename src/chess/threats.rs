//! What the opponent attacks.

use super::{Bitboard, Board, PieceKind, attacks, sliders};
use crate::platform::Cpu;

/// The squares that the side not to move attacks, by the cheapest kind of attacker.
#[derive(Clone, Copy, Default)]
pub struct Threats {
    pub by_pawns: Bitboard,
    /// By pawns, knights and bishops.
    pub by_minors: Bitboard,
    /// By those and rooks.
    pub by_rooks: Bitboard,
    /// By anything. Sliders see through our king, which cannot escape along their line.
    pub all: Bitboard,
}

impl Threats {
    #[inline(always)]
    pub fn of(cpu: impl Cpu, board: &Board) -> Self {
        let them = !board.side_to_move();
        let occupied = board.occupied() ^ board.king(!them).bit();
        let by_pawns = attacks::pawns(them, board.pieces(them, PieceKind::Pawn));
        let mut by_minors = by_pawns;
        for from in board.pieces(them, PieceKind::Knight) {
            by_minors |= attacks::knight(from);
        }
        for from in board.pieces(them, PieceKind::Bishop) {
            by_minors |= sliders::bishop(cpu, from, occupied);
        }
        let mut by_rooks = by_minors;
        for from in board.pieces(them, PieceKind::Rook) {
            by_rooks |= sliders::rook(cpu, from, occupied);
        }
        let mut all = by_rooks | attacks::king(board.king(them));
        for from in board.pieces(them, PieceKind::Queen) {
            all |= sliders::bishop(cpu, from, occupied) | sliders::rook(cpu, from, occupied);
        }
        Self {
            by_pawns,
            by_minors,
            by_rooks,
            all,
        }
    }

    /// The squares on which something cheaper attacks a piece of `kind`.
    #[inline(always)]
    pub fn by_less_than(&self, kind: PieceKind) -> Bitboard {
        match kind {
            PieceKind::Pawn | PieceKind::King => Bitboard::EMPTY,
            PieceKind::Knight | PieceKind::Bishop => self.by_pawns,
            PieceKind::Rook => self.by_minors,
            PieceKind::Queen => self.by_rooks,
        }
    }

    /// By how many the attacked squares around our king outnumber its ways out.
    #[inline(always)]
    pub fn king_danger(&self, board: &Board) -> i32 {
        let us = board.side_to_move();
        let ring = attacks::king(board.king(us));
        let flights = ring & !self.all & !board.by_color(us);
        (ring & self.all).len().saturating_sub(flights.len()) as i32
    }

    /// The pieces of the side to move that something cheaper attacks.
    #[inline(always)]
    pub fn en_prise(&self, board: &Board) -> Bitboard {
        let attacked = board.non_pawns() & self.by_pawns
            | board.straights() & self.by_minors
            | board.by_kind(PieceKind::Queen) & self.by_rooks;
        attacked & board.by_color(board.side_to_move())
    }
}
