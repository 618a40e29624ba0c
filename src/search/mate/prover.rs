//! A depth-first proof-number search. The attacker follows the move that leaves the least to
//! prove, and the defender the reply that leaves the most. A node returns once it is decided, or
//! once its proof number passes its budget, because some other line then looks easier.

use arrayvec::ArrayVec;

use super::estimate::Estimator;
use super::proof::{HOPELESS, Proof, Record};
use crate::chess::{Color, MAX_MOVES, Move, MoveList, Position};
use crate::eval::{MAX_PLY, Score};
use crate::platform::{Cpu, Random, enter};
use crate::search::control::line::Variation;
use crate::search::searcher::{Searched, Searcher};
use crate::search::{Line, params};
use crate::tablebase::{BUILT_IN_MEN, Outcome, built_in_mate, is_distance_to_mate};

/// The longest mate that can be proved.
pub const MAX_PLIES: u32 = MAX_PLY as u32 - 1;

/// What finding the line of a mate may cost, beyond the nodes searched so far.
const TRACE_NODES: u64 = 10_000;

/// A move, and what is known of the position after it.
type Branches = ArrayVec<(Proof, Move), MAX_MOVES>;

/// What is to be proved, and how strictly.
#[derive(Clone, Copy)]
pub struct Goal {
    pub attacker: Color,
    pub plies: u32,
    /// Whether an escape must be certain. If not, a line that repeats is given up, which is
    /// quicker and still proves no false mate.
    pub is_exact: bool,
    /// The proof is left open after this many nodes, for a later call to take up.
    pub nodes: u64,
}

pub struct Prover<'a, 'b, C> {
    searcher: &'a mut Searcher<'b, C>,
    goal: Goal,
    last_node: u64,
    /// Keeps these records apart from those of other goals.
    salt: u64,
    /// The keys of the line.
    keys: [u64; MAX_PLY + 1],
    estimator: Estimator,
}

impl<'a, 'b, C: Cpu> Prover<'a, 'b, C> {
    pub fn new(searcher: &'a mut Searcher<'b, C>, goal: Goal) -> Self {
        let kind = 1 + goal.attacker.index() as u64 + 2 * u64::from(goal.is_exact);
        let drawn = searcher.shared.drawn_keys.iter();
        // Scrambled at each step, since the keys of a cycle of moves would cancel out.
        let mix = |salt, key| Random::scramble(salt ^ key);
        Self {
            salt: drawn.fold(Random::scramble(kind), mix),
            last_node: searcher.nodes.saturating_add(goal.nodes),
            keys: [searcher.shared.position.key(); _],
            estimator: Estimator::new(),
            searcher,
            goal,
        }
    }

    /// What is known of the root in the end, and if that is a mate, its whole line.
    pub fn run(mut self) -> Searched<(Proof, Option<Line>)> {
        let (root, mut moves) = (&self.searcher.shared.position, Variation::new());
        let proof = self.prove(root, 0, self.goal.plies, u32::MAX)?;
        let Proof::Mate(plies) = proof else {
            return Ok((proof, None));
        };
        self.last_node = self
            .last_node
            .saturating_add(self.searcher.nodes + TRACE_NODES);
        let is_traced = self.trace(root, plies, &mut moves)?;
        let mate = Score::mate_at(moves.len());
        let score = if self.is_attacker(root) { mate } else { -mate };
        let line = Line::exact(0, moves.len(), score, &moves);
        Ok((proof, is_traced.then_some(line)))
    }

    /// Whether the attacker mates within `plies` of `position`, which is at `ply`.
    fn prove(
        &mut self,
        position: &Position,
        ply: usize,
        plies: u32,
        budget: u32,
    ) -> Searched<Proof> {
        enter!(self.searcher.cpu, {
            let earlier = &self.keys[ply - ply.min(position.halfmove_clock())..ply];
            if !self.goal.is_exact && earlier.contains(&position.key()) {
                return Ok(Proof::Escape);
            }
            let (mut branches, nodes_before) = (Branches::new(), self.searcher.nodes);
            let key = self.record_key(position.key(), position.halfmove_clock(), plies);
            self.searcher.table.prefetch(key);
            let proof = if !position.can_move(self.searcher.cpu) {
                let is_mate = position.in_check() && !self.is_attacker(position);
                if is_mate {
                    Proof::Mate(0)
                } else {
                    Proof::Escape
                }
            } else if plies == 0 || ply > 0 && self.is_drawn(position) {
                return Ok(Proof::Escape);
            } else if position.occupied().len() <= BUILT_IN_MEN
                && let Some(proof) = self.by_tables(position, ply, plies)
            {
                proof
            } else {
                let record = Record::load(&self.searcher.table, key);
                match record.proof(plies, 0) {
                    known if ply > 0 && (!known.is_open() || known.number() > budget) => {
                        return Ok(known);
                    }
                    _ => self.expand(position, ply, plies, &mut branches),
                }
                // The table seldom knows the children of a position that it does not know.
                if ply == 0 || record != Record::default() || self.has_promise() {
                    self.recall(position, plies, &mut branches);
                }
                self.resolve(position, ply, plies, budget, &mut branches)?
            };
            // The root may have only some of its moves.
            if ply > 0 {
                self.remember(position, plies, proof, self.searcher.nodes - nodes_before);
            }
            Ok(proof)
        })
    }

    /// The answer where the built-in tables count to the mate, unless a repetition could spoil it.
    #[inline(never)]
    fn by_tables(&self, position: &Position, ply: usize, plies: u32) -> Option<Proof> {
        let (shared, clock) = (self.searcher.shared, position.halfmove_clock());
        let is_on =
            shared.ranking.is_some() || position.occupied().len() <= shared.settings.probe_limit;
        let is_fresh = clock < ply || shared.drawn_keys.is_empty();
        (ply > 0 && is_on && is_fresh && is_distance_to_mate(position)).then_some(())?;
        let (outcome, mate) = built_in_mate(position)?;
        let wanted = if self.is_attacker(position) {
            Outcome::Win
        } else {
            Outcome::Loss
        };
        let is_mate = outcome == wanted && mate <= plies && clock + mate as usize <= 100;
        Some(if is_mate {
            Proof::Mate(mate)
        } else {
            Proof::Escape
        })
    }

    /// Whether the last search found a mate, whose proof may lie among its entries.
    #[inline(always)]
    fn has_promise(&self) -> bool {
        self.searcher.shared.settings.promise.is_some()
    }

    /// The plies of the attacker's mate, if a search has left one for `position` in the table.
    #[inline(never)]
    fn searched_mate(&self, position: &Position) -> Option<u32> {
        let entry = self.searcher.probe(position, 0)?;
        let is_proof = if self.is_attacker(position) {
            entry.score.is_win() && entry.bound.is_lower()
        } else {
            entry.score.is_loss() && entry.bound.is_upper()
        };
        let plies = entry.score.mate_plies()?;
        (is_proof && !self.is_drawn(position)).then_some(plies as u32)
    }

    #[inline(always)]
    fn is_attacker(&self, position: &Position) -> bool {
        position.side_to_move() == self.goal.attacker
    }

    #[inline(always)]
    fn is_drawn(&self, position: &Position) -> bool {
        position.halfmove_clock() >= 100
            || position.has_insufficient_material()
            || !position.by_color(self.goal.attacker).several()
            || self.searcher.shared.drawn_keys.contains(&position.key())
    }

    /// The fifty-move count is part of a position only where it could run out. It is scrambled
    /// together with the salt, or the two could cancel.
    #[inline(always)]
    fn record_key(&self, key: u64, clock: usize, plies: u32) -> u64 {
        let could_run_out = clock + plies as usize > 100;
        key ^ Random::scramble(self.salt ^ (u64::from(could_run_out) * (1 + clock as u64)))
    }

    #[inline(always)]
    fn remember(&mut self, position: &Position, plies: u32, proof: Proof, nodes: u64) {
        let key = self.record_key(position.key(), position.halfmove_clock(), plies);
        Record::learn(&mut self.searcher.table, key, plies, proof, nodes);
    }

    /// The moves that could matter.
    #[inline(always)]
    fn list_moves(&self, position: &Position, ply: usize, plies: u32, moves: &mut MoveList) {
        let (cpu, shared) = (self.searcher.cpu, self.searcher.shared);
        position.append_moves::<true, true>(cpu, moves);
        if ply == 0 {
            moves.retain(|mv| shared.allowed_moves.contains(mv));
        }
        if plies == 1 {
            moves.retain(
                #[inline(always)]
                |mv| position.gives_check(cpu, *mv),
            );
        } else if self.is_attacker(position) {
            // Threads start on different moves, and so share the work.
            let first = self.searcher.thread * moves.len() / shared.settings.threads;
            moves.rotate_left(first);
        }
    }

    /// Lists the moves, each with an estimate.
    #[inline(always)]
    fn expand(&self, position: &Position, ply: usize, plies: u32, branches: &mut Branches) {
        let (cpu, mut moves) = (self.searcher.cpu, MoveList::new());
        self.list_moves(position, ply, plies, &mut moves);
        if !self.is_attacker(position) {
            for &mv in &moves {
                branches.push((Proof::Open(self.estimator.defence(position, mv)), mv));
            }
            return;
        }
        let mut passed = *position;
        passed.pass();
        let replies = passed.mobility(cpu);
        for &mv in &moves {
            branches.push((
                Proof::Open(self.estimator.attack(cpu, position, ply, mv, replies)),
                mv,
            ));
        }
    }

    /// Replaces estimates by what the table knows.
    #[inline(always)]
    fn recall(&self, position: &Position, plies: u32, branches: &mut Branches) {
        // Asking for all the records first lets their cache misses overlap.
        let (table, mut keys) = (&self.searcher.table, ArrayVec::<_, MAX_MOVES>::new());
        for &(_, mv) in branches.iter() {
            let clock = usize::from(!mv.is_zeroing()) * (position.halfmove_clock() + 1);
            let key = self.record_key(position.key_after(self.searcher.cpu, mv), clock, plies - 1);
            table.prefetch(key);
            keys.push(key);
        }
        for ((proof, mv), &key) in branches.iter_mut().zip(&keys) {
            *proof = Record::load(table, key).proof(plies - 1, proof.number());
            if self.has_promise()
                && let Some(mate) = self
                    .searched_mate(&position.after(*mv))
                    .filter(|&mate| mate < plies)
            {
                *proof = Proof::Mate(mate).min(*proof);
            }
        }
    }

    /// Searches `branches` until the node is decided or over its budget.
    #[inline(always)]
    fn resolve(
        &mut self,
        position: &Position,
        ply: usize,
        plies: u32,
        budget: u32,
        branches: &mut Branches,
    ) -> Searched<Proof> {
        let is_attacker = self.is_attacker(position);
        loop {
            let (proof, index, child_budget) = choose(is_attacker, branches, budget);
            let is_due = proof.is_open() && proof.number() <= budget;
            if !is_due || self.searcher.nodes >= self.last_node {
                return Ok(proof.backed_up());
            }
            let (known, mv) = &mut branches[index];
            let child = self.make(position, ply, *mv)?;
            *known = self.prove(&child, ply + 1, plies - 1, child_budget)?;
            if !known.is_open() {
                self.estimator
                    .learn(ply, *mv, is_attacker != (*known == Proof::Escape));
            }
        }
    }

    #[inline(always)]
    fn make(&mut self, position: &Position, ply: usize, mv: Move) -> Searched<Position> {
        self.searcher.count_node()?;
        let mut child = *position;
        child.play(self.searcher.cpu, position, mv);
        self.keys[ply + 1] = child.key();
        Ok(child)
    }

    /// Extends `line`, which leads to `position`, to a mate known to take at most `plies`. A
    /// move's mate may turn out quicker than was known, and another defence is then the longest.
    /// Whatever the table has lost is proved again, and this is false if the nodes run out.
    fn trace(&mut self, position: &Position, plies: u32, line: &mut Variation) -> Searched<bool> {
        let (ply, mut branches) = (line.len(), Branches::new());
        if plies == 0 || position.is_checkmate() {
            return Ok(position.is_checkmate());
        }
        enter!(self.searcher.cpu, {
            self.expand(position, ply, plies, &mut branches);
            self.recall(position, plies, &mut branches);
            self.resolve(position, ply, plies, u32::MAX, &mut branches)?;
            while let (Proof::Mate(known), index, _) =
                choose(self.is_attacker(position), &branches, 0)
            {
                let child = self.make(position, ply, branches[index].1)?;
                line.truncate(ply);
                line.push(branches[index].1);
                let is_traced = self.trace(&child, known, line)?;
                let found = (line.len() - ply - 1) as u32;
                if !is_traced || found == known {
                    return Ok(is_traced);
                }
                branches[index].0 = Proof::Mate(found);
                self.remember(&child, plies - 1, Proof::Mate(found), TRACE_NODES);
            }
            Ok(false)
        })
    }
}

/// A node's proof by its branches, the branch to search next, and that branch's budget.
#[inline(always)]
fn choose(is_attacker: bool, branches: &Branches, budget: u32) -> (Proof, usize, u32) {
    if is_attacker {
        easiest(branches, budget)
    } else {
        hardest(branches, budget)
    }
}

/// The attacker keeps to its easiest move until the next looks clearly easier.
#[inline(always)]
fn easiest(branches: &Branches, budget: u32) -> (Proof, usize, u32) {
    let (mut best, mut chosen, mut second) = (Proof::Escape, 0, Proof::Escape);
    for (index, &(proof, _)) in branches.iter().enumerate() {
        if proof < best {
            (best, chosen, second) = (proof, index, best);
        } else {
            second = second.min(proof);
        }
    }
    let patience = second.number() / 8 + params::proof_patience() as u32;
    (
        best,
        chosen,
        budget.min(second.number().saturating_add(patience)),
    )
}

/// Every reply must be mated. The hardest gets what the others leave of the budget.
#[inline(always)]
fn hardest(branches: &Branches, budget: u32) -> (Proof, usize, u32) {
    let (mut chosen, mut total) = (0, 0u32);
    for (index, &(proof, _)) in branches.iter().enumerate() {
        total = total.saturating_add(proof.number()).min(HOPELESS);
        if proof > branches[chosen].0 {
            chosen = index;
        }
    }
    match branches[chosen].0 {
        Proof::Open(number) => (
            Proof::Open(total),
            chosen,
            budget.saturating_sub(total - number),
        ),
        decided => (decided, chosen, 0),
    }
}
