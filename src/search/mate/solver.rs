//! `go mate`: the shortest mate, or the certainty that there is none.

use std::sync::atomic::Ordering::Relaxed;

use super::proof::Proof;
use super::prover::{Goal, MAX_PLIES, Prover};
use crate::platform::Cpu;
use crate::search::control::line::promote;
use crate::search::searcher::{Searched, Searcher};
use crate::search::{Line, Progress};

impl<C: Cpu> Searcher<'_, C> {
    /// Rules out a mate in one move, then in two, and so on up to `moves`. Between those, it hunts
    /// for any mate within `moves`, so that a search which is cut off has probably found one.
    /// A mate goes to the front of `lines`.
    pub fn solve_mate(
        &mut self,
        moves: u32,
        lines: &mut [Line],
        observer: &mut dyn FnMut(Progress),
    ) -> Searched<()> {
        let longest = moves.saturating_mul(2).saturating_sub(1).min(MAX_PLIES);
        let depth = self.shared.limits.depth.unwrap_or(u32::MAX);
        let longest = longest.min(depth.saturating_sub(1) | 1);
        let attacker = self.shared.position.side_to_move();
        for plies in (1..=longest).step_by(2) {
            if known_mate(lines) > longest && plies < longest {
                let goal = Goal {
                    attacker,
                    plies: longest,
                    is_exact: false,
                    nodes: self.nodes,
                };
                self.pursue(goal, lines, observer)?;
            }
            let goal = Goal {
                attacker,
                plies,
                is_exact: true,
                nodes: u64::MAX,
            };
            if known_mate(lines) <= plies || self.pursue(goal, lines, observer)? != Proof::Escape {
                break;
            }
            self.shared
                .mateless_moves
                .fetch_max(plies.div_ceil(2), Relaxed);
        }
        Ok(())
    }

    fn pursue(
        &mut self,
        goal: Goal,
        lines: &mut [Line],
        observer: &mut dyn FnMut(Progress),
    ) -> Searched<Proof> {
        let (proof, line) = Prover::new(self, goal).run()?;
        if let Some(mate) = line {
            promote(lines, mate);
            self.publish_counters();
            observer(Progress::Iteration(lines));
        }
        Ok(proof)
    }
}

/// The plies in which the best of `lines` mates, or the most there are if it does not.
fn known_mate(lines: &[Line]) -> u32 {
    match lines[0].score.mate_plies() {
        Some(plies) if lines[0].score.is_win() => plies as u32,
        _ => u32::MAX,
    }
}
