//! Makes the positions that the teacher labels, by quick games that wander as a search does: they
//! try doubtful moves, follow them for a few plies, and take back those that lose.

use std::sync::Arc;

use arrayvec::ArrayVec;
use cavalcade::chess::{MAX_MOVES, Move, MoveList, Position, exchange_value};
use cavalcade::eval::{Evaluator, Network};
use cavalcade::platform::{Cpu, Random, enter};

use super::teacher::{Labeller, Teacher};
use crate::runs::{BLOCK_RUNS, LARGEST_LABEL, Run, Step};

/// The teacher's units, times this, are the engine's.
const SCALE: f32 = 0.49;
const MATE: i32 = 30_000;
/// How many moves that were not played are labelled in each position.
const BRANCHES: usize = 10;
/// They are the best by the player's scores, with up to this much added at random.
const BRANCH_NOISE: usize = 250;
/// One game in this many is of Chess960, and one move in this many is random.
const CHESS960: usize = 5;
const RANDOM_MOVE: usize = 24;
/// A game that has been lopsided for this many plies goes back by this many, this many times.
const LOPSIDED_PLIES: usize = 3;
const TAKEN_BACK: usize = 6;
const TAKEBACKS: usize = 10;
/// A game ends after this many plies without a capture or a pawn's move.
const IDLE_PLIES: usize = 20;
const DEEPEST_EXCHANGE: i32 = -8;
/// The most that a ply of search is expected to change a score by.
const MARGIN: i32 = 50;

type Ranked = ArrayVec<(i32, Move), MAX_MOVES>;

pub struct Explorer<'a> {
    labeller: Labeller<'a>,
    player: Evaluator,
    depth: i32,
    random: Random,
    /// By the depth left, the move that last refuted another.
    killers: [Option<Move>; 8],
}

impl<'a> Explorer<'a> {
    pub fn new(teacher: &'a Teacher, player: &Arc<Network>, depth: u8) -> Self {
        Self {
            labeller: Labeller::new(teacher),
            player: Evaluator::new(Some(player)),
            depth: depth.into(),
            random: Random::new(0),
            killers: [None; 8],
        }
    }

    /// A block depends only on the networks, the depth, the seed and its number.
    pub fn block(&mut self, cpu: impl Cpu, seed: u64, number: usize) -> Vec<Run> {
        self.random = Random::new(Random::new(seed).bits() ^ number as u64);
        self.killers = [None; 8];
        let mut runs = Vec::new();
        while runs.len() < BLOCK_RUNS {
            self.play(cpu, &mut runs);
        }
        runs.truncate(BLOCK_RUNS);
        runs
    }

    fn opening(&mut self) -> Position {
        let random = &mut self.random;
        if random.below(CHESS960) == 0 {
            Position::random_start(random).after_random_moves(random.below(3), random)
        } else {
            Position::start().after_random_moves(1 + random.below(6), random)
        }
    }

    fn play(&mut self, cpu: impl Cpu, runs: &mut Vec<Run>) {
        let mut position = self.opening();
        // Most games stay close, and a few go far out of balance.
        let lopsided = 200 + 25_000 / (10 + self.random.below(200) as i32);
        let carelessness = 8 + self.random.below(32);
        let mut line: Vec<(Position, Move)> = Vec::new();
        let (mut banned, mut lopsided_plies, mut takebacks, mut lead) = (None, 0, 0, 0);
        let (mut came_by, mut moves) = (None, Ranked::new());
        while position.halfmove_clock() < IDLE_PLIES
            && position.occupied().len() > 3
            && !position.has_insufficient_material()
        {
            // A side that leads is more careless, so that more games reach an ending.
            let is_opening = line.len() < 10;
            let noise = carelessness + lead.max(0) as usize / 4 + 30 * usize::from(is_opening);
            let recent = &line[line.len().saturating_sub(position.halfmove_clock())..];
            let banned_here = banned.take();
            let is_allowed = |mv: Move, child: &Position| {
                banned_here != Some(mv) && recent.iter().all(|(it, _)| it.key() != child.key())
            };
            let Some((score, best)) = self.rank(cpu, &position, noise, is_allowed, &mut moves)
            else {
                break;
            };
            let is_random = self.random.below(RANDOM_MOVE) == 0;
            let played = match self.random.choose(&moves) {
                Some(&(_, any)) if is_random => any,
                _ => best,
            };
            // The first plies are much the same in every game.
            if line.len() >= 3 {
                moves.retain(|&mut (_, mv)| mv != played && Step::can_be(mv));
                self.record(cpu, &position, came_by, &mut moves, runs);
                came_by = Some(played).filter(|&mv| Step::can_be(mv));
            }
            line.push((position, played));
            (position, lead) = (position.after(played), -score.clamp(-1000, 1000));

            lopsided_plies = (lopsided_plies + 1) * usize::from(score.abs() > lopsided);
            if lopsided_plies == LOPSIDED_PLIES || score.abs() > MATE / 2 {
                takebacks += 1;
                if takebacks > TAKEBACKS || line.len() < TAKEN_BACK {
                    break;
                }
                let kept = line.len() - TAKEN_BACK;
                (position, banned) = (line[kept].0, Some(line[kept].1));
                (came_by, lopsided_plies, lead) = (None, 0, 0);
                line.truncate(kept);
            }
        }
    }

    /// Adds `position` and a few of its `moves` to the last run, if it `came_by` a step from there.
    fn record(
        &mut self,
        cpu: impl Cpu,
        position: &Position,
        came_by: Option<Move>,
        moves: &mut [(i32, Move)],
        runs: &mut Vec<Run>,
    ) {
        let score = self.label(cpu, position);
        match (runs.last_mut(), came_by) {
            (Some(run), Some(mv)) if run.room() >= BRANCHES => run.push(mv, true, score),
            _ => runs.push(Run::new(position, score)),
        }
        let Some(run) = runs.last_mut() else { return };
        for (score, _) in moves.iter_mut() {
            *score += self.random.below(BRANCH_NOISE) as i32;
        }
        let full = run.room().saturating_sub(BRANCHES);
        for _ in 0..moves.len().min(2 * BRANCHES) {
            let best = moves.iter_mut().max_by_key(|(score, _)| *score);
            let Some((rank, mv)) = best.filter(|_| run.room() > full) else {
                break;
            };
            *rank = i32::MIN;
            if let Some(score) = self.label(cpu, &position.after(*mv)) {
                run.push(*mv, false, Some(score));
            }
        }
    }

    /// Only a quiet position has one, since the search sees to checks and to captures that win.
    fn label(&mut self, cpu: impl Cpu, position: &Position) -> Option<i16> {
        let mut captures = MoveList::new();
        position.append_moves::<true, false>(cpu, &mut captures);
        if position.in_check() || enter!(cpu, captures.iter().any(|&mv| position.see(cpu, mv, 1))) {
            return None;
        }
        let score = self.labeller.score(cpu, position) as f32 * SCALE;
        Some(score.round().clamp(-LARGEST_LABEL, LARGEST_LABEL) as i16)
    }

    /// Lists the moves that repeat nothing, each with the most that it may score, and returns the
    /// best. Up to `noise` is added to each score.
    fn rank(
        &mut self,
        cpu: impl Cpu,
        position: &Position,
        noise: usize,
        is_allowed: impl Fn(Move, &Position) -> bool,
        ranked: &mut Ranked,
    ) -> Option<(i32, Move)> {
        self.player.reset(cpu, position);
        enter!(cpu, {
            let mut moves = MoveList::new();
            let mut lucks = ArrayVec::<_, MAX_MOVES>::new();
            position.append_moves::<true, true>(cpu, &mut moves);
            ranked.clear();
            for &mv in &moves {
                let (child, estimate) = self.descend(cpu, position, mv);
                if is_allowed(mv, &child) {
                    let luck = self.random.below(noise) as i32;
                    let hope = MARGIN * (self.depth - 1 + 3 * i32::from(child.in_check()));
                    ranked.push((luck - estimate, mv));
                    lucks.push((ranked[ranked.len() - 1].0 + hope, luck));
                }
                self.player.pop();
            }
            // The other side can stand pat, so only the most hopeful moves need a search.
            let mut best = None;
            while let Some((index, (hope, luck))) =
                lucks.iter_mut().enumerate().max_by_key(|(_, it)| it.0)
                && let alpha = best.map_or(-2 * MATE, |(score, _)| score)
                && std::mem::replace(hope, i32::MIN) > alpha
            {
                let mv = ranked[index].1;
                let child = self.descend(cpu, position, mv);
                let score = *luck - self.search(cpu, &child, self.depth - 1, -MATE, *luck - alpha);
                self.player.pop();
                ranked[index].0 = score;
                if score > alpha {
                    best = Some((score, mv));
                }
            }
            best
        })
    }

    #[inline(always)]
    fn descend(&mut self, cpu: impl Cpu, position: &Position, mv: Move) -> (Position, i32) {
        let mut child = *position;
        child.play(cpu, position, mv);
        let estimate = self.player.push(cpu, &child, mv);
        (child, estimate.0)
    }

    /// Alpha-beta, and below a depth of 1, quiescence.
    fn search(
        &mut self,
        cpu: impl Cpu,
        &(ref position, estimate): &(Position, i32),
        depth: i32,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        enter!(cpu, {
            let may_stand = depth <= 0 && !position.in_check() || depth <= DEEPEST_EXCHANGE;
            let mut best = if may_stand { estimate } else { -MATE };
            if !position.in_check() && estimate - MARGIN * depth.max(0) >= beta
                || depth <= DEEPEST_EXCHANGE
            {
                return estimate;
            }
            let mut moves = MoveList::new();
            position.append_moves::<true, false>(cpu, &mut moves);
            moves.sort_unstable_by_key(|&mv| mv.piece().kind().index() as i32 - exchange_value(mv));
            if !may_stand {
                position.append_moves::<false, true>(cpu, &mut moves);
            }
            let slot = depth.max(0) as usize;
            if !may_stand
                && let Some(index) = moves.iter().position(|&mv| Some(mv) == self.killers[slot])
            {
                moves[..=index].rotate_right(1);
            }
            for &mv in &moves {
                let is_futile = may_stand && estimate + 2 * exchange_value(mv) + MARGIN < alpha;
                if is_futile || best > -MATE && !position.see(cpu, mv, 0) {
                    continue;
                }
                let child = self.descend(cpu, position, mv);
                best = best.max(-self.search(cpu, &child, depth - 1, -beta, -alpha.max(best)));
                self.player.pop();
                if best >= beta {
                    self.killers[slot] = Some(mv);
                    break;
                }
            }
            best
        })
    }
}
