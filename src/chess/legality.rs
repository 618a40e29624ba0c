//! Checks one move without generating the rest, for moves remembered from other positions.

use std::hint::cold_path;

use super::movegen::unobstructed_rooks;
use super::{Bitboard, Move, Piece, PieceKind, Position, ShortMove, Square, attacks, castling};
use crate::platform::{Cpu, enter};

impl Position {
    /// The whole move that `short` names, which must be legal.
    #[inline(always)]
    pub fn unpack(&self, short: ShortMove) -> Move {
        let bits = usize::from(short.0);
        let (from, to) = (Square::from_index(bits), Square::from_index(bits >> 6));
        let (piece, us) = (self.occupant(from), self.side_to_move());
        let is_pawn = self.pawns().contains(from);
        if self.by_color(us).contains(to) {
            cold_path();
            return Move::new(from, to, piece, Piece::NONE).flagged(Move::CASTLE);
        } else if self.en_passant() == Some(to) && is_pawn {
            cold_path();
            return Move::new(from, to, piece, Piece::new(!us, PieceKind::Pawn))
                .flagged(Move::EN_PASSANT);
        }
        let is_double = is_pawn & (from.index() ^ to.index() == 16);
        Move::new(from, to, piece, self.occupant(to))
            .promoting(Piece::from_bits(bits as u32 >> 12))
            .flagged(Move::DOUBLE_PUSH * u32::from(is_double))
    }

    /// The legal move that `short` names, if there is one. Any 16 bits are safe to try.
    #[inline(always)]
    pub fn legal_move(&self, cpu: impl Cpu, short: ShortMove) -> Option<Move> {
        enter!(cpu, self.check_move(cpu, short))
    }

    #[inline(always)]
    fn check_move(&self, cpu: impl Cpu, short: ShortMove) -> Option<Move> {
        let bits = usize::from(short.0);
        let (from, to, us) = (
            Square::from_index(bits),
            Square::from_index(bits >> 6),
            self.side_to_move(),
        );
        if !self.by_color(us).contains(from) {
            return None;
        }
        let plain = Move::new(from, to, self.occupant(from), self.occupant(to));
        let mv = match plain.piece().kind() {
            PieceKind::King => self.legal_king_move(cpu, plain)?,
            _ if self.by_color(us).contains(to) => return None,
            PieceKind::Pawn => {
                self.legal_pawn_move(cpu, plain, Piece::from_bits(bits as u32 >> 12))?
            }
            kind if self.reaches(kind, from, to) && self.keeps_king_safe(from, to) => plain,
            _ => return None,
        };
        (mv.short() == short).then_some(mv)
    }

    #[inline(always)]
    fn reaches(&self, kind: PieceKind, from: Square, to: Square) -> bool {
        let on_empty_board = match kind {
            PieceKind::Knight => attacks::knight(from),
            PieceKind::Bishop => attacks::diagonal_rays(from),
            PieceKind::Rook => attacks::straight_rays(from),
            _ => attacks::diagonal_rays(from) | attacks::straight_rays(from),
        };
        on_empty_board.contains(to) && (attacks::between(from, to) & self.occupied()).is_empty()
    }

    #[inline(always)]
    fn keeps_king_safe(&self, from: Square, to: Square) -> bool {
        let king = self.king(self.side_to_move());
        self.check_info().check_mask(king).contains(to)
            && (!self.check_info().pins().contains(from)
                || attacks::between(king, from).contains(to)
                || attacks::between(king, to).contains(from))
    }

    #[inline(always)]
    fn legal_pawn_move(&self, cpu: impl Cpu, plain: Move, promoted: Piece) -> Option<Move> {
        let (from, to, us) = (plain.from(), plain.to(), self.side_to_move());
        let (ahead, is_diagonal) = (
            from.offset(us.forward()),
            attacks::pawn(us, from).contains(to),
        );
        if is_diagonal && self.en_passant() == Some(to) {
            let capture = Move::new(from, to, plain.piece(), Piece::new(!us, PieceKind::Pawn));
            return self
                .en_passant_is_safe(cpu, us, from, to)
                .then_some(capture.flagged(Move::EN_PASSANT));
        }
        let is_double = from.relative_to(us).rank() == 1 && to == ahead.offset(us.forward());
        let is_clear = ((ahead.bit() | to.bit()) & self.occupied()).is_empty();
        let arrives = if is_diagonal {
            plain.captured().is_some()
        } else {
            is_clear && (to == ahead || is_double)
        };
        if !arrives || !self.keeps_king_safe(from, to) {
            None
        } else if is_double {
            Some(plain.flagged(Move::DOUBLE_PUSH))
        } else if Bitboard::relative_rank(us, 7).contains(to) {
            let is_allowed =
                promoted.color() == us && PieceKind::PROMOTIONS.contains(&promoted.kind());
            is_allowed.then_some(plain.promoting(promoted))
        } else {
            Some(plain)
        }
    }

    #[inline(always)]
    fn legal_king_move(&self, cpu: impl Cpu, plain: Move) -> Option<Move> {
        let (from, to, us) = (plain.from(), plain.to(), self.side_to_move());
        let (mv, crossed) = if (attacks::king(from) & !self.by_color(us)).contains(to) {
            (plain, to.bit())
        } else if unobstructed_rooks(self, us, self.check_info()).contains(to) {
            let castle = Move::new(from, to, plain.piece(), Piece::NONE).flagged(Move::CASTLE);
            (castle, castling::path(from, to).must_be_safe)
        } else {
            return None;
        };
        for square in crossed {
            if (self.attackers(cpu, square, self.occupied() ^ from.bit()) & self.by_color(!us))
                .any()
            {
                return None;
            }
        }
        Some(mv)
    }
}
