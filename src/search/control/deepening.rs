//! Iterative deepening: each search orders the moves for a deeper one, and leaves an answer ready.

use super::clock::Pace;
use super::root::Root;
use crate::chess::MAX_MOVES;
use crate::eval::MAX_PLY;
use crate::platform::{Cpu, enter};
use crate::search::mate::MateHunts;
use crate::search::searcher::{BETWEEN_ITERATIONS, Searched, Searcher};
use crate::search::{Line, Progress};
use crate::tt::Bound;

const MAX_DEPTH: u32 = MAX_PLY as u32 - 8;
/// Reductions hide a mate for a while: this many plies beyond its length should uncover it.
const MATE_SLACK: u32 = 16;

/// A mate search first finds a move to play should there be no mate.
const DEPTH_BEFORE_SOLVING: u32 = 10;

impl<C: Cpu> Searcher<'_, C> {
    /// The best lines of the deepest search that there was time for, best first.
    pub fn deepen(&mut self, observer: &mut dyn FnMut(Progress)) -> Vec<Line> {
        self.evaluator.reset(self.cpu, &self.shared.position);
        self.memory.history.fade();
        self.schedule_poll();
        let mut lines = self.unsearched_lines();
        if !lines.is_empty() {
            // Whatever cuts it off, the lines so far are the answer.
            let _ = self.improve(&mut lines, observer);
        }
        self.leave();
        lines
    }

    /// Replaces `lines` with deeper ones, until a limit is reached.
    fn improve(
        &mut self,
        lines: &mut Vec<Line>,
        observer: &mut dyn FnMut(Progress),
    ) -> Searched<()> {
        let mut fresh = Vec::with_capacity(lines.len());
        let mut root = Root {
            candidates: Default::default(),
            effort: [0; MAX_MOVES],
            leader: None,
            observer,
        };
        let number = self.shared.position.fullmove_number();
        let mut pace = Pace::at_move(number, self.shared.limits.lag);
        let mut hunts = MateHunts::default();
        let (mut depth, last_depth) = (self.shared.limits.skipped_depths, self.last_depth());
        if let Some(line) = self.recall(last_depth) {
            depth = self.exchange_lines(line.depth, &[line], lines);
            (root.observer)(Progress::Iteration(lines));
        }
        while depth < last_depth {
            let next = self.depth_after(depth).min(last_depth);
            self.root_depth = next as i32;
            let iterated = self.iterate(&mut root, lines, &mut fresh);
            self.root_depth = BETWEEN_ITERATIONS;
            if self.is_overtaken {
                self.evaluator.reset(self.cpu, &self.shared.position);
                self.is_overtaken = false;
                fresh.clear();
            } else if iterated.is_err() {
                self.record(&lines[0]);
                adopt_partial_result(lines, root.leader.take());
                return iterated;
            }
            depth = self.exchange_lines(next, &fresh, lines);
            let hunted = self.hunts_mates().then(|| hunts.hunt(self, &lines[0]));
            if let Some(Ok(Some(mate))) = &hunted {
                depth = self.exchange_lines(depth, std::slice::from_ref(mate), lines);
            }
            self.record(&lines[0]);
            self.publish_counters();
            (root.observer)(Progress::Iteration(lines));
            hunted.transpose()?;
            if self.thread == 0 && self.has_searched_enough(&root, &lines[0], &mut pace) {
                break;
            }
        }
        match self.shared.limits.mate {
            Some(moves) => self.solve_mate(moves, lines, root.observer),
            None => Ok(()),
        }
    }

    /// Something to answer with, should not even the first iteration finish.
    fn unsearched_lines(&mut self) -> Vec<Line> {
        let (cpu, evaluator, root) = (self.cpu, &mut *self.evaluator, &self.shared.position);
        let score = enter!(cpu, evaluator.evaluate(cpu, root));
        let moves = self
            .shared
            .root_moves
            .iter()
            .take(self.shared.settings.lines);
        moves.map(|&mv| Line::exact(0, 0, score, &[mv])).collect()
    }

    /// One thread hunts for mates, unless the search is a weak level's.
    fn hunts_mates(&self) -> bool {
        let (settings, limits) = (&self.shared.settings, &self.shared.limits);
        self.thread + 1 == settings.threads
            && (settings.lines == 1 || limits.soft_nodes.is_none())
            && limits.mate.is_none()
    }

    fn last_depth(&self) -> u32 {
        let limits = &self.shared.limits;
        let deepest = limits.mate.map_or(MAX_DEPTH, |_| DEPTH_BEFORE_SOLVING);
        limits.depth.unwrap_or(deepest).clamp(1, deepest)
    }

    /// Finds each line in turn, among the moves that the better lines have left.
    fn iterate(
        &mut self,
        root: &mut Root,
        previous: &[Line],
        fresh: &mut Vec<Line>,
    ) -> Searched<()> {
        fresh.clear();
        let shared = self.shared;
        let mut left = shared.root_moves.clone();
        for slot in previous {
            let best_rank = left.iter().map(|&mv| shared.rank(mv)).max().flatten();
            root.candidates.clone_from(&left);
            root.candidates.retain(|mv| shared.rank(*mv) == best_rank);
            (self.selective_depth, root.leader) = (0, None);
            let expected = previous
                .iter()
                .find(|line| root.candidates.contains(&line.best()));
            let line = self.aspire(root, expected.unwrap_or(slot))?;
            left.retain(|mv| *mv != line.best());
            let merit = |line: &Line| (shared.rank(line.best()), line.score);
            let place = fresh.partition_point(|other| merit(other) >= merit(&line));
            fresh.insert(place, line);
        }
        Ok(())
    }

    fn has_searched_enough(&self, root: &Root, best: &Line, pace: &mut Pace) -> bool {
        let limits = &self.shared.limits;
        if limits.soft_nodes.is_some_and(|nodes| self.nodes >= nodes) {
            return true;
        }
        let Some(soft) = self.shared.budget.soft else {
            return false;
        };
        let share = root.effort[self.root_index(best.best())] as f64
            / root.effort.iter().sum::<u64>().max(1) as f64;
        let allowed = soft.mul_f64(pace.factor_after(best, share));
        let is_mate_settled = best
            .score
            .mate_plies()
            .is_some_and(|plies| best.depth >= plies as u32 + MATE_SLACK);
        let is_forced = self.shared.root_moves.len() == 1;
        (is_forced || is_mate_settled || self.shared.elapsed() >= allowed)
            && self.shared.time_is_up()
    }
}

/// An unfinished iteration counts if it found a better move. It cannot prove a loss, with moves
/// unsearched, and it cannot rank several lines.
fn adopt_partial_result(lines: &mut [Line], leader: Option<Line>) {
    let ([line], Some(leader)) = (lines, leader) else {
        return;
    };
    let is_news = line.depth == 0 || leader.best() != line.best();
    let is_unfinished_mate = leader.score.is_win() && leader.bound != Bound::Exact;
    let spoils_a_win = line.proves_more_than(&leader) || is_unfinished_mate && line.score.is_win();
    if is_news && !leader.score.is_loss() && !spoils_a_win {
        *line = leader;
    }
}
