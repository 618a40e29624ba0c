use bytemuck::must_cast;

use super::attacks::Approaches;
use super::{Bitboard, Color, Move, Piece, PieceKind, Square, attacks, castling, sliders};
use crate::platform::Cpu;

const PAWNS: usize = 0;
const KNIGHTS: usize = 1;
const DIAGONALS: usize = 2;
const STRAIGHTS: usize = 3;

/// For each piece, all ones for the sets that hold it: four by way of moving, then two by colour.
const MEMBERSHIP: [[u64; 8]; Piece::SLOTS] = {
    let (mut table, mut index) = ([[0; 8]; Piece::SLOTS], 0);
    while index < Piece::NONE.index() {
        let sets = &mut table[index];
        match PieceKind::ALL[index / 2] {
            PieceKind::Pawn => sets[PAWNS] = !0,
            PieceKind::Knight => sets[KNIGHTS] = !0,
            PieceKind::Bishop => sets[DIAGONALS] = !0,
            PieceKind::Rook => sets[STRAIGHTS] = !0,
            PieceKind::Queen => (sets[DIAGONALS], sets[STRAIGHTS]) = (!0, !0),
            PieceKind::King => {}
        }
        sets[4 + index % 2] = !0;
        index += 1;
    }
    table
};

/// For each king, a one in its byte of the two kings' squares.
const KING_BYTES: [u16; Piece::SLOTS] = {
    let mut table = [0; Piece::SLOTS];
    table[Piece::new(Color::White, PieceKind::King).index()] = u16::from_ne_bytes([1, 0]);
    table[Piece::new(Color::Black, PieceKind::King).index()] = u16::from_ne_bytes([0, 1]);
    table
};

/// All that decides which moves are legal, in one cache line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Board {
    /// Pieces by the way they move. A queen is among both the diagonal and the straight sliders.
    pub(super) movers: [Bitboard; 4],
    pub(super) colors: [Bitboard; 2],
    /// The rooks that may still castle.
    pub(super) castling: Bitboard,
    pub(super) kings: [Square; 2],
    pub(super) en_passant: Option<Square>,
    pub(super) side: Color,
}

impl Board {
    #[inline(always)]
    pub fn side_to_move(&self) -> Color {
        self.side
    }

    #[inline(always)]
    pub fn castling_rooks(&self) -> Bitboard {
        self.castling
    }

    /// The rook that `color` may still castle with on one side.
    pub fn castling_rook(&self, color: Color, kingside: bool) -> Option<Square> {
        let mut rooks = (self.castling & self.by_color(color)).into_iter();
        rooks.find(|&rook| castling::is_kingside(self.king(color), rook) == kingside)
    }

    #[inline(always)]
    pub fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    #[inline(always)]
    pub fn king(&self, color: Color) -> Square {
        self.kings[color.index()]
    }

    #[inline(always)]
    pub fn by_color(&self, color: Color) -> Bitboard {
        self.colors[color.index()]
    }

    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        self.colors[0] | self.colors[1]
    }

    /// The squares that do not hold the same on both boards.
    #[inline(always)]
    pub fn differences(&self, other: &Self) -> Bitboard {
        let mut squares = self.colors[0] ^ other.colors[0] | self.colors[1] ^ other.colors[1];
        for kind in 0..4 {
            squares |= self.movers[kind] ^ other.movers[kind];
        }
        squares
    }

    #[inline(always)]
    pub fn pawns(&self) -> Bitboard {
        self.movers[PAWNS]
    }

    #[inline(always)]
    pub fn knights(&self) -> Bitboard {
        self.movers[KNIGHTS]
    }

    /// Bishops and queens.
    #[inline(always)]
    pub fn diagonals(&self) -> Bitboard {
        self.movers[DIAGONALS]
    }

    /// Rooks and queens.
    #[inline(always)]
    pub fn straights(&self) -> Bitboard {
        self.movers[STRAIGHTS]
    }

    /// Everything but pawns and kings.
    #[inline(always)]
    pub fn non_pawns(&self) -> Bitboard {
        self.knights() | self.diagonals() | self.straights()
    }

    #[inline(always)]
    pub fn by_kind(&self, kind: PieceKind) -> Bitboard {
        match kind {
            PieceKind::Pawn => self.pawns(),
            PieceKind::Knight => self.knights(),
            PieceKind::Bishop => self.diagonals() & !self.straights(),
            PieceKind::Rook => self.straights() & !self.diagonals(),
            PieceKind::Queen => self.diagonals() & self.straights(),
            PieceKind::King => self.kings[0].bit() | self.kings[1].bit(),
        }
    }

    #[inline(always)]
    pub fn pieces(&self, color: Color, kind: PieceKind) -> Bitboard {
        self.by_color(color) & self.by_kind(kind)
    }

    /// The pieces of both sides that attack `square`, if only `occupied` blocked them.
    #[inline(always)]
    pub fn attackers(&self, cpu: impl Cpu, square: Square, occupied: Bitboard) -> Bitboard {
        let pawns = attacks::pawn(Color::Black, square) & self.by_color(Color::White)
            | attacks::pawn(Color::White, square) & self.by_color(Color::Black);
        pawns & self.pawns()
            | attacks::knight(square) & self.knights()
            | attacks::king(square) & self.by_kind(PieceKind::King)
            | sliders::bishop(cpu, square, occupied) & self.diagonals()
            | sliders::rook(cpu, square, occupied) & self.straights()
    }

    /// The squares that `color` attacks, leaving out its pieces that are not on `approaches`.
    /// Sliders see through the other king, which cannot escape along their line.
    #[inline(always)]
    pub fn attacked_by(&self, cpu: impl Cpu, color: Color, approaches: &Approaches) -> Bitboard {
        let own = self.by_color(color);
        let occupied = self.occupied() ^ self.king(!color).bit();
        let mut attacked =
            attacks::pawns(color, self.pawns() & own) | attacks::king(self.king(color));
        for from in self.knights() & own & approaches.knight {
            attacked |= attacks::knight(from);
        }
        for from in self.diagonals() & own & approaches.diagonal {
            attacked |= sliders::bishop(cpu, from, occupied);
        }
        for from in self.straights() & own & approaches.straight {
            attacked |= sliders::rook(cpu, from, occupied);
        }
        attacked
    }

    /// Whether taking en passant from `from` leaves the king safe. Two pawns leave one rank at
    /// once, which pins do not describe, so this looks at the board that would result.
    #[inline(always)]
    pub fn en_passant_is_safe(&self, cpu: impl Cpu, us: Color, from: Square, to: Square) -> bool {
        let occupied = self.occupied() ^ from.bit() ^ to.bit() ^ to.offset(-us.forward()).bit();
        (self.attackers(cpu, self.king(us), occupied) & self.by_color(!us) & occupied).is_empty()
    }

    /// Whether no series of moves can mate: a lone knight, or only bishops on one colour.
    #[inline(always)]
    pub fn has_insufficient_material(&self) -> bool {
        if (self.pawns() | self.straights()).any() {
            return false;
        }
        let one_color = |squares: Bitboard| (self.diagonals() & squares).is_empty();
        let like_bishops = one_color(Bitboard::DARK_SQUARES) || one_color(!Bitboard::DARK_SQUARES);
        !self.non_pawns().several() || self.knights().is_empty() && like_bishops
    }

    /// On a copy of `parent`, takes the moving man from one square to the other and passes the turn.
    #[inline(always)]
    pub(super) fn step(&mut self, parent: &Self, mv: Move) {
        let (mut board, from, to) = (*parent, mv.from(), mv.to());
        board.toggle(mv.piece(), from.bit() | to.bit());
        board.toggle(mv.victim(), to.bit());
        (self.movers, self.colors) = (board.movers, board.colors);
        let step = (from.index() ^ to.index()) as u16 * KING_BYTES[mv.piece().index()];
        self.kings = must_cast(must_cast::<_, u16>(parent.kings) ^ step);
        (self.side, self.en_passant) = (!parent.side, None);
    }

    /// Puts `piece` on those of `squares` where it is absent, and takes it off the others.
    #[inline(always)]
    pub(super) fn toggle(&mut self, piece: Piece, squares: Bitboard) {
        let sets = &MEMBERSHIP[piece.index()];
        for (set, member) in self.movers.iter_mut().zip(&sets[..4]) {
            set.0 ^= squares.0 & member;
        }
        for (set, member) in self.colors.iter_mut().zip(&sets[4..]) {
            set.0 ^= squares.0 & member;
        }
    }
}
