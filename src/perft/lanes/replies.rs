//! Counts the legal moves on several boards at once. Each lane holds the same parent after a
//! different move, so the side to reply has its men on the same squares in all, but for a capture.

use super::attacks::{Lines, fill, of_king_and_pawns, of_knights, step};
use crate::chess::{Bitboard, Board, Color, PieceKind, attacks, castling};
use crate::platform::Lanes;

/// The boards after the opponent of `us` has moved, in each lane, from one square to another.
pub struct Boards<'a, V> {
    parent: &'a Board,
    us: Color,
    king: &'static Lines,
    from: V,
    to: V,
    ours: V,
    theirs: V,
}

/// What the opponent's pieces do to our king.
struct Pressure<V> {
    /// Right only on the squares that the king might step to or castle across.
    attacked: V,
    checkers: V,
    /// Where a slider's line meets the king's: on the piece that it pins, or all along a check.
    meetings: V,
}

impl<'a, V: Lanes> Boards<'a, V> {
    /// `us` should be a constant. A lane with no squares holds the board after a pass.
    #[inline(always)]
    pub fn new(parent: &'a Board, us: Color, from: V, to: V) -> Self {
        Self {
            parent,
            us,
            king: Lines::through(parent.king(us)),
            from,
            to,
            ours: to.splat(parent.by_color(us).0) & !to,
            theirs: to.splat(parent.by_color(!us).0) ^ from ^ to,
        }
    }

    /// The number of our moves in each lane. `rooks` are those that may castle unless the
    /// opponent's men prevent it.
    #[inline(always)]
    pub fn count(&self, rooks: Bitboard) -> V {
        let (zero, occupied) = (self.all(0), self.ours | self.theirs);
        let Pressure {
            attacked,
            checkers,
            meetings,
        } = self.pressure(rooks.any());
        let pinned = meetings & self.ours;

        // Sums are kept by rank, in a byte each: no square is the target of more than 25 moves.
        let steps = self.all(attacks::king(self.parent.king(self.us)).0);
        let mut counts = (steps & !self.ours & !attacked).count_in_bytes();
        counts = counts.plus(if (checkers | pinned).intersects(checkers | pinned) {
            let at_most_one = (checkers & checkers.minus(self.all(1))).equals(zero);
            let check_mask =
                (checkers | meetings & !occupied | checkers.equals(zero)) & at_most_one;
            self.count_men(pinned, check_mask & !self.ours)
        } else {
            self.count_men(zero, !self.ours)
        });
        for rook in rooks {
            let path = castling::path(self.parent.king(self.us), rook);
            let hindrances = occupied & self.all(path.must_be_empty.0)
                | attacked & self.all(path.must_be_safe.0)
                | (self.theirs | pinned) & self.all(rook.bit().0);
            counts = counts.plus(hindrances.equals(zero) & self.all(1));
        }
        counts.sum_bytes()
    }

    #[inline(always)]
    fn all(&self, word: u64) -> V {
        self.to.splat(word)
    }

    /// Those of the opponent's men that were on `squares`, where they are now.
    #[inline(always)]
    fn moved(&self, squares: Bitboard) -> V {
        let men = self.all((squares & self.parent.by_color(!self.us)).0);
        men ^ (self.from | self.to) & (men & self.from).equals(self.from)
    }

    /// Men that the opponent lacks, or that are too far away, cost nothing.
    #[inline(always)]
    fn pressure(&self, may_castle: bool) -> Pressure<V> {
        let (parent, us) = (self.parent, self.us);
        let (king, theirs) = (parent.king(us), parent.by_color(!us));
        let mut pressure = Pressure {
            attacked: self.all(0),
            checkers: self.all(0),
            meetings: self.all(0),
        };
        if self.is_king_or_pawn_near(may_castle) {
            let their_king = self.moved(parent.king(!us).bit());
            let pawns = self.moved(parent.pawns());
            pressure.attacked = of_king_and_pawns(their_king, pawns, -us.forward());
            pressure.checkers = pawns & self.all(attacks::pawn(us, king).0);
        }
        if (parent.knights() & theirs).any() {
            let knights = self.moved(parent.knights());
            pressure.attacked = pressure.attacked | of_knights(knights);
            pressure.checkers = pressure.checkers | knights & self.all(attacks::knight(king).0);
        }
        let approaches = if may_castle {
            &[!0; 8]
        } else {
            &self.king.approaches
        };
        macro_rules! in_directions {
            ($kind:ident, $($direction:literal)*) => {
                if (parent.$kind() & theirs).any() {
                    let sliders = self.moved(parent.$kind());
                    $(if sliders.intersects(self.all(approaches[$direction])) {
                        self.trace_sliders(&mut pressure, sliders, $direction);
                    })*
                }
            };
        }
        in_directions!(straights, 0 1 2 3);
        in_directions!(diagonals, 4 5 6 7);
        pressure
    }

    /// Whether, after a move, the opponent's king or pawns might attack a square that ours needs.
    #[inline(always)]
    fn is_king_or_pawn_near(&self, may_castle: bool) -> bool {
        let (us, mut near) = (self.us, Bitboard(self.king.vicinity));
        if may_castle {
            for rank in 0..3 {
                near |= Bitboard::relative_rank(us, rank);
            }
        }
        let pawns = self.parent.pieces(!us, PieceKind::Pawn);
        let half_way = (pawns & Bitboard::relative_rank(!us, 1)).shift(-us.forward());
        ((self.parent.king(!us).bit() | pawns | half_way) & near).any()
    }

    #[inline(always)]
    fn trace_sliders(&self, pressure: &mut Pressure<V>, sliders: V, direction: usize) {
        let occupied = self.ours | self.theirs;
        // Sliders see through the king, which cannot escape along their line.
        let attacked = fill(sliders, !occupied | self.all(self.king.bit), direction);
        let sight = self.king.sight(direction, occupied);
        pressure.attacked = pressure.attacked | attacked;
        pressure.checkers = pressure.checkers | sight & sliders;
        pressure.meetings = pressure.meetings | sight & attacked;
    }

    /// The moves of all but the king, to the `allowed` squares.
    #[inline(always)]
    fn count_men(&self, pinned: V, allowed: V) -> V {
        let (parent, occupied) = (self.parent, self.ours | self.theirs);
        let own = |kind: PieceKind| parent.pieces(self.us, kind);
        let mut counts = self.count_pawns(pinned, allowed);
        for from in own(PieceKind::Knight) {
            let is_free = (self.to | pinned) & self.all(Lines::through(from).bit);
            let targets = self.all(attacks::knight(from).0) & is_free.equals(self.all(0));
            counts = counts.plus((targets & allowed).count_in_bytes());
        }
        macro_rules! sliders {
            ($kind:ident, $($line:literal)*) => {
                for from in own(PieceKind::$kind) {
                    let lines = Lines::through(from);
                    let targets = $(lines.attacks($line, occupied))|*;
                    let targets = self.restrict(lines, targets, pinned);
                    counts = counts.plus((targets & allowed).count_in_bytes());
                }
            };
        }
        sliders!(Rook, 0 1);
        sliders!(Bishop, 2 3);
        sliders!(Queen, 0 1 2 3);
        counts
    }

    /// A slider's `targets`: none where it has been taken, and along its line where it is pinned.
    #[inline(always)]
    fn restrict(&self, slider: &Lines, targets: V, pinned: V) -> V {
        let bit = self.all(slider.bit);
        let mut lost = self.to.equals(bit);
        if pinned.intersects(bit) {
            let mut line = 0;
            for mask in self.king.masks {
                line |= if mask & slider.bit != 0 { mask } else { 0 };
            }
            lost = lost | (pinned & bit).equals(bit) & !self.all(line);
        }
        targets & !lost
    }

    #[inline(always)]
    fn count_pawns(&self, pinned: V, allowed: V) -> V {
        let (us, ranks) = (self.us, isize::from(self.us.forward() / 8));
        let (pawns, empty) = (
            self.ours & self.all(self.parent.pawns().0),
            !(self.ours | self.theirs),
        );
        // A pinned pawn may move only along the line from its king.
        let [_, file, rising, falling] = self.king.masks;
        let (eastward, westward) = if us == Color::White {
            (rising, falling)
        } else {
            (falling, rising)
        };
        let once = step(pawns & !(pinned & !self.all(file)), (0, ranks)) & empty;
        let twice = step(
            once & self.all(Bitboard::relative_rank(us, 2).0),
            (0, ranks),
        ) & empty;
        let east = step(pawns & !(pinned & !self.all(eastward)), (1, ranks)) & self.theirs;
        let targets = (once | twice | east) & allowed;
        // Westward captures count where they start. No move ends there, so one count does for all.
        let west =
            pawns & !(pinned & !self.all(westward)) & step(self.theirs & allowed, (1, -ranks));
        let counts = (targets | west).count_in_bytes();
        let promoting = self.parent.pieces(us, PieceKind::Pawn) & Bitboard::relative_rank(us, 6);
        if promoting.is_empty() {
            return counts;
        }
        // A promotion is four moves.
        let last_rank = self.all(Bitboard::relative_rank(us, 7).0);
        let promotions = (targets & last_rank | west & self.all(promoting.0)).count_in_bytes();
        counts.plus(promotions).plus(promotions.plus(promotions))
    }
}
