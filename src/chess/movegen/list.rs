//! The sink that packs each move into its 28 bits.

use super::{Gait, MoveSink, generate};
use crate::chess::{
    Bitboard, CheckInfo, CheckSquares, Move, MoveList, Piece, PieceKind, Position, Square,
};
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
            self.for_each_move::<NOISY, QUIET>(
                cpu,
                #[inline(always)]
                |mv| moves.push(mv),
            )
        },);
    }

    /// Hands the same moves to `take`, which is compiled into the generator.
    #[inline(always)]
    pub fn for_each_move<const NOISY: bool, const QUIET: bool>(
        &self,
        cpu: impl Cpu,
        take: impl FnMut(Move),
    ) {
        let sink = &mut Packer::<_, NOISY, QUIET> {
            position: self,
            checks: None,
            take,
        };
        let (us, info) = (self.side_to_move(), self.check_info());
        // With so few moves, the masks are much of the work: do without them where that is right.
        if !QUIET && (info.checkers | info.pins()).is_empty() {
            generate(cpu, self, us, &CheckInfo::default(), sink);
        } else {
            generate(cpu, self, us, info, sink);
        }
    }

    /// Hands `take` every quiet check, among a few other quiet moves.
    #[inline(always)]
    pub fn for_each_likely_check(&self, cpu: impl Cpu, take: impl FnMut(Move)) {
        let sink = &mut Packer::<_, false, true> {
            position: self,
            checks: Some(&CheckSquares::of(cpu, self)),
            take,
        };
        generate(cpu, self, self.side_to_move(), self.check_info(), sink);
    }
}

struct Packer<'a, F, const NOISY: bool, const QUIET: bool> {
    position: &'a Position,
    /// If set, only moves to these squares are wanted.
    checks: Option<&'a CheckSquares>,
    take: F,
}

impl<F: FnMut(Move), const NOISY: bool, const QUIET: bool> Packer<'_, F, NOISY, QUIET> {
    #[inline(always)]
    fn push(&mut self, mv: Move) {
        (self.take)(mv);
    }

    #[inline(always)]
    fn wanted_pawn_targets(&self, step: i8) -> Bitboard {
        match self.checks {
            Some(checks) => checks.pawn_targets(step),
            None => Bitboard::FULL,
        }
    }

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

impl<F: FnMut(Move), const NOISY: bool, const QUIET: bool> MoveSink
    for Packer<'_, F, NOISY, QUIET>
{
    const NOISY: bool = NOISY;
    const QUIET: bool = QUIET;

    #[inline(always)]
    fn piece_moves(&mut self, _: Gait, from: Square, targets: Bitboard) {
        let piece = self.position.occupant(from);
        let wanted = match self.checks {
            Some(checks) => checks.targets(piece.index() / 2, from),
            None => Bitboard::FULL,
        };
        for to in targets & wanted {
            self.push(self.pack(piece, from, to));
        }
    }

    #[inline(always)]
    fn pawn_moves(&mut self, step: i8, targets: Bitboard) {
        let pawn = self.own(PieceKind::Pawn);
        for to in targets & self.wanted_pawn_targets(step) {
            self.push(self.pack(pawn, to.offset(-step), to));
        }
    }

    #[inline(always)]
    fn double_pushes(&mut self, step: i8, targets: Bitboard) {
        let pawn = self.own(PieceKind::Pawn);
        for to in targets & self.wanted_pawn_targets(step) {
            self.push(
                Move::new(to.offset(-step), to, pawn, Piece::NONE).flagged(Move::DOUBLE_PUSH),
            );
        }
    }

    #[inline(always)]
    fn promotions(&mut self, step: i8, targets: Bitboard) {
        for to in targets {
            let advance = self.pack(self.own(PieceKind::Pawn), to.offset(-step), to);
            for kind in PieceKind::PROMOTIONS {
                self.push(advance.promoting(self.own(kind)));
            }
        }
    }

    #[inline(always)]
    fn en_passant(&mut self, from: Square, to: Square) {
        let victim = Piece::new(!self.position.side_to_move(), PieceKind::Pawn);
        self.push(Move::new(from, to, self.own(PieceKind::Pawn), victim).flagged(Move::EN_PASSANT));
    }

    #[inline(always)]
    fn castle(&mut self, king: Square, rook: Square) {
        self.push(
            Move::new(king, rook, self.own(PieceKind::King), Piece::NONE).flagged(Move::CASTLE),
        );
    }
}
