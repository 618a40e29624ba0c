use arrayvec::ArrayVec;

use super::{Piece, PieceKind, Square, castling};

/// No game reaches more than 218 moves, and no arrangement of pieces at all more than 288.
pub const MAX_MOVES: usize = 288;

pub type MoveList = ArrayVec<Move, MAX_MOVES>;

/// A move in 28 bits. Castling is written as the king taking its own rook.
///
/// | Bits | 0–5 | 6–11 | 12–15 | 16–19 | 20–23 | 24–27 |
/// |---|---|---|---|---|---|---|
/// | | from | to | promoted piece | moving piece | captured piece | flags |
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Zeroable)]
pub struct Move(u32);

/// The low 16 bits of a move, which identify it within its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShortMove(pub u16);

impl ShortMove {
    /// A move that does not promote.
    #[inline(always)]
    pub const fn new(from: Square, to: Square) -> Self {
        Self((from.index() | to.index() << 6) as u16)
    }
}

/// A piece that leaves or enters a square.
pub type Change = (Piece, Square);

impl Move {
    pub(super) const EN_PASSANT: u32 = 1 << 24;
    pub(super) const DOUBLE_PUSH: u32 = 1 << 25;
    pub(super) const CASTLE: u32 = 1 << 26;
    const PROMOTION_BITS: u32 = 15 << 12;
    const CAPTURE_BITS: u32 = 15 << 20;
    const NO_CAPTURE: u32 = (Piece::NONE.index() as u32) << 20;

    #[inline(always)]
    pub(super) const fn new(from: Square, to: Square, piece: Piece, captured: Piece) -> Self {
        Self((from.index() | to.index() << 6 | piece.index() << 16 | captured.index() << 20) as u32)
    }

    #[inline(always)]
    pub(super) const fn flagged(self, flag: u32) -> Self {
        Self(self.0 | flag)
    }

    #[inline(always)]
    pub(super) const fn promoting(self, piece: Piece) -> Self {
        Self(self.0 | (piece.index() as u32) << 12)
    }

    #[inline(always)]
    pub const fn short(self) -> ShortMove {
        ShortMove(self.0 as u16)
    }

    #[inline(always)]
    pub const fn from(self) -> Square {
        Square::from_index(self.0 as usize)
    }

    #[inline(always)]
    pub const fn to(self) -> Square {
        Square::from_index(self.0 as usize >> 6)
    }

    #[inline(always)]
    pub const fn piece(self) -> Piece {
        Piece::from_bits(self.0 >> 16)
    }

    #[inline(always)]
    pub fn captured(self) -> Option<Piece> {
        self.victim().present()
    }

    /// The captured piece, or [`Piece::NONE`].
    #[inline(always)]
    pub const fn victim(self) -> Piece {
        Piece::from_bits(self.0 >> 20)
    }

    /// The index of the captured piece's kind, or 6 if there is none. Always below 8.
    #[inline(always)]
    pub const fn victim_index(self) -> usize {
        self.victim().index() / 2
    }

    #[inline(always)]
    pub const fn promotion(self) -> Option<Piece> {
        if self.0 & Self::PROMOTION_BITS == 0 {
            None
        } else {
            Some(Piece::from_bits(self.0 >> 12))
        }
    }

    #[inline(always)]
    pub fn is_underpromotion(self) -> bool {
        self.promotion()
            .is_some_and(|piece| piece.kind() != PieceKind::Queen)
    }

    /// Not a promotion, castling or en passant.
    #[inline(always)]
    pub const fn is_ordinary(self) -> bool {
        self.0 & (Self::PROMOTION_BITS | Self::CASTLE | Self::EN_PASSANT) == 0
    }

    /// Neither a capture nor a promotion.
    #[inline(always)]
    pub const fn is_quiet(self) -> bool {
        self.0 & (Self::PROMOTION_BITS | Self::CAPTURE_BITS) == Self::NO_CAPTURE
    }

    #[inline(always)]
    pub const fn is_en_passant(self) -> bool {
        self.0 & Self::EN_PASSANT != 0
    }

    #[inline(always)]
    pub const fn is_double_push(self) -> bool {
        self.0 & Self::DOUBLE_PUSH != 0
    }

    #[inline(always)]
    pub const fn is_castle(self) -> bool {
        self.0 & Self::CASTLE != 0
    }

    /// Whether the move restarts the fifty-move count.
    #[inline(always)]
    pub fn is_zeroing(self) -> bool {
        (self.victim() != Piece::NONE) | (self.piece().kind() == PieceKind::Pawn)
    }

    /// The moving piece where it starts.
    #[inline(always)]
    pub const fn departure(self) -> Change {
        (self.piece(), self.from())
    }

    /// The moving piece as and where it ends.
    #[inline(always)]
    pub fn arrival(self) -> Change {
        if self.is_castle() {
            return (
                self.piece(),
                castling::destinations(self.from(), self.to()).0,
            );
        }
        (self.promotion().unwrap_or(self.piece()), self.to())
    }

    /// Where the captured piece stands, which en passant is not where the pawn lands.
    #[inline(always)]
    pub const fn capture_square(self) -> Square {
        Square::from_index(self.to().index() ^ if self.is_en_passant() { 8 } else { 0 })
    }

    /// For a castling move, the rook where it starts and where it ends.
    #[inline(always)]
    pub fn rook_changes(self) -> (Change, Change) {
        let rook = Piece::new(self.piece().color(), PieceKind::Rook);
        (
            (rook, self.to()),
            (rook, castling::destinations(self.from(), self.to()).1),
        )
    }
}
