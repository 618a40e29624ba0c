//! The staged move picker. Most nodes are settled by their first move or two, so each kind of
//! move is generated only when the better kinds have failed.

use super::history::{Context, History};
use super::ranking::Ranking;
use crate::chess::{
    Bitboard, CheckSquares, Move, MoveList, PieceKind, Position, ShortMove, Threats, exchange_value,
};
use crate::platform::{Cpu, enter};
use crate::search::params;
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

/// Which quiet moves are still wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quiets {
    All,
    Checks,
    None,
}

/// What moves are judged by.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub position: &'a Position,
    pub threats: &'a Threats,
    pub history: &'a History,
    pub context: &'a Context,
    /// Asked for a move's entry a turn ahead, which hides the wait for memory.
    pub table: &'a Table,
}

pub struct Picker {
    stage: Stage,
    table_move: Option<Move>,
    killer: ShortMove,
    quiets: Quiets,
    /// If set, only noisy moves whose exchange wins this much are wanted.
    least_gain: Option<i32>,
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
            quiets: Quiets::All,
            least_gain: None,
            bad_noisy: MoveList::new(),
            bad_noisy_picked: 0,
        }
    }

    /// From now on, picks no quiet moves.
    #[inline(always)]
    pub fn skip_quiets(&mut self) {
        self.quiets = Quiets::None;
    }

    /// From now on, picks no quiet moves but those that are likely to give check.
    #[inline(always)]
    pub fn keep_only_checks(&mut self, cpu: impl Cpu, ranking: &mut Ranking) {
        if self.quiets == Quiets::All {
            self.quiets = Quiets::Checks;
            if self.stage == Stage::Quiet {
                ranking.keep_odd(cpu);
            }
        }
    }

    /// Picks only the captures and promotions that win at least `gain`, and a noisy table move.
    #[inline(always)]
    pub fn demand_gain(&mut self, gain: i32) {
        self.table_move = self.table_move.filter(|mv| !mv.is_quiet());
        self.least_gain = Some(gain);
        self.skip_quiets();
    }

    /// After `demand_gain`, picks the quiet checks that lose nothing too.
    #[inline(always)]
    pub fn add_safe_checks(&mut self) {
        if self.least_gain.is_some() {
            self.quiets = Quiets::Checks;
        }
    }

    /// Whether the last move picked was a capture that does not lose material, or the table move.
    #[inline(always)]
    pub fn is_in_good_stage(&self) -> bool {
        matches!(self.stage, Stage::GenerateNoisy | Stage::GoodNoisy)
    }

    /// `ranking` holds the moves of the current stage that are still to come.
    #[inline(always)]
    pub fn next(
        &mut self,
        cpu: impl Cpu,
        ranking: &mut Ranking,
        evidence: Evidence,
    ) -> Option<Move> {
        if self.stage == Stage::TableMove {
            self.stage = Stage::GenerateNoisy;
            if self.table_move.is_some() {
                return self.table_move;
            }
        }
        if self.stage == Stage::GenerateNoisy {
            self.stage = Stage::GoodNoisy;
            rank_noisy(cpu, ranking, evidence);
        }
        if self.stage == Stage::GoodNoisy {
            while let Some(mv) = ranking.take_best(cpu) {
                if Some(mv) == self.table_move {
                    continue;
                } else if self.is_good(cpu, evidence, mv) {
                    return Some(mv);
                } else if self.least_gain.is_none() {
                    self.bad_noisy.push(mv);
                }
            }
            self.stage = Stage::Killer;
        }
        if self.quiets == Quiets::None {
            self.stage = Stage::BadNoisy;
        }
        if self.stage == Stage::Killer {
            self.stage = Stage::GenerateQuiet;
            let killer = evidence.position.legal_move(cpu, self.killer);
            if killer.is_some_and(Move::is_quiet) && killer != self.table_move {
                return killer;
            }
        }
        if self.stage == Stage::GenerateQuiet {
            self.stage = Stage::Quiet;
            if self.quiets == Quiets::All {
                rank_quiets(cpu, ranking, evidence);
            } else {
                rank_checks(cpu, ranking, evidence);
            }
        }
        if self.stage == Stage::Quiet {
            while let Some(mv) = ranking.take_best(cpu) {
                if let Some(next) = ranking.peek().filter(|_| self.quiets == Quiets::All) {
                    evidence
                        .table
                        .prefetch(evidence.position.likely_key_after(next));
                }
                let is_wanted = self.least_gain.is_none()
                    || evidence.position.see(cpu, mv, 0) && evidence.position.gives_check(cpu, mv);
                if is_wanted && Some(mv) != self.table_move && mv.short() != self.killer {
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
    fn is_good(&self, cpu: impl Cpu, evidence: Evidence, mv: Move) -> bool {
        let threshold = match self.least_gain {
            Some(gain) => gain,
            None => -evidence.history.noisy(mv) / params::noisy_history_divisor(),
        };
        mv.promotion()
            .is_none_or(|piece| piece.kind() == PieceKind::Queen)
            && evidence.position.see(cpu, mv, threshold)
    }
}

/// Captures and promotions, by what they win and how they have fared.
#[inline(always)]
fn rank_noisy(cpu: impl Cpu, ranking: &mut Ranking, evidence: Evidence) {
    enter!(cpu, {
        let mut filler = ranking.refill();
        evidence.position.for_each_move::<true, false>(
            cpu,
            #[inline(always)]
            |mv| {
                let gain = params::victim_weight() * exchange_value(mv);
                filler.push(mv, gain + evidence.history.noisy(mv));
            },
        );
        filler.finish();
    });
}

/// Quiet moves by their history. Safe checks and escapes from a cheaper attacker come earlier, and
/// steps into such an attack later. The score of a likely check is odd.
#[inline(always)]
fn rank_quiets(cpu: impl Cpu, ranking: &mut Ranking, evidence: Evidence) {
    enter!(cpu, {
        let (position, threats) = (evidence.position, evidence.threats);
        let (history, checks) = (
            evidence.history.quiet(evidence.context),
            CheckSquares::of(cpu, position),
        );
        let mut dangers = [Bitboard::EMPTY; 8];
        for kind in PieceKind::ALL {
            dangers[kind.index()] = threats.by_less_than(kind);
        }
        let mut filler = ranking.refill();
        position.for_each_move::<false, true>(
            cpu,
            #[inline(always)]
            |mv| {
                let (from, to, danger) = (mv.from(), mv.to(), dangers[mv.kind_index()]);
                let checks = checks.targets(mv.kind_index(), from);
                let score = history.of(mv)
                    + params::ordering_escape() * i32::from(danger.contains(from))
                    - params::ordering_danger() * i32::from(danger.contains(to))
                    + params::ordering_check() * i32::from((checks & !threats.all).contains(to));
                filler.push(mv, 2 * score + i32::from(checks.contains(to)));
            },
        );
        filler.finish();
    });
}

#[inline(always)]
fn rank_checks(cpu: impl Cpu, ranking: &mut Ranking, evidence: Evidence) {
    enter!(cpu, {
        let history = evidence.history.quiet(evidence.context);
        let mut filler = ranking.refill();
        evidence.position.for_each_likely_check(
            cpu,
            #[inline(always)]
            |mv| filler.push(mv, history.of(mv)),
        );
        filler.finish();
    });
}
