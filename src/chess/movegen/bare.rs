//! The sink that packs moves from a bare [`Board`], which does not know the piece on each square.

use super::{MoveSink, Movement};
use crate::chess::{Bitboard, Board, Color, Move, Piece, PieceKind, Square};

impl Board {
    /// The piece on `square`, worked out from the sets that hold it.
    #[inline(always)]
    pub fn find_piece(&self, square: Square) -> Option<Piece> {
        let color = Color::white_if(self.by_color(Color::White).contains(square));
        self.occupied()
            .contains(square)
            .then(|| Piece::new(color, self.kind_on(square)))
    }

    #[inline(always)]
    fn kind_on(&self, square: Square) -> PieceKind {
        use PieceKind::{Bishop, King, Knight, Pawn, Queen, Rook};
        let is_in = |set: Bitboard| usize::from(set.contains(square));
        let sliding = is_in(self.diagonals()) + 2 * is_in(self.straights());
        let others = 4 * is_in(self.pawns()) + 5 * is_in(self.knights());
        [King, Bishop, Rook, Queen, Pawn, Knight, King, King][(sliding + others) % 8]
    }
}

pub struct BarePacker<'a, F> {
    pub board: &'a Board,
    pub take: F,
}

impl<F: FnMut(Move)> BarePacker<'_, F> {
    #[inline(always)]
    fn own(&self, kind: PieceKind) -> Piece {
        Piece::new(self.board.side_to_move(), kind)
    }

    #[inline(always)]
    fn capture(&self, piece: Piece, from: Square, to: Square) -> Move {
        let victim = Piece::new(!self.board.side_to_move(), self.board.kind_on(to));
        Move::new(from, to, piece, victim)
    }

    #[inline(always)]
    fn pawn_move(&self, step: i8, to: Square) -> Move {
        let (pawn, from) = (self.own(PieceKind::Pawn), to.offset(-step));
        if step % 8 == 0 {
            Move::new(from, to, pawn, Piece::NONE)
        } else {
            self.capture(pawn, from, to)
        }
    }
}

impl<F: FnMut(Move)> MoveSink for BarePacker<'_, F> {
    #[inline(always)]
    fn piece_moves(&mut self, movement: Movement, from: Square, targets: Bitboard) {
        let piece = self.own(match movement {
            Movement::Knight => PieceKind::Knight,
            Movement::King => PieceKind::King,
            Movement::Diagonal | Movement::Straight => self.board.kind_on(from),
        });
        for to in targets & self.board.occupied() {
            let mv = self.capture(piece, from, to);
            (self.take)(mv);
        }
        for to in targets & !self.board.occupied() {
            (self.take)(Move::new(from, to, piece, Piece::NONE));
        }
    }

    #[inline(always)]
    fn pawn_moves(&mut self, step: i8, targets: Bitboard) {
        for to in targets {
            let mv = self.pawn_move(step, to);
            (self.take)(mv);
        }
    }

    #[inline(always)]
    fn double_pushes(&mut self, step: i8, targets: Bitboard) {
        for to in targets {
            let mv = self.pawn_move(step, to).flagged(Move::DOUBLE_PUSH);
            (self.take)(mv);
        }
    }

    #[inline(always)]
    fn promotions(&mut self, step: i8, targets: Bitboard) {
        for to in targets {
            for kind in PieceKind::PROMOTIONS {
                let mv = self.pawn_move(step, to).promoting(self.own(kind));
                (self.take)(mv);
            }
        }
    }

    #[inline(always)]
    fn en_passant(&mut self, from: Square, to: Square) {
        let victim = Piece::new(!self.board.side_to_move(), PieceKind::Pawn);
        let mv = Move::new(from, to, self.own(PieceKind::Pawn), victim);
        (self.take)(mv.flagged(Move::EN_PASSANT));
    }

    #[inline(always)]
    fn castle(&mut self, king: Square, rook: Square) {
        let mv = Move::new(king, rook, self.own(PieceKind::King), Piece::NONE);
        (self.take)(mv.flagged(Move::CASTLE));
    }
}
