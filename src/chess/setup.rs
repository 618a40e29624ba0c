//! Positions from loose parts, checked and tidied.

use super::{Bitboard, CheckInfo, Color, Piece, PieceKind, Position, Square, attacks, castling};
use crate::platform::Random;

/// A position as someone described it.
#[derive(Clone, Debug)]
pub struct Setup {
    pub pieces: [Option<Piece>; 64],
    pub side_to_move: Color,
    pub castling_rooks: Bitboard,
    pub en_passant: Option<Square>,
    pub halfmove_clock: u16,
    pub fullmove_number: u32,
}

/// Why a set-up is illegal. A position that can be played, but not reached in a game, is accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// This side has this many kings, and not one.
    #[error("{0} has {1} kings, and needs exactly one")]
    KingCount(Color, u32),
    /// A pawn stands on this square of the first or the last rank.
    #[error("there is a pawn on {0}, on the first or last rank")]
    PawnOnBackRank(Square),
    /// This side is in check, though the other is to move.
    #[error("{0} is in check, but it is not {0}'s move")]
    OpponentInCheck(Color),
    /// This square is named for castling, but has no rook on the back rank beside its own king, or
    /// a rook further out on that side is named too.
    #[error("{0} has no rook that could have the right to castle")]
    CastlingRight(Square),
    /// This is the en-passant square, but no pawn can just have crossed it.
    #[error("no pawn can just have crossed {0}, the en-passant square")]
    EnPassant(Square),
}

impl Setup {
    pub fn empty() -> Self {
        Self {
            pieces: [None; 64],
            side_to_move: Color::White,
            castling_rooks: Bitboard::EMPTY,
            en_passant: None,
            halfmove_clock: 0,
            fullmove_number: 1,
        }
    }

    pub fn of(position: &Position) -> Self {
        Self {
            pieces: std::array::from_fn(|index| position.piece_on(Square::from_index(index))),
            side_to_move: position.side_to_move(),
            castling_rooks: position.castling_rooks(),
            en_passant: position.en_passant(),
            halfmove_clock: position.halfmove_clock,
            fullmove_number: position.fullmove_number,
        }
    }

    pub fn squares_of(&self, color: Color, kind: PieceKind) -> Bitboard {
        let holds = |square: &Square| self.pieces[square.index()] == Some(Piece::new(color, kind));
        Bitboard::FULL.into_iter().filter(holds).collect()
    }

    /// Checks the position. Castling rights and an en-passant square that cannot be used are dropped.
    pub fn into_position(self) -> Result<Position, SetupError> {
        for color in Color::BOTH {
            let kings = self.squares_of(color, PieceKind::King).len();
            let stranded =
                self.squares_of(color, PieceKind::Pawn) & (Bitboard::rank(0) | Bitboard::rank(7));
            if kings != 1 {
                return Err(SetupError::KingCount(color, kings));
            } else if stranded.any() {
                return Err(SetupError::PawnOnBackRank(stranded.first()));
            }
        }
        let castling = self.usable_rooks(Color::White) | self.usable_rooks(Color::Black);
        let en_passant = self
            .en_passant
            .filter(|&square| self.was_just_crossed(square));
        let mut position =
            Position::assemble(&self.pieces, self.side_to_move, castling, en_passant);
        position.halfmove_clock = self.halfmove_clock;
        position.fullmove_number = self.fullmove_number.max(1);

        let waiting = !self.side_to_move;
        let kings_touch = attacks::king(position.king(waiting)).contains(position.king(!waiting));
        if kings_touch || CheckInfo::of(&position, waiting).checkers.any() {
            return Err(SetupError::OpponentInCheck(waiting));
        }
        Ok(position)
    }

    /// As [`Self::into_position`], but what that would drop for being impossible is an error.
    pub fn to_exact_position(&self) -> Result<Position, SetupError> {
        let position = self.clone().into_position()?;
        let dropped = self.castling_rooks & !position.castling_rooks();
        match self.en_passant {
            _ if dropped.any() => Err(SetupError::CastlingRight(dropped.first())),
            Some(square) if !self.was_just_crossed(square) => Err(SetupError::EnPassant(square)),
            _ => Ok(position),
        }
    }

    /// At most one rook on each side of a king that is on its back rank.
    fn usable_rooks(&self, color: Color) -> Bitboard {
        let home = Bitboard::relative_rank(color, 0);
        let king = self.squares_of(color, PieceKind::King).first();
        let claimed = self.castling_rooks & self.squares_of(color, PieceKind::Rook) & home;
        let is_kingside = |&rook: &Square| castling::is_kingside(king, rook);
        let queenside = claimed.into_iter().find(|rook| !is_kingside(rook));
        let kingside = claimed.into_iter().last().filter(is_kingside);
        let usable = queenside.into_iter().chain(kingside);
        usable.filter(|_| home.contains(king)).collect()
    }

    pub fn was_just_crossed(&self, square: Square) -> bool {
        let mover = !self.side_to_move;
        let on = |steps: i8| self.pieces[square.offset(steps * mover.forward()).index()];
        square.relative_to(mover).rank() == 2
            && [on(-1), on(0), on(1)] == [None, None, Some(Piece::new(mover, PieceKind::Pawn))]
    }
}

impl Position {
    pub fn start() -> Self {
        use PieceKind::{Bishop, King, Knight, Queen, Rook};
        Self::from_back_ranks([[Rook, Knight, Bishop, Queen, King, Bishop, Knight, Rook]; 2])
    }

    /// The Chess960 start with this number in Scharnagl's order, modulo 960. The usual one is 518.
    pub fn chess960(number: usize) -> Self {
        Self::double_chess960([number; 2])
    }

    /// The same with a number for each side, White's first. Its digits, in the bases 4, 4, 6 and 10,
    /// place the light bishop, the dark bishop, the queen and the pair of knights.
    pub fn double_chess960(numbers: [usize; 2]) -> Self {
        Self::from_back_ranks(numbers.map(|number| {
            let bishops = [2 * (number % 4) + 1, 2 * (number / 4 % 4)];
            let pairs = (0..4).flat_map(|first| (first..4).map(move |second| (first, second)));
            let (first, second) = pairs.cycle().nth(number % 960 / 96).unwrap_or_default();
            back_rank(bishops, [number / 16 % 6, first, second])
        }))
    }

    /// A Chess960 start, with a back rank drawn for each side.
    #[cfg(feature = "internal")]
    pub fn random_start(random: &mut Random) -> Self {
        Self::from_back_ranks([random_back_rank(random), random_back_rank(random)])
    }

    /// The position after `plies` random moves, or where the game ends before that.
    #[must_use]
    pub fn after_random_moves(mut self, plies: usize, random: &mut Random) -> Self {
        for _ in 0..plies {
            let Some(&mv) = random.choose(&self.legal_moves()) else {
                break;
            };
            self = self.after(mv);
        }
        self
    }

    fn from_back_ranks(ranks: [[PieceKind; 8]; 2]) -> Self {
        let (mut pieces, mut rooks) = ([None; 64], Bitboard::EMPTY);
        for color in Color::BOTH {
            for (file, kind) in ranks[color.index()].into_iter().enumerate() {
                let home = Square::at(file, 0).relative_to(color);
                pieces[home.index()] = Some(Piece::new(color, kind));
                pieces[home.offset(color.forward()).index()] =
                    Some(Piece::new(color, PieceKind::Pawn));
                if kind == PieceKind::Rook {
                    rooks |= home.bit();
                }
            }
        }
        Self::assemble(&pieces, Color::White, rooks, None)
    }

    /// Whether some castling right exists only in Chess960.
    pub fn needs_chess960(&self) -> bool {
        self.castling_rooks().into_iter().any(|rook| {
            let king = self.king(Color::white_if(rook.rank() == 0));
            king.file() != 4 || !matches!(rook.file(), 0 | 7)
        })
    }
}

#[cfg(feature = "internal")]
fn random_back_rank(random: &mut Random) -> [PieceKind; 8] {
    let bishops = [2 * random.below(4), 2 * random.below(4) + 1];
    back_rank(bishops, [6, 5, 4].map(|free| random.below(free)))
}

/// The queen and then each knight take the free file that `places` counts to. The king stands
/// between the rooks on those left.
fn back_rank(bishops: [usize; 2], places: [usize; 3]) -> [PieceKind; 8] {
    use PieceKind::{Bishop, King, Knight, Queen, Rook};
    let mut rank = [Rook; 8];
    let mut free: Vec<_> = (0..8).filter(|file| !bishops.contains(file)).collect();
    for (kind, place) in [Queen, Knight, Knight].into_iter().zip(places) {
        rank[free.remove(place)] = kind;
    }
    (rank[bishops[0]], rank[bishops[1]], rank[free[1]]) = (Bishop, Bishop, King);
    rank
}

impl Default for Position {
    fn default() -> Self {
        Self::start()
    }
}
