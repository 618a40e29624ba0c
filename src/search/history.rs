//! Statistics of which moves have worked, for ordering, pruning and reducing.

use bytemuck::Zeroable;

use super::params;
use crate::chess::{Bitboard, Move, Piece};

/// A running score that stays within `±LIMIT`.
#[derive(Clone, Copy, Zeroable)]
pub struct Tally<const LIMIT: i32 = 16_384>(i16);

impl<const LIMIT: i32> Tally<LIMIT> {
    #[inline(always)]
    pub fn get(self) -> i32 {
        self.0.into()
    }

    /// Gravity: the nearer the score is to a limit, the less a push that way moves it, so that
    /// recent evidence outweighs old.
    #[inline(always)]
    pub fn push(&mut self, bonus: i32) {
        let bonus = bonus.clamp(-LIMIT, LIMIT);
        self.0 = (self.get() + bonus - self.get() * bonus.abs() / LIMIT) as i16;
    }
}

/// A piece and where it lands: how a move is known from one position to another.
#[derive(Clone, Copy)]
pub struct Landing(u16);

impl Landing {
    pub const COUNT: usize = Piece::SLOTS * 64;
    /// Stands for a null move, or for no move at all.
    pub const NONE: Self = Self(12 * 64);

    #[inline(always)]
    pub fn of(mv: Move) -> Self {
        Self((mv.piece().index() * 64 + mv.to().index()) as u16)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }
}

/// What a quiet move's history depends on, besides the move.
#[derive(Clone, Copy)]
pub struct Context {
    /// The squares that the opponent attacks.
    pub threats: Bitboard,
    /// The opponent's last move, and our own before it.
    pub recent: [Landing; 2],
}

#[derive(Zeroable)]
pub struct History {
    /// By side, whether each of the two squares is attacked, and the two squares.
    butterfly: [[[Tally; 64 * 64]; 4]; 2],
    /// By landing and victim.
    capture: [[Tally; 8]; Landing::COUNT],
    /// By an earlier move's landing and this one's. No piece has an index above `NONE`'s.
    continuation: [[Tally; Landing::COUNT]; Landing::NONE.0 as usize + 1],
}

#[inline(always)]
fn butterfly_index(context: &Context, mv: Move) -> (usize, usize, usize) {
    let threatened = 2 * usize::from(context.threats.contains(mv.from()))
        + usize::from(context.threats.contains(mv.to()));
    (
        mv.piece().color().index(),
        threatened,
        usize::from(mv.short().0) % (64 * 64),
    )
}

impl History {
    #[inline(always)]
    pub fn quiet(&self, context: &Context, mv: Move) -> i32 {
        let ((side, threatened, squares), landing) =
            (butterfly_index(context, mv), Landing::of(mv).index());
        self.butterfly[side][threatened][squares].get()
            + self.continuation[context.recent[0].index()][landing].get()
            + self.continuation[context.recent[1].index()][landing].get()
    }

    #[inline(always)]
    pub fn noisy(&self, mv: Move) -> i32 {
        self.capture[Landing::of(mv).index()][mv.victim_index()].get()
    }

    #[inline(always)]
    pub fn of(&self, context: &Context, mv: Move) -> i32 {
        if mv.is_quiet() {
            self.quiet(context, mv)
        } else {
            self.noisy(mv)
        }
    }

    #[inline(always)]
    pub fn update(&mut self, context: &Context, mv: Move, bonus: i32) {
        let ((side, threatened, squares), landing) =
            (butterfly_index(context, mv), Landing::of(mv).index());
        if !mv.is_quiet() {
            return self.capture[landing][mv.victim_index()].push(bonus);
        }
        self.butterfly[side][threatened][squares].push(bonus);
        for earlier in context.recent {
            self.continuation[earlier.index()][landing].push(bonus);
        }
    }
}

/// The reward for a move that causes a cutoff at `depth`.
#[inline(always)]
pub fn bonus(depth: i32) -> i32 {
    (params::history_bonus_slope() * depth - params::history_bonus_offset())
        .min(params::history_bonus_limit())
}

/// The penalty, as a negative number, for a move tried in vain before it.
#[inline(always)]
pub fn malus(depth: i32) -> i32 {
    -(params::history_malus_slope() * depth - params::history_malus_offset())
        .min(params::history_malus_limit())
}
