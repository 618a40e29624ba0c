//! The staged move picker. Most nodes are settled by their first move or two, so each kind of
//! move is generated only when the better kinds have failed.

use arrayvec::ArrayVec;

use super::history::{Context, History};
use super::params;
use crate::chess::{MAX_MOVES, Move, MoveList, PieceKind, Position, ShortMove, exchange_value};
use crate::platform::Cpu;
use crate::tt::Table;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    TableMove,
    GenerateNoisy,
    GoodNoisy,
    Killer,
    GenerateQuiet,
    Quiet,
    BadNoisy,
}

/// A rank holds a move's score above its index, so the best move is found by a plain maximum.
const INDEX_BITS: u32 = MAX_MOVES.ilog2() + 1;

pub struct Picker {
    stage: Stage,
    table_move: Option<Move>,
    killer: ShortMove,
    wants_quiet: bool,
    /// If set, only noisy moves whose exchange wins this much are wanted.
    least_gain: Option<i32>,
    /// The moves of the current stage that are still to come.
    moves: MoveList,
    scores: ArrayVec<i32, MAX_MOVES>,
    bad_noisy: MoveList,
    bad_noisy_picked: usize,
}

impl Picker {
    /// Picks every legal move.
    #[inline(always)]
    pub fn all(table_move: Option<Move>, killer: ShortMove) -> Self {
        Self {
            stage: Stage::TableMove,
            table_move,
            killer,
            wants_quiet: true,
            least_gain: None,
            moves: MoveList::new(),
            scores: ArrayVec::new(),
            bad_noisy: MoveList::new(),
            bad_noisy_picked: 0,
        }
    }

    /// From now on, picks no quiet moves.
    #[inline(always)]
    pub fn skip_quiet(&mut self) {
        self.wants_quiet = false;
    }

    /// Picks only the captures and promotions that win at least `gain`, and a noisy table move.
    #[inline(always)]
    pub fn demand_gain(&mut self, gain: i32) {
        self.table_move = self.table_move.filter(|mv| !mv.is_quiet());
        self.least_gain = Some(gain);
        self.skip_quiet();
    }

    /// Whether the last move picked was a capture that does not lose material, or the table move.
    #[inline(always)]
    pub fn is_in_good_stage(&self) -> bool {
        matches!(self.stage, Stage::GenerateNoisy | Stage::GoodNoisy)
    }

    #[inline(always)]
    pub fn next(
        &mut self,
        cpu: impl Cpu,
        position: &Position,
        history: &History,
        context: &Context,
        table: &Table,
    ) -> Option<Move> {
        // A move's table entry is asked for as soon as the move is known, to hide the wait for it.
        let foreseen = |mv: Move| {
            table.prefetch(position.likely_key_after(mv));
            mv
        };
        loop {
            match self.stage {
                Stage::TableMove => {
                    self.stage = Stage::GenerateNoisy;
                    if self.table_move.is_some() {
                        return self.table_move;
                    }
                }
                Stage::GenerateNoisy => {
                    position.append_moves::<true, false>(cpu, &mut self.moves);
                    for &mv in &self.moves {
                        self.scores
                            .push(params::victim_weight() * exchange_value(mv) + history.noisy(mv));
                    }
                    self.stage = Stage::GoodNoisy;
                }
                Stage::GoodNoisy => match self.take_best().map(foreseen) {
                    Some(mv) if Some(mv) == self.table_move => {}
                    Some(mv) if self.is_good(cpu, position, history, mv) => return Some(mv),
                    Some(mv) => self.bad_noisy.push(mv),
                    None if self.least_gain.is_some() => return None,
                    None => self.stage = Stage::Killer,
                },
                Stage::Killer | Stage::GenerateQuiet | Stage::Quiet if !self.wants_quiet => {
                    self.stage = Stage::BadNoisy
                }
                Stage::Killer => {
                    self.stage = Stage::GenerateQuiet;
                    let killer = position.legal_move(cpu, self.killer);
                    if killer.is_some_and(Move::is_quiet) && killer != self.table_move {
                        return killer.map(foreseen);
                    }
                }
                Stage::GenerateQuiet => {
                    position.append_moves::<false, true>(cpu, &mut self.moves);
                    for &mv in &self.moves {
                        self.scores.push(history.quiet(context, mv));
                    }
                    self.stage = Stage::Quiet;
                }
                Stage::Quiet => match self.take_best().map(foreseen) {
                    Some(mv) if Some(mv) == self.table_move || mv.short() == self.killer => {}
                    Some(mv) => return Some(mv),
                    None => self.stage = Stage::BadNoisy,
                },
                Stage::BadNoisy => {
                    self.bad_noisy_picked += 1;
                    return self.bad_noisy.get(self.bad_noisy_picked - 1).copied();
                }
            }
        }
    }

    /// A capture with a good history may lose a little. Promoting to less than a queen can wait.
    #[inline(always)]
    fn is_good(&self, cpu: impl Cpu, position: &Position, history: &History, mv: Move) -> bool {
        let threshold = self
            .least_gain
            .unwrap_or(-history.noisy(mv) / params::noisy_history_divisor());
        mv.promotion()
            .is_none_or(|piece| piece.kind() == PieceKind::Queen)
            && position.exchange_reaches(cpu, mv, threshold)
    }

    #[inline(always)]
    fn take_best(&mut self) -> Option<Move> {
        let mut best_rank = i32::MIN;
        for (index, score) in self.scores.iter().enumerate() {
            best_rank = best_rank.max(score << INDEX_BITS | index as i32);
        }
        let index = (best_rank & ((1 << INDEX_BITS) - 1)) as usize;
        self.scores.swap_pop(index)?;
        self.moves.swap_pop(index)
    }
}
