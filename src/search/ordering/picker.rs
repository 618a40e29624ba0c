//! The staged move picker. Most nodes are settled by their first move or two, so each kind of
//! move is generated only when the better kinds have failed.

use super::history::{Context, History};
use super::ranking::Ranking;
use crate::chess::{Move, MoveList, PieceKind, Position, ShortMove, exchange_value};
use crate::platform::Cpu;
use crate::search::params;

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

pub struct Picker {
    stage: Stage,
    table_move: Option<Move>,
    killer: ShortMove,
    wants_quiet: bool,
    /// If set, only noisy moves whose exchange wins this much are wanted.
    least_gain: Option<i32>,
    /// The moves of the current stage that are still to come.
    ranking: Ranking,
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
            ranking: Ranking::new(),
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
    ) -> Option<Move> {
        if self.stage == Stage::TableMove {
            self.stage = Stage::GenerateNoisy;
            if self.table_move.is_some() {
                return self.table_move;
            }
        }
        if self.stage == Stage::GenerateNoisy {
            self.stage = Stage::GoodNoisy;
            self.ranking.fill::<true, false>(
                cpu,
                position,
                #[inline(always)]
                move |mv| params::victim_weight() * exchange_value(mv) + history.noisy(mv),
            );
        }
        if self.stage == Stage::GoodNoisy {
            while let Some(mv) = self.ranking.take_best(cpu) {
                if Some(mv) == self.table_move {
                    continue;
                } else if self.is_good(cpu, position, history, mv) {
                    return Some(mv);
                }
                self.bad_noisy.push(mv);
            }
            if self.least_gain.is_some() {
                return None;
            }
            self.stage = Stage::Killer;
        }
        if !self.wants_quiet {
            self.stage = Stage::BadNoisy;
        }
        if self.stage == Stage::Killer {
            self.stage = Stage::GenerateQuiet;
            let killer = position.legal_move(cpu, self.killer);
            if killer.is_some_and(Move::is_quiet) && killer != self.table_move {
                return killer;
            }
        }
        if self.stage == Stage::GenerateQuiet {
            self.stage = Stage::Quiet;
            let quiet = history.quiet(context);
            self.ranking.fill::<false, true>(
                cpu,
                position,
                #[inline(always)]
                move |mv| quiet.of(mv),
            );
        }
        if self.stage == Stage::Quiet {
            while let Some(mv) = self.ranking.take_best(cpu) {
                if Some(mv) != self.table_move && mv.short() != self.killer {
                    return Some(mv);
                }
            }
            self.stage = Stage::BadNoisy;
        }
        self.bad_noisy_picked += 1;
        self.bad_noisy.get(self.bad_noisy_picked - 1).copied()
    }

    /// A capture with a good history may lose a little. Promoting to less than a queen can wait.
    #[inline(always)]
    fn is_good(&self, cpu: impl Cpu, position: &Position, history: &History, mv: Move) -> bool {
        let threshold = self
            .least_gain
            .unwrap_or(-history.noisy(mv) / params::noisy_history_divisor());
        mv.promotion()
            .is_none_or(|piece| piece.kind() == PieceKind::Queen)
            && position.see(cpu, mv, threshold)
    }
}
