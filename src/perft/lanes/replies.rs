//! Counts the legal moves on several boards at once. Each lane holds the same parent after a
//! different move, so the side to reply has its men on the same squares in all, but for a capture.

use super::attacks::{Lines, fill, line_of, of_leapers, step};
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
        let at_most_one = (checkers & checkers.minus(self.all(1))).equals(zero);
        let check_mask = (checkers | meetings & !occupied | checkers.equals(zero)) & at_most_one;
        let (pinned, allowed) = (meetings & self.ours, check_mask & !self.ours);

        // Sums are kept by rank, in a byte each: no square is the target of more than 25 moves.
        let steps = self.all(attacks::king(self.parent.king(self.us)).0);
        let mut counts = (steps & !self.ours & !attacked).count_in_bytes();
        counts = counts.plus(if pinned.intersects(pinned) {
            self.count_men(pinned, allowed)
        } else {
            self.count_men(zero, allowed)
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

    #[inline(always)]
    fn pressure(&self, may_castle: bool) -> Pressure<V> {
        let (parent, us) = (self.parent, self.us);
        let (pawns, knights) = (self.moved(parent.pawns()), self.moved(parent.knights()));
        let their_king = self.moved(parent.king(!us).bit());
        let mut pressure = Pressure {
            attacked: of_leapers(their_king, knights, pawns, isize::from(-us.forward() / 8)),
            checkers: pawns & self.all(attacks::pawn(us, parent.king(us)).0)
                | knights & self.all(attacks::knight(parent.king(us)).0),
            meetings: self.all(0),
        };
        let approaches = if may_castle {
            &[!0; 8]
        } else {
            &self.king.approaches
        };
        let (straights, diagonals) = (
            self.moved(parent.straights()),
            self.moved(parent.diagonals()),
        );
        macro_rules! in_directions {
            ($sliders:expr, $($direction:literal)*) => {$(
                if $sliders.intersects(self.all(approaches[$direction])) {
                    self.trace_sliders(&mut pressure, $sliders, $direction);
                }
            )*};
        }
        in_directions!(straights, 0 1 2 3);
        in_directions!(diagonals, 4 5 6 7);
        pressure
    }

    #[inline(always)]
    fn trace_sliders(&self, pressure: &mut Pressure<V>, sliders: V, direction: usize) {
        let occupied = self.ours | self.theirs;
        // Sliders see through the king, which cannot escape along their line.
        let attacked = fill(sliders, !occupied | self.all(self.king.bit), direction);
        let sight = self.king.attacks(line_of(direction), occupied)
            & self.all(self.king.sources[direction]);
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
        let west = step(pawns & !(pinned & !self.all(westward)), (-1, ranks)) & self.theirs;
        let counts = ((once | twice | east) & allowed)
            .count_in_bytes()
            .plus((west & allowed).count_in_bytes());
        // A promotion is four moves.
        let promotions = counts & self.all(Bitboard::relative_rank(us, 7).0);
        counts.plus(promotions).plus(promotions.plus(promotions))
    }
}
