//! Moves, and lists of them.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};

use super::position_id::PositionId;
use super::{CastlingSide, Piece, PieceKind, Square};
use crate::chess as inner;
use crate::notation::coordinate;

/// A move that is legal in some position, from [`legal_moves`](super::Position::legal_moves) or
/// [`parse_move`](super::Position::parse_move).
///
/// It is displayed in the coordinates of UCI, such as `e2e4`, `e7e8q` and `e1g1`.
#[derive(Clone, Copy, derive_more::Debug, derive_more::Display, derive_more::PartialEq, Eq)]
#[display("{}", coordinate::write(*inner, false))]
#[debug("{self}")]
pub struct Move {
    pub(super) inner: inner::Move,
    #[partial_eq(skip)]
    pub(super) origin: PositionId,
}

impl Move {
    /// A move that will get a full check wherever it is played.
    pub(super) fn wrap(inner: inner::Move) -> Self {
        Self {
            inner,
            origin: PositionId::default(),
        }
    }

    pub(super) fn wrap_all(moves: &[inner::Move]) -> Vec<Self> {
        moves.iter().copied().map(Self::wrap).collect()
    }

    /// The square that the piece leaves.
    #[inline]
    pub fn from(self) -> Square {
        self.inner.from()
    }

    /// The square that the piece reaches. In castling, that is the king's.
    #[inline]
    pub fn to(self) -> Square {
        self.inner.arrival().1
    }

    /// The piece that moves.
    #[inline]
    pub fn piece(self) -> Piece {
        Piece::wrap(self.inner.piece())
    }

    /// What it takes, if anything.
    #[inline]
    pub fn captured(self) -> Option<PieceKind> {
        self.inner.captured().map(inner::Piece::kind)
    }

    /// What the pawn becomes, if this is a promotion.
    #[inline]
    pub fn promotion(self) -> Option<PieceKind> {
        self.inner.promotion().map(inner::Piece::kind)
    }

    /// Whether it takes en passant.
    #[inline]
    pub fn is_en_passant(self) -> bool {
        self.inner.is_en_passant()
    }

    /// The side, if this is castling.
    #[inline]
    pub fn castling(self) -> Option<CastlingSide> {
        let is_kingside = inner::castling::is_kingside(self.inner.from(), self.inner.to());
        let side = [CastlingSide::Queenside, CastlingSide::Kingside][usize::from(is_kingside)];
        self.inner.is_castle().then_some(side)
    }

    /// The coordinates under `UCI_Chess960`, where castling is always the king taking its rook.
    /// [`Display`](std::fmt::Display) writes it so only if the king or the rook starts on an unusual file.
    pub fn to_chess960_string(self) -> String {
        coordinate::write(self.inner, true)
    }
}

impl Hash for Move {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.inner.short().0.hash(state);
    }
}

/// A position's legal moves, held without allocation.
#[derive(Clone, derive_more::Debug)]
#[debug("{:?}", Vec::from_iter(self))]
pub struct MoveList {
    pub(super) moves: inner::MoveList,
    pub(super) origin: PositionId,
}

impl MoveList {
    /// How many moves it holds.
    #[inline]
    pub fn len(&self) -> usize {
        self.moves.len()
    }

    /// Whether it holds none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    /// The move at `index`, if there are so many.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Move> {
        let (&inner, origin) = (self.moves.get(index)?, self.origin);
        Some(Move { inner, origin })
    }

    /// Whether it holds `mv`.
    pub fn contains(&self, mv: Move) -> bool {
        self.moves.contains(&mv.inner)
    }

    /// Its moves, in order.
    #[inline]
    pub fn iter(&self) -> MoveIter<&Self> {
        self.into_iter()
    }

    /// Keeps only the moves that `keep` accepts, in their order.
    pub fn retain(&mut self, mut keep: impl FnMut(Move) -> bool) {
        let origin = self.origin;
        self.moves.retain(|&mut inner| keep(Move { inner, origin }));
    }

    /// Puts the moves with the least keys first. Those with equal keys may change places.
    pub fn sort_unstable_by_key<K: Ord>(&mut self, mut key: impl FnMut(Move) -> K) {
        let origin = self.origin;
        self.moves
            .sort_unstable_by_key(|&inner| key(Move { inner, origin }));
    }
}

impl IntoIterator for &MoveList {
    type Item = Move;
    type IntoIter = MoveIter<Self>;

    #[inline]
    fn into_iter(self) -> MoveIter<Self> {
        MoveIter {
            list: self,
            next: 0,
        }
    }
}

impl IntoIterator for MoveList {
    type Item = Move;
    type IntoIter = MoveIter<Self>;

    #[inline]
    fn into_iter(self) -> MoveIter<Self> {
        MoveIter {
            list: self,
            next: 0,
        }
    }
}

/// The moves of a [`MoveList`], which it owns or borrows.
#[derive(Clone, Debug)]
pub struct MoveIter<L> {
    list: L,
    next: usize,
}

impl<L: Borrow<MoveList>> Iterator for MoveIter<L> {
    type Item = Move;

    #[inline]
    fn next(&mut self) -> Option<Move> {
        let mv = self.list.borrow().get(self.next)?;
        self.next += 1;
        Some(mv)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.list.borrow().len() - self.next;
        (left, Some(left))
    }
}

impl<L: Borrow<MoveList>> ExactSizeIterator for MoveIter<L> {}
