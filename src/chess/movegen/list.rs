//! The sink that packs each move into its 28 bits.

use super::{MoveSink, Movement, generate};
use crate::chess::{Bitboard, Move, MoveList, Piece, PieceKind, Position, Square};
use crate::platform::{Baseline, Cpu, enter};

impl Position {
    /// Every legal move, for code that is not in a hurry.
    pub fn legal_moves(&self) -> MoveList {
        let mut moves = MoveList::new();
        self.append_moves::<true, true>(Baseline, &mut moves);
        moves
    }

    /// Appends the legal captures and promotions if `NOISY`, and the other legal moves if `QUIET`.
    #[inline(always)]
    pub fn append_moves<const NOISY: bool, const QUIET: bool>(
        &self,
        cpu: impl Cpu,
        moves: &mut MoveList,
    ) {
        enter!(cpu, {
            let sink = &mut Packer::<NOISY, QUIET> {
                position: self,
                moves,
            };
            generate(cpu, self, self.side_to_move(), self.check_info(), sink);
        });
    }
}

struct Packer<'a, const NOISY: bool, const QUIET: bool> {
    position: &'a Position,
    moves: &'a mut MoveList,
}

impl<const NOISY: bool, const QUIET: bool> Packer<'_, NOISY, QUIET> {
    #[inline(always)]
    fn own(&self, kind: PieceKind) -> Piece {
        Piece::new(self.position.side_to_move(), kind)
    }

    #[inline(always)]
    fn pack(&self, piece: Piece, from: Square, to: Square) -> Move {
        let captured = if NOISY {
            self.position.occupant(to)
        } else {
            Piece::NONE
        };
        Move::new(from, to, piece, captured)
    }
}

impl<const NOISY: bool, const QUIET: bool> MoveSink for Packer<'_, NOISY, QUIET> {
    const NOISY: bool = NOISY;
    const QUIET: bool = QUIET;

    #[inline(always)]
    fn piece_moves(&mut self, _: Movement, from: Square, targets: Bitboard) {
        let piece = self.position.occupant(from);
        for to in targets {
            self.moves.push(self.pack(piece, from, to));
        }
    }

    #[inline(always)]
    fn pawn_moves(&mut self, step: i8, targets: Bitboard) {
        let pawn = self.own(PieceKind::Pawn);
        for to in targets {
            self.moves.push(self.pack(pawn, to.offset(-step), to));
        }
    }

    #[inline(always)]
    fn double_pushes(&mut self, step: i8, targets: Bitboard) {
        let pawn = self.own(PieceKind::Pawn);
        for to in targets {
            self.moves.push(
                Move::new(to.offset(-step), to, pawn, Piece::NONE).flagged(Move::DOUBLE_PUSH),
            );
        }
    }

    #[inline(always)]
    fn promotions(&mut self, step: i8, targets: Bitboard) {
        for to in targets {
            let advance = self.pack(self.own(PieceKind::Pawn), to.offset(-step), to);
            for kind in PieceKind::PROMOTIONS {
                self.moves.push(advance.promoting(self.own(kind)));
            }
        }
    }

    #[inline(always)]
    fn en_passant(&mut self, from: Square, to: Square) {
        let victim = Piece::new(!self.position.side_to_move(), PieceKind::Pawn);
        self.moves
            .push(Move::new(from, to, self.own(PieceKind::Pawn), victim).flagged(Move::EN_PASSANT));
    }

    #[inline(always)]
    fn castle(&mut self, king: Square, rook: Square) {
        self.moves.push(
            Move::new(king, rook, self.own(PieceKind::King), Piece::NONE).flagged(Move::CASTLE),
        );
    }
}
