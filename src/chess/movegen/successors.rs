//! The sink that plays each move on a bare [`Board`], without ever packing it.

use super::{MoveSink, Movement};
use crate::chess::{Bitboard, Board, Color, Piece, PieceKind, Square, attacks, castling};

/// Calls `visit` with the board after each move of `us`.
pub struct Successors<F> {
    /// The parent, with the turn already passed.
    board: Board,
    us: Color,
    visit: F,
}

impl Board {
    /// The board if the side to move, `us`, did nothing.
    #[inline(always)]
    pub fn passed(&self, us: Color) -> Self {
        Self {
            side: !us,
            en_passant: None,
            ..*self
        }
    }
}

impl<F: FnMut(&Board)> Successors<F> {
    #[inline(always)]
    pub fn new(board: &Board, us: Color, visit: F) -> Self {
        Self {
            board: board.passed(us),
            us,
            visit,
        }
    }

    /// The board with our piece gone from `from` and one of `kind` on `to`.
    #[inline(always)]
    fn moved(&self, from: Bitboard, to: Bitboard, kind: PieceKind) -> Board {
        let (mut board, vacated) = (self.board, !(from | to));
        for set in &mut board.movers {
            *set &= vacated;
        }
        board.toggle(Piece::new(self.us, kind), to);
        board.colors[self.us.index()] ^= from;
        board.colors[(!self.us).index()] &= vacated;
        board.castling &= vacated;
        board
    }

    #[inline(always)]
    fn with_king_on(&self, mut board: Board, king: Square) -> Board {
        board.kings[self.us.index()] = king;
        board.castling &= !Bitboard::relative_rank(self.us, 0);
        board
    }
}

impl<F: FnMut(&Board)> MoveSink for Successors<F> {
    #[inline(always)]
    fn piece_moves(&mut self, movement: Movement, from: Square, targets: Bitboard) {
        let kind = match movement {
            Movement::Knight => PieceKind::Knight,
            Movement::King => PieceKind::King,
            _ if self.board.by_kind(PieceKind::Queen).contains(from) => PieceKind::Queen,
            Movement::Diagonal => PieceKind::Bishop,
            Movement::Straight => PieceKind::Rook,
        };
        for to in targets {
            let board = self.moved(from.bit(), to.bit(), kind);
            let board = if movement == Movement::King {
                self.with_king_on(board, to)
            } else {
                board
            };
            (self.visit)(&board);
        }
    }

    #[inline(always)]
    fn pawn_moves(&mut self, step: i8, targets: Bitboard) {
        for to in targets {
            let board = self.moved(to.offset(-step).bit(), to.bit(), PieceKind::Pawn);
            (self.visit)(&board);
        }
    }

    #[inline(always)]
    fn double_pushes(&mut self, step: i8, targets: Bitboard) {
        let watched = attacks::pawns(!self.us, self.board.pieces(!self.us, PieceKind::Pawn));
        for to in targets {
            let mut board = self.moved(to.offset(-step).bit(), to.bit(), PieceKind::Pawn);
            board.en_passant =
                Some(to.offset(-step / 2)).filter(|&crossed| watched.contains(crossed));
            (self.visit)(&board);
        }
    }

    #[inline(always)]
    fn promotions(&mut self, step: i8, targets: Bitboard) {
        for to in targets {
            for kind in PieceKind::PROMOTIONS {
                let board = self.moved(to.offset(-step).bit(), to.bit(), kind);
                (self.visit)(&board);
            }
        }
    }

    #[inline(always)]
    fn en_passant(&mut self, from: Square, to: Square) {
        let victim = to.offset(-self.us.forward()).bit();
        let mut board = self.moved(from.bit(), to.bit(), PieceKind::Pawn);
        board.toggle(Piece::new(!self.us, PieceKind::Pawn), victim);
        (self.visit)(&board);
    }

    #[inline(always)]
    fn castle(&mut self, king: Square, rook: Square) {
        let (king_to, rook_to) = castling::destinations(king, rook);
        let mut board = self.with_king_on(self.board, king_to);
        board.toggle(
            Piece::new(self.us, PieceKind::Rook),
            rook.bit() ^ rook_to.bit(),
        );
        board.colors[self.us.index()] ^= king.bit() ^ king_to.bit();
        (self.visit)(&board);
    }
}
