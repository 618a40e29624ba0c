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
        let theirs = |kind| board.pieces(them, kind);
        let queens = theirs(PieceKind::Queen);
        let [rooks, bishops] = sliders::all(
            cpu,
            theirs(PieceKind::Rook),
            theirs(PieceKind::Bishop),
            occupied,
        );
        let [straight, diagonal] = sliders::all(cpu, queens, queens, occupied);
        let by_pawns = attacks::pawns(them, theirs(PieceKind::Pawn));
        let by_minors = by_pawns | attacks::knights(theirs(PieceKind::Knight)) | bishops;
        let by_rooks = by_minors | rooks;
        let all = by_rooks | straight | diagonal | attacks::king(board.king(them));
        Self {
            by_pawns,
            by_minors,
            by_rooks,
            all,
        }
    }

    /// For each kind of piece, the squares on which something cheaper attacks it.
    #[inline(always)]
    pub fn by_cheaper_pieces(&self) -> [Bitboard; 8] {
        let mut attacked = [Bitboard::EMPTY; 8];
        attacked[PieceKind::Knight.index()] = self.by_pawns;
        attacked[PieceKind::Bishop.index()] = self.by_pawns;
        attacked[PieceKind::Rook.index()] = self.by_minors;
        attacked[PieceKind::Queen.index()] = self.by_rooks;
        attacked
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
