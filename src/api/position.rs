//! Positions.

use std::hash::{Hash, Hasher};
use std::str::FromStr;

use super::position_id::PositionId;
use super::{
    Bitboard, CastlingSide, Color, FenError, IllegalMove, Move, MoveList, ParseMoveError, Piece,
    PieceKind, Square,
};
use crate::chess::{self as inner, BarePosition};
use crate::engine::polyglot_key;
use crate::notation::{fen, san};
use crate::platform::{Baseline, CodePath, dispatch, enter};

/// A playable position of chess or Chess960: all that a FEN says. It is parsed and displayed as one,
/// with all six fields. Castling rights that only Chess960 allows are written as files.
///
/// It knows nothing of repetitions, which need a [`Game`](super::Game).
///
/// ```
/// use cavalcade::Position;
///
/// let position: Position = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1".parse()?;
/// let mut mates = Vec::new();
/// for mv in position.legal_moves() {
///     if position.after(mv)?.is_checkmate() {
///         mates.push(position.san(mv)?);
///     }
/// }
/// assert_eq!(mates, ["Ra8#"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, derive_more::Debug, derive_more::Display, derive_more::PartialEq, Eq)]
#[display("{}", fen::write(&self.inner()))]
#[debug("Position({self})")]
pub struct Position {
    bare: BarePosition,
    #[partial_eq(skip)]
    id: PositionId,
}

impl Position {
    pub(super) fn wrap(position: &inner::Position) -> Self {
        Self {
            bare: BarePosition::of(position),
            id: PositionId::new(),
        }
    }

    pub(super) fn inner(&self) -> inner::Position {
        self.bare.to_position()
    }

    /// The start of a standard game.
    pub fn start() -> Self {
        Self::wrap(&inner::Position::start())
    }

    /// The start of Chess960 with this number, where 518 is the standard one. None above 959.
    pub fn chess960(number: u32) -> Option<Self> {
        Self::double_chess960(number, number)
    }

    /// The start of double Chess960, in which each side has a number of its own. None above 959.
    pub fn double_chess960(white: u32, black: u32) -> Option<Self> {
        let numbers = [white as usize, black as usize];
        (white.max(black) < 960).then(|| Self::wrap(&inner::Position::double_chess960(numbers)))
    }

    /// Reads a FEN, X-FEN or Shredder FEN. The fields after the side to move may be left out.
    /// Castling rights and an en-passant square that cannot be used are dropped.
    ///
    /// # Errors
    /// If the text is not a FEN, a side has not exactly one king, a pawn is on a back rank, or the
    /// side that is not to move is in check.
    pub fn from_fen(text: &str) -> Result<Self, FenError> {
        Ok(Self::wrap(
            &fen::parse_guessing_variant(text).map_err(FenError)?,
        ))
    }

    /// Every legal move, in no promised order.
    #[inline]
    pub fn legal_moves(&self) -> MoveList {
        let mut list = MoveList {
            moves: inner::MoveList::new(),
            origin: self.id,
        };
        append_moves(&self.bare, &mut list.moves);
        list
    }

    /// How many legal moves there are. This is quicker than listing them.
    pub fn count_legal_moves(&self) -> usize {
        dispatch!(CodePath::chosen(), |cpu| enter!(
            cpu,
            self.bare.count_moves(cpu)
        )) as usize
    }

    /// Whether `mv` is among [`legal_moves`](Self::legal_moves).
    #[inline(always)]
    pub fn is_legal(&self, mv: Move) -> bool {
        mv.origin == self.id || is_among_moves(self.bare, mv.inner)
    }

    /// Makes `mv`.
    ///
    /// # Errors
    /// If it is not legal here. The position is then unchanged.
    #[inline(always)]
    pub fn play(&mut self, mv: Move) -> Result<(), IllegalMove> {
        *self = self.after(mv)?;
        Ok(())
    }

    /// The position after `mv`.
    ///
    /// # Errors
    /// If it is not legal here.
    #[inline(always)]
    pub fn after(&self, mv: Move) -> Result<Self, IllegalMove> {
        let mv = self.checked(mv)?;
        Ok(Self {
            bare: self.bare.after(mv),
            id: self.id.after(mv),
        })
    }

    /// The position after a null move, which only passes the turn. It counts towards the fifty-move
    /// rule, and ends any right to take en passant. None if the side to move is in check.
    pub fn after_null_move(&self) -> Option<Self> {
        (!self.is_check()).then(|| Self::wrap(&self.inner().after_null_move()))
    }

    /// The legal move that `text` names: in algebraic notation, read as loosely as people write
    /// it, or in coordinates, with either form of castling.
    ///
    /// ```
    /// let start = cavalcade::Position::start();
    /// assert_eq!(start.parse_move("Nf3")?, start.parse_move("g1f3")?);
    /// assert!(start.parse_move("Ke2").is_err());
    /// # Ok::<(), cavalcade::ParseMoveError>(())
    /// ```
    ///
    /// # Errors
    /// If it names no legal move, or several.
    pub fn parse_move(&self, text: &str) -> Result<Move, ParseMoveError> {
        san::parse(&self.inner(), text)
            .map(Move::wrap)
            .map_err(ParseMoveError)
    }

    /// `mv` in standard algebraic notation, such as `Nbd7`, `O-O` or `exd8=Q#`.
    ///
    /// # Errors
    /// If it is not legal here.
    pub fn san(&self, mv: Move) -> Result<String, IllegalMove> {
        Ok(san::write(&self.inner(), self.checked(mv)?))
    }

    #[inline(always)]
    pub(super) fn checked(&self, mv: Move) -> Result<inner::Move, IllegalMove> {
        self.is_legal(mv).then_some(mv.inner).ok_or(IllegalMove(mv))
    }

    /// Whose move it is.
    #[inline]
    pub fn side_to_move(&self) -> Color {
        self.bare.side
    }

    /// The piece on `square`, if any.
    #[inline]
    pub fn piece_on(&self, square: Square) -> Option<Piece> {
        self.bare.board().find_piece(square).map(Piece::wrap)
    }

    /// Every piece with its square, from a1 to h8.
    #[inline]
    pub fn pieces(&self) -> impl Iterator<Item = (Square, Piece)> {
        let squares = self.bare.board().occupied().into_iter();
        squares.filter_map(|square| Some((square, self.piece_on(square)?)))
    }

    /// The squares that have a piece on them.
    #[inline]
    pub fn occupied(&self) -> Bitboard {
        Bitboard(self.bare.board().occupied().0)
    }

    /// Where the pieces of `color` stand.
    #[inline]
    pub fn by_color(&self, color: Color) -> Bitboard {
        Bitboard(self.bare.board().by_color(color).0)
    }

    /// Where both sides' pieces of one `kind` stand.
    #[inline]
    pub fn by_kind(&self, kind: PieceKind) -> Bitboard {
        Bitboard(self.bare.board().by_kind(kind).0)
    }

    /// The pieces of `color` that attack or defend `square`, pinned or not.
    #[inline]
    pub fn attackers(&self, square: Square, color: Color) -> Bitboard {
        let board = self.bare.board();
        let all = board.attackers(Baseline, square, board.occupied());
        Bitboard(all.0) & self.by_color(color)
    }

    /// The pieces that give check.
    pub fn checkers(&self) -> Bitboard {
        self.attackers(self.king(self.side_to_move()), !self.side_to_move())
    }

    /// Where the king of `color` stands.
    #[inline]
    pub fn king(&self, color: Color) -> Square {
        self.bare.board().king(color)
    }

    /// The rook that `color` may still castle with on `side`, if it has that right.
    pub fn castling_rook(&self, color: Color, side: CastlingSide) -> Option<Square> {
        let is_kingside = side == CastlingSide::Kingside;
        self.bare.board().castling_rook(color, is_kingside)
    }

    /// Whether some castling right exists only in Chess960.
    pub fn needs_chess960(&self) -> bool {
        self.inner().needs_chess960()
    }

    /// The square that a pawn has just crossed, if it can legally be taken there.
    pub fn en_passant(&self) -> Option<Square> {
        self.bare.en_passant
    }

    /// Plies since the last capture or pawn move.
    pub fn halfmove_clock(&self) -> u32 {
        self.bare.halfmove_clock.into()
    }

    /// The number of the move, from 1.
    pub fn fullmove_number(&self) -> u32 {
        self.bare.fullmove_number
    }

    /// Whether the side to move is in check.
    #[inline]
    pub fn is_check(&self) -> bool {
        self.bare.in_check()
    }

    /// Whether the side to move is in check, and has no legal move.
    pub fn is_checkmate(&self) -> bool {
        self.is_check() && self.count_legal_moves() == 0
    }

    /// Whether the side to move is not in check, and has no legal move.
    pub fn is_stalemate(&self) -> bool {
        !self.is_check() && self.count_legal_moves() == 0
    }

    /// A Zobrist key, equal for positions that count as the same under the repetition rule.
    /// It is worked out on each call, and its value may differ in another version of this crate.
    pub fn key(&self) -> u64 {
        self.bare.key()
    }

    /// The key under which Polyglot opening books list the position. It is the same in every version.
    ///
    /// The format counts an en-passant square even where the capture is illegal, which a position
    /// forgets. [`Game::polyglot_key`](super::Game::polyglot_key) is right in that rare case too.
    pub fn polyglot_key(&self) -> u64 {
        polyglot_key(&self.inner(), self.en_passant())
    }
}

fn append_moves(position: &BarePosition, moves: &mut inner::MoveList) {
    dispatch!(CodePath::chosen(), |cpu| enter!(
        cpu,
        position.for_each_move(
            cpu,
            #[inline(always)]
            |mv| moves.push(mv)
        )
    ))
}

#[cold]
fn is_among_moves(position: BarePosition, mv: inner::Move) -> bool {
    let mut moves = inner::MoveList::new();
    append_moves(&position, &mut moves);
    moves.contains(&mv)
}

impl Default for Position {
    fn default() -> Self {
        Self::start()
    }
}

impl Hash for Position {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl FromStr for Position {
    type Err = FenError;

    fn from_str(text: &str) -> Result<Self, FenError> {
        Self::from_fen(text)
    }
}
