//! The staged move picker. Most nodes are settled by their first move or two, so each kind of
//! move is generated only when the better kinds have failed.

use arrayvec::ArrayVec;

use super::scored_moves::ScoredMoves;
use super::scoring::{Scorer, score_noisy};
use crate::chess::{Bitboard, Move, ShortMove};
use crate::platform::Cpu;
use crate::search::params;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    TtMove,
    GenerateNoisy,
    GoodNoisy,
    GenerateQuiet,
    Quiet,
    BadNoisy,
}

/// Picks every legal move, until it is told to leave out the quiet ones.
pub struct Picker {
    stage: Stage,
    tt_move: Option<Move>,
    /// The table move and the killer, which come before their turn.
    early: [ShortMove; 2],
    only_checks: bool,
    may_check: bool,
    bad_noisy_picked: u8,
    /// Any for which there is no room are picked among the good ones.
    bad_noisy: ArrayVec<Move, 16>,
}

impl Picker {
    #[inline(always)]
    pub fn new(tt_move: Option<Move>, killer: ShortMove) -> Self {
        Self {
            stage: if tt_move.is_some() {
                Stage::TtMove
            } else {
                Stage::GenerateNoisy
            },
            tt_move,
            early: [tt_move.map_or(ShortMove::default(), Move::short), killer],
            only_checks: false,
            may_check: true,
            bad_noisy_picked: 0,
            bad_noisy: ArrayVec::new(),
        }
    }

    /// From now on, picks no quiet moves but those that are likely to give check.
    #[inline(always)]
    pub fn keep_only_checks(&mut self, cpu: impl Cpu, moves: &mut ScoredMoves) {
        if !self.only_checks & (self.stage == Stage::Quiet) {
            moves.keep_checks(cpu);
        }
        self.only_checks = true;
    }

    /// Whether the last move picked was a capture that does not lose material, or the table move.
    #[inline(always)]
    pub fn is_in_good_stage(&self) -> bool {
        matches!(self.stage, Stage::GenerateNoisy | Stage::GoodNoisy)
    }

    /// False if the last move picked is known to give no check.
    #[inline(always)]
    pub fn may_check(&self) -> bool {
        self.may_check
    }

    /// `moves` holds those of the current stage that are still to come.
    #[inline(always)]
    pub fn next(&mut self, cpu: impl Cpu, moves: &mut ScoredMoves, scorer: Scorer) -> Option<Move> {
        let (position, [tt_move, killer]) = (scorer.position, self.early);
        if self.stage == Stage::TtMove {
            self.stage = Stage::GenerateNoisy;
            return self.tt_move;
        }
        if self.stage == Stage::GenerateNoisy {
            self.stage = Stage::GoodNoisy;
            score_noisy(cpu, moves, position, scorer.history, Bitboard::FULL);
        }
        if self.stage == Stage::GoodNoisy {
            while let Some(short) = moves.take_best(cpu) {
                let mv = position.unpack(short);
                if short != tt_move
                    && (is_good(cpu, scorer, mv) || self.bad_noisy.try_push(mv).is_err())
                {
                    return Some(mv);
                }
            }
            self.stage = Stage::GenerateQuiet;
            if (killer != ShortMove::default()) & (killer != tt_move)
                && let Some(mv) = position.legal_move(cpu, killer).filter(|mv| mv.is_quiet())
            {
                return Some(mv);
            }
        }
        if self.stage == Stage::GenerateQuiet {
            self.stage = Stage::Quiet;
            scorer.score_quiets(cpu, moves, self.only_checks);
        }
        if self.stage == Stage::Quiet {
            while let Some((short, may_check)) = moves.take_best_quiet(cpu) {
                if (short != tt_move) & (short != killer) {
                    self.may_check = may_check;
                    return Some(position.unpack(short));
                }
            }
            (self.stage, self.may_check) = (Stage::BadNoisy, true);
        }
        let mv = *self.bad_noisy.get(usize::from(self.bad_noisy_picked))?;
        self.bad_noisy_picked += 1;
        Some(mv)
    }
}

/// A capture with a good history may lose a little. Promoting to less than a queen can wait.
#[inline(always)]
fn is_good(cpu: impl Cpu, scorer: Scorer, mv: Move) -> bool {
    let threshold = -scorer.history.noisy(mv) / params::noisy_history_divisor();
    !mv.is_underpromotion()
        && scorer
            .position
            .see_among(cpu, scorer.threats.all, mv, threshold)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{Position, Threats};
    use crate::platform::{CodePath, Random, dispatch};
    use crate::search::ordering::history::{Context, History, PieceTo};

    #[test]
    fn every_legal_move_is_picked_once_and_alike_on_every_path() {
        let (mut random, mut moves) = (Random::new(1), bytemuck::Zeroable::zeroed());
        let mut history = crate::platform::Pages::<History>::zeroed(1).unwrap();
        let crowded = [
            "7k/8/PPPPPPPP/8/PPPPPPPP/8/PPPPPPPP/K7 w - - 0 1",
            "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1",
        ];
        let mut positions: Vec<_> = crowded
            .map(|fen| crate::notation::fen::parse(fen).unwrap())
            .into();
        positions.extend((0..3000).map(|round| {
            Position::chess960(random.below(960)).after_random_moves(round % 150, &mut random)
        }));
        for position in &positions {
            let mut legal = position.legal_moves();
            let context = &Context {
                threats: Threats::of(crate::platform::Baseline, position).all,
                recent: [PieceTo::NONE; 2]
                    .map(|none| random.choose(&legal).map_or(none, |&mv| PieceTo::of(mv))),
            };
            legal
                .iter()
                .for_each(|&mv| history[0].update(context, mv, random.below(4000) as i32 - 2000));
            let [tt_move, killer] = [(); 2].map(|()| random.choose(&legal).copied());
            let orders: Vec<Vec<_>> = CodePath::available()
                .into_iter()
                .map(|path| {
                    dispatch!(path, |cpu| {
                        let scorer = Scorer {
                            position,
                            threats: &Threats::of(cpu, position),
                            history: &history[0],
                            context,
                        };
                        let mut picker =
                            Picker::new(tt_move, killer.map_or(ShortMove::default(), Move::short));
                        std::iter::from_fn(|| picker.next(cpu, &mut moves, scorer)).collect()
                    })
                })
                .collect();
            assert!(orders.iter().all(|order| *order == orders[0]));
            let mut picked = orders[0].clone();
            picked.sort_by_key(|mv| mv.short().0);
            legal.sort_by_key(|mv| mv.short().0);
            assert_eq!(picked, legal[..]);
        }
    }
}
