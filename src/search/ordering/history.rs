//! Statistics of which moves have worked, for ordering, pruning and reducing.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use crate::chess::{Bitboard, Color, Move, Piece, PieceKind, Square};
use crate::platform::prefetch;
use crate::search::params;

/// A running score that stays within `±LIMIT`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct HistoryScore<const LIMIT: i32 = 8192>(i16);

impl<const LIMIT: i32> HistoryScore<LIMIT> {
    #[inline(always)]
    pub fn get(self) -> i32 {
        self.0.into()
    }

    /// Gravity: the nearer the score is to a limit, the less a push that way moves it, so that
    /// recent evidence outweighs old. `bonus` must be within the limits too.
    #[inline(always)]
    pub fn push(&mut self, bonus: i32) {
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

/// A score for each target square.
type Row = [HistoryScore; 64];

const PIECES: usize = 12;
/// Pawns are generated together, so they share one origin. The others have two for each square.
const PAWN_ORIGIN: usize = 128;

#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct History {
    /// By side, origin, whether the target is attacked, and target.
    butterfly: [[[Row; 2]; PAWN_ORIGIN + 1]; 2],
    /// By piece, target and victim.
    capture: [[HistoryScore; 8]; PieceTo::COUNT],
    /// By an earlier move's piece and target, and this one's. No piece has an index above `NONE`'s.
    continuation: [[Row; PIECES]; PieceTo::NONE.0 as usize + 1],
}

/// The square that a piece leaves, with whether it is attacked there.
#[inline(always)]
fn origin(threats: Bitboard, piece: Piece, from: Square) -> usize {
    let own = 2 * from.index() + usize::from(threats.contains(from));
    select_unpredictable(piece.kind() == PieceKind::Pawn, PAWN_ORIGIN, own)
}

impl History {
    /// What judges the quiet moves of `piece` from `from`: two rows of continuations, and the
    /// butterfly rows for safe and for attacked targets. Any three scores fit in 16 bits together.
    #[inline(always)]
    pub fn rows(
        &self,
        context: &Context,
        piece: Piece,
        from: Square,
    ) -> ([&[i16; 64]; 2], &[[i16; 64]; 2]) {
        let [last, before] = context.recent;
        let after = |earlier: PieceTo| {
            bytemuck::must_cast_ref(&self.continuation[earlier.index()][piece.index()])
        };
        let butterfly =
            &self.butterfly[piece.color().index()][origin(context.threats, piece, from)];
        (
            [after(last), after(before)],
            bytemuck::must_cast_ref(butterfly),
        )
    }

    /// Asks for the rows that follow the last move, which are seldom in a near cache.
    #[inline(always)]
    pub fn prefetch(&self, context: &Context, side: Color) {
        for kind in self.continuation[context.recent[0].index()]
            .as_chunks::<2>()
            .0
        {
            kind[side.index()].iter().step_by(32).for_each(prefetch);
        }
    }

    #[inline(always)]
    pub fn noisy(&self, mv: Move) -> i32 {
        self.capture[PieceTo::of(mv).index()][mv.victim_index()].get()
    }

    #[inline(always)]
    pub fn of(&self, context: &Context, mv: Move) -> i32 {
        if !mv.is_quiet() {
            return self.noisy(mv);
        }
        let (([last, before], butterfly), to) =
            (self.rows(context, mv.piece(), mv.from()), mv.to().index());
        i32::from(
            last[to] + before[to] + butterfly[usize::from(context.threats.contains(mv.to()))][to],
        )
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
                self.continuation[earlier.index()][mv.piece().index()][mv.to().index()].push(bonus);
            }
        }
    }

    /// Begins a search. What suited the last position in every line suits this one less.
    pub fn fade(&mut self) {
        let rows = self.butterfly.as_flattened_mut().as_flattened_mut();
        for score in rows.as_flattened_mut() {
            score.0 = (score.get() * params::history_kept_64ths() / 64) as i16;
        }
    }

    /// Judges the quiet move `mv` whatever came before it.
    #[inline(always)]
    pub fn update_butterfly(&mut self, threats: Bitboard, mv: Move, bonus: i32) {
        let rows =
            &mut self.butterfly[mv.piece().color().index()][origin(threats, mv.piece(), mv.from())];
        rows[usize::from(threats.contains(mv.to()))][mv.to().index()].push(bonus);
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
