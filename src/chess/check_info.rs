use super::{Bitboard, Board, Color, Square, attacks};

/// The checks and pins on one king: what turns possible moves into legal ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CheckInfo {
    pub checkers: Bitboard,
    /// The lines from the king to each rook or queen that pins a piece, the pinner included.
    pub straight_pins: Bitboard,
    /// The same for bishops and queens.
    pub diagonal_pins: Bitboard,
}

impl CheckInfo {
    #[inline(always)]
    pub fn of(board: &Board, us: Color) -> Self {
        let (king, enemies) = (board.king(us), board.by_color(!us));
        let leapers =
            attacks::knight(king) & board.knights() | attacks::pawn(us, king) & board.pawns();
        let mut checkers = leapers & enemies;
        let straights = attacks::straight_rays(king) & board.straights() & enemies;
        let diagonals = attacks::diagonal_rays(king) & board.diagonals() & enemies;
        if (straights | diagonals).is_empty() {
            return Self {
                checkers,
                ..Self::default()
            };
        }
        let straight_pins = trace_sliders(board, us, king, straights, &mut checkers);
        let diagonal_pins = trace_sliders(board, us, king, diagonals, &mut checkers);
        Self {
            checkers,
            straight_pins,
            diagonal_pins,
        }
    }

    #[inline(always)]
    pub fn pins(&self) -> Bitboard {
        self.straight_pins | self.diagonal_pins
    }

    /// Where a piece other than the king must land to answer any check.
    #[inline(always)]
    pub fn check_mask(&self, king: Square) -> Bitboard {
        if self.checkers.is_empty() {
            Bitboard::FULL
        } else if self.checkers.several() {
            Bitboard::EMPTY
        } else {
            self.checkers | attacks::between(king, self.checkers.first())
        }
    }
}

/// Sorts the sliders in line with the king into checkers and pinners, and returns the pin lines.
#[inline(always)]
fn trace_sliders(
    board: &Board,
    us: Color,
    king: Square,
    sliders: Bitboard,
    checkers: &mut Bitboard,
) -> Bitboard {
    let mut pins = Bitboard::EMPTY;
    for slider in sliders {
        let line = attacks::between(king, slider);
        let blockers = line & board.occupied();
        if blockers.several() {
            continue;
        }
        if blockers.is_empty() {
            *checkers |= slider.bit();
        } else if (blockers & board.by_color(us)).any() {
            pins |= line | slider.bit();
        }
    }
    pins
}
