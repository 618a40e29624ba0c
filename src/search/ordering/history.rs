//! History heuristics. A move that causes a cutoff gains score, and the moves tried before it lose
//! some. The search tries moves with high scores early, and prunes or reduces those with low ones,
//! since a move that was good in one position is often good in its neighbours.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use crate::chess::{Bitboard, Color, Move, Piece, PieceKind, Square};
use crate::platform::prefetch;
use crate::search::params;

const HISTORY_LIMIT: i32 = 8192;

// A quiet move's three histories are added in 16 bits, in `History::of` and when sets are scored.
const _: () = assert!(3 * HISTORY_LIMIT <= i16::MAX as i32);

/// A running score that stays within `±LIMIT`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct HistoryScore<const LIMIT: i32 = HISTORY_LIMIT>(i16);

impl<const LIMIT: i32> HistoryScore<LIMIT> {
    #[inline(always)]
    pub fn get(self) -> i32 {
        self.0.into()
    }

    /// Adds `bonus` with gravity: the nearer the score is to a limit, the less a bonus towards that
    /// limit moves it. So the score never overflows, and recent results count for more than old ones.
    #[inline(always)]
    pub fn push(&mut self, bonus: i32) {
        debug_assert!(bonus.abs() <= LIMIT);
        self.0 = (self.get() + bonus - self.get() * bonus.abs() / LIMIT) as i16;
    }
}

/// A piece and the square that it lands on. Moves in different positions count as the same move if
/// they agree in these.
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

impl Context {
    pub const NONE: Self = Self {
        threats: Bitboard::EMPTY,
        recent: [PieceTo::NONE; 2],
    };
}

/// A score for each target square.
type Row = [HistoryScore; 64];

const PIECES: usize = 12;
/// The origin of every pawn move. Pawn moves are generated and scored as one set, which must read one
/// row. Other pieces have two origins for each square: one if attacked there, and one if not.
const PAWN_ORIGIN: usize = 128;

#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct History {
    /// Butterfly history, of quiet moves: by side, origin, whether the target is attacked, and target.
    butterfly: [[[Row; 2]; PAWN_ORIGIN + 1]; 2],
    /// Capture history: by piece, target and victim.
    capture: [[HistoryScore; 8]; PieceTo::COUNT],
    /// Continuation history, of quiet moves as answers: by an earlier move's piece and target, and then
    /// by this one's. `NONE` has the highest index of any earlier move.
    continuation: [[Row; PIECES]; PieceTo::NONE.0 as usize + 1],
}

/// The square that a piece leaves, with whether it is attacked there.
#[inline(always)]
fn origin(threats: Bitboard, piece: Piece, from: Square) -> usize {
    let own = 2 * from.index() + usize::from(threats.contains(from));
    select_unpredictable(piece.kind() == PieceKind::Pawn, PAWN_ORIGIN, own)
}

impl History {
    /// The rows whose sum is the history of the quiet moves of `piece` from `from`, indexed by target.
    /// The first two are its continuation histories after each of the last two moves. Of the two
    /// butterfly rows, the first is for a safe target, and the second for an attacked one.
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

    /// Starts loading the continuation rows for the opponent's last move. They differ from node to node,
    /// so they are seldom in a near cache.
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
        for earlier in context.recent {
            // Nothing is learnt under `NONE`. The root and the nodes after a null move share it, so
            // the many moves that fail at the root would look bad after every null move.
            if earlier.0 != PieceTo::NONE.0 {
                self.continuation[earlier.index()][mv.piece().index()][mv.to().index()].push(bonus);
            }
        }
    }

    /// Shrinks the butterfly history at the start of a search. It was learnt from an earlier root, so it
    /// should give way quickly to what this search finds.
    pub fn fade(&mut self) {
        let rows = self.butterfly.as_flattened_mut().as_flattened_mut();
        for score in rows.as_flattened_mut() {
            score.0 = (score.get() * params::history_kept_64ths() / 64) as i16;
        }
    }

    /// Updates only the history of `mv` that does not depend on the moves before it.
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
