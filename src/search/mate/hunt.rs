//! Hunts for mate between iterations. Pruning by evaluation hides the mates that start with a
//! sacrifice or a quiet move, and in a lopsided position there is little else to look for.

use super::proof::HOPELESS;
use super::prover::{Goal, Prover};
use crate::eval::Score;
use crate::platform::Cpu;
use crate::search::searcher::{Searched, Searcher};
use crate::search::{Line, params};
use crate::tablebase::{Outcome, is_distance_to_mate};

/// The nodes that are due are spent in this many hunts, so that either side can have some.
const TURNS: u64 = 4;
/// A hunt shorter than this is not worth starting.
const LEAST_NODES: u64 = 50;
/// Nor is one within a search as small as self-play's.
const LEAST_SEARCH: u64 = 1000;
/// What each hunt for a promised mate gets, however small the search. The table has most of it.
const PROMISE_NODES: u64 = 500;

/// The hunts so far for one side's mate.
#[derive(Clone, Copy, Default)]
struct Effort {
    nodes: u64,
    proof_number: u32,
}

impl Effort {
    /// Lower for a mate that has had few nodes, and much lower for one that looks near.
    fn cost(self) -> u128 {
        u128::from(self.nodes + LEAST_NODES) * u128::from(self.proof_number.min(HOPELESS)).pow(3)
    }
}

/// What the hunts of one search remember: for the side to move, and for its opponent.
#[derive(Default)]
pub struct MateHunts([Effort; 2]);

impl MateHunts {
    /// Spends the nodes that are due on finding a mate quicker than any in `best`.
    pub fn hunt<C: Cpu>(
        &mut self,
        searcher: &mut Searcher<C>,
        best: &Line,
    ) -> Searched<Option<Line>> {
        let shared = searcher.shared;
        let (score, outcome) = (shared.known_score(best), shared.known_outcome(best));
        if outcome.is_some_and(|it| it == Outcome::Draw || is_distance_to_mate(&shared.position)) {
            return Ok(None);
        }
        let promise = shared
            .settings
            .promise
            .as_ref()
            .filter(|it| score < Score::mate_at(it.plies) && shared.limits.moves.is_empty());
        if let Some(line) = promise.and_then(|it| it.line.clone()) {
            return Ok(Some(line));
        }
        // The search stops at the tables, so it cannot shorten a mate that leads through them.
        let is_lopsided = promise.is_some()
            || score.0.abs() >= params::hunt_score()
                && (score.mate_plies().is_none() || searcher.tablebase_hits > 0);
        let permille = if is_lopsided {
            params::hunt_lopsided_permille()
        } else {
            params::hunt_permille()
        };
        let spent = self.0[0].nodes + self.0[1].nodes;
        let nodes =
            ((searcher.nodes - spent) * permille as u64 / 1000).saturating_sub(spent) / TURNS;
        for _ in 0..TURNS {
            // That the best move loses is no help in ranking several.
            let side = usize::from(if shared.settings.lines > 1 || promise.is_some() {
                false
            } else if score.is_decisive() {
                score.is_loss()
            } else {
                self.0[1].cost() < self.0[0].cost()
            });
            let longest = 2 * params::hunt_moves() as usize - 1 + side;
            let known = score
                .mate_plies()
                .filter(|_| score.is_loss() == (side == 1));
            let quicker = known.map(|plies| plies.saturating_sub(2));
            let (plies, nodes) = match promise {
                Some(promise) => (promise.plies, nodes.max(PROMISE_NODES)),
                None if nodes < LEAST_NODES || searcher.nodes < LEAST_SEARCH => break,
                None => (quicker.unwrap_or(longest).min(longest), nodes),
            };
            if plies == 0 {
                break;
            }
            let (us, before) = (shared.position.side_to_move(), searcher.nodes);
            let goal = Goal {
                attacker: [us, !us][side],
                plies: plies as u32,
                is_exact: false,
                nodes,
            };
            let (proof, line) = Prover::new(searcher, goal).run()?;
            self.0[side].nodes += searcher.nodes - before;
            self.0[side].proof_number = proof.number();
            if line.is_some() {
                return Ok(line);
            }
        }
        Ok(None)
    }
}
