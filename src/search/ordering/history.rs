//! Statistics of which moves have worked, for ordering, pruning and reducing.

use bytemuck::Zeroable;

use crate::chess::{Bitboard, Move, Piece, Square};
use crate::search::params;

/// A running score that stays within `±LIMIT`.
#[derive(Clone, Copy, Zeroable)]
pub struct HistoryScore<const LIMIT: i32 = 16_384>(i16);

impl<const LIMIT: i32> HistoryScore<LIMIT> {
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
pub struct PieceTo(u16);

impl PieceTo {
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
    pub recent: [PieceTo; 2],
}

/// By side, and by the two squares, each with whether it is attacked.
type Butterfly = [[[HistoryScore; 128]; 128]; 2];

#[derive(Zeroable)]
pub struct History {
    butterfly: Butterfly,
    /// By piece, target and victim.
    capture: [[HistoryScore; 8]; PieceTo::COUNT],
    /// By an earlier move's piece and target, and this one's. No piece has an index above `NONE`'s.
    continuation: [[HistoryScore; PieceTo::COUNT]; PieceTo::NONE.0 as usize + 1],
}

#[inline(always)]
fn butterfly_index(threats: Bitboard, mv: Move) -> (usize, usize, usize) {
    let spot = |square: Square| 2 * square.index() + usize::from(threats.contains(square));
    (mv.piece().color().index(), spot(mv.from()), spot(mv.to()))
}

/// The parts of the history that judge quiet moves in one context.
#[derive(Clone, Copy)]
pub struct QuietHistory<'a> {
    threats: Bitboard,
    butterfly: &'a Butterfly,
    continuations: [&'a [HistoryScore; PieceTo::COUNT]; 2],
}

impl QuietHistory<'_> {
    #[inline(always)]
    pub fn of(self, mv: Move) -> i32 {
        let ((side, from, to), piece_to) =
            (butterfly_index(self.threats, mv), PieceTo::of(mv).index());
        let [after_last, after_before] = self.continuations;
        self.butterfly[side][from][to].get()
            + after_last[piece_to].get()
            + after_before[piece_to].get()
    }
}

impl History {
    #[inline(always)]
    pub fn quiet(&self, context: &Context) -> QuietHistory<'_> {
        let [last, before] = context.recent;
        QuietHistory {
            threats: context.threats,
            butterfly: &self.butterfly,
            continuations: [
                &self.continuation[last.index()],
                &self.continuation[before.index()],
            ],
        }
    }

    #[inline(always)]
    pub fn noisy(&self, mv: Move) -> i32 {
        self.capture[PieceTo::of(mv).index()][mv.victim_index()].get()
    }

    #[inline(always)]
    pub fn of(&self, context: &Context, mv: Move) -> i32 {
        if mv.is_quiet() {
            self.quiet(context).of(mv)
        } else {
            self.noisy(mv)
        }
    }

    #[inline(always)]
    pub fn update(&mut self, context: &Context, mv: Move, bonus: i32) {
        if !mv.is_quiet() {
            return self.capture[PieceTo::of(mv).index()][mv.victim_index()].push(bonus);
        }
        self.update_butterfly(context.threats, mv, bonus);
        self.update_continuations(context, mv, bonus);
    }

    #[inline(always)]
    pub fn update_continuations(&mut self, context: &Context, mv: Move, bonus: i32) {
        for earlier in context.recent {
            // Or the root, where all moves but one fail, would condemn them after every null move.
            if earlier.0 != PieceTo::NONE.0 {
                self.continuation[earlier.index()][PieceTo::of(mv).index()].push(bonus);
            }
        }
    }

    /// Judges the quiet move `mv` whatever came before it.
    #[inline(always)]
    pub fn update_butterfly(&mut self, threats: Bitboard, mv: Move, bonus: i32) {
        let (side, from, to) = butterfly_index(threats, mv);
        self.butterfly[side][from][to].push(bonus);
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
