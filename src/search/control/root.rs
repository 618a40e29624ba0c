//! The root node, and the aspiration window around it.

use crate::chess::{MAX_MOVES, Move, MoveList, ShortMove};
use crate::eval::Score;
use crate::platform::{Cpu, enter};
use crate::search::node::{Failures, Node, SearchArgs};
use crate::search::ordering::picker::Picker;
use crate::search::parallel::deferred::Deferred;
use crate::search::searcher::{Searched, Searcher};
use crate::search::{Line, Progress, params};
use crate::tt::Bound;

/// What the root carries through a whole search.
pub struct Root<'a> {
    /// The moves to choose among: those without a line yet in this iteration.
    pub candidates: MoveList,
    /// The nodes spent under each of the search's root moves.
    pub effort: [u64; MAX_MOVES],
    /// The latest line to beat alpha, which is the best known if the iteration is cut off.
    pub leader: Option<Line>,
    pub observer: &'a mut dyn FnMut(Progress),
}

impl<C: Cpu> Searcher<'_, C> {
    /// Aspiration windows: the score is probably near the `previous` line's, and a narrow window
    /// is cheaper. It is widened until the score falls inside. Returns the best candidate's line.
    pub fn aspire(&mut self, root: &mut Root, previous: &Line) -> Searched<Line> {
        let mut width = params::aspiration_width() + previous.score.0.abs() / 32;
        let (mut alpha, mut beta) = (-Score::INFINITE, Score::INFINITE);
        if self.root_depth >= params::aspiration_depth() && previous.depth > 0 {
            alpha = alpha.max(previous.score - width);
            beta = beta.min(previous.score + width);
        }
        let mut first = (previous.depth > 0).then(|| previous.best());
        let mut depth = self.root_depth;
        loop {
            let score = self.search_root(root, first, SearchArgs::within(0, depth, alpha, beta))?;
            let bound = Bound::of(score, alpha, beta);
            let line = match &root.leader {
                Some(leader) if bound.is_lower() => leader.clone(),
                _ => Line {
                    depth: self.root_depth as u32,
                    score,
                    bound,
                    ..previous.clone()
                },
            };
            if bound == Bound::Exact {
                return Ok(line);
            } else if bound == Bound::Lower {
                // A move that keeps failing high is good enough: confirm it more cheaply.
                beta = Score::INFINITE.min(score + width);
                depth = if score.is_decisive() {
                    self.root_depth
                } else {
                    (depth - 1).max(self.root_depth - 3).max(1)
                };
                first = Some(line.best());
            } else {
                beta = Score((alpha.0 + beta.0) / 2).max(alpha + 1);
                alpha = (-Score::INFINITE).max(score - width);
                depth = self.root_depth;
                root.leader = None;
            }
            self.publish_counters();
            (root.observer)(Progress::Bounded(&line));
            let growth = width * params::aspiration_growth_percent() / 100;
            width = (width + growth.max(1)).min(Score::INFINITE.0);
        }
    }

    /// The root is never pruned or settled early: it must come out with a move.
    fn search_root(&mut self, root: &mut Root, first: Option<Move>, args: SearchArgs) -> Searched {
        enter!(self.cpu, {
            self.root_node(root, first, &mut Node::new(&self.shared.position, args))
        },)
    }

    #[inline(always)]
    fn root_node(&mut self, root: &mut Root, first: Option<Move>, node: &mut Node) -> Searched {
        self.start_from(node.position, 0);
        self.load_eval_and_threats(node);
        self.probe_table(node);
        self.find_tt_move(node);
        self.compare_with_ancestors(node);
        if first.is_some_and(|mv| root.candidates.contains(&mv)) {
            node.tt_move = first;
        }

        let (original_alpha, depth) = (node.alpha, self.root_depth as u32);
        let (mut failures, mut deferred) = (Failures::new(), Deferred::default());
        let mut picker = Picker::new(node.tt_move, ShortMove::default());
        while let Some(mv) = self
            .pick(&mut picker, node)
            .or_else(|| self.resume(node, &mut deferred))
        {
            if !root.candidates.contains(&mv) {
                continue;
            }
            node.move_count += 1;
            let Some(score) = self.search_root_move(root, node, &mut deferred, mv)? else {
                continue;
            };
            self.update_best(node, mv, score);
            if node.best_move == Some(mv) {
                root.leader = Some(Line {
                    depth,
                    selective_depth: self.selective_depth,
                    score,
                    bound: Bound::of(score, original_alpha, node.beta),
                    moves: self.root_variation().clone(),
                });
            } else {
                let _ = failures.try_push(mv);
            }
            if score >= node.beta {
                break;
            }
        }

        self.update_histories(node, &failures);
        if root.candidates.len() == self.shared.root_moves.len()
            && self.shared.limits.moves.is_empty()
        {
            self.store_result(node, original_alpha);
        }
        Ok(node.best_score)
    }

    #[inline(always)]
    fn search_root_move(
        &mut self,
        root: &mut Root,
        node: &Node,
        deferred: &mut Deferred,
        mv: Move,
    ) -> Searched<Option<Score>> {
        (root.observer)(Progress::Considering {
            depth: self.root_depth as u32,
            mv,
            number: node.move_count as usize,
        });
        let (nodes_before, history) = (self.nodes, self.memory.history.of(&node.context, mv));
        let score = self.search_or_defer(node, deferred, mv, history, 0);
        root.effort[self.root_index(mv)] += self.nodes - nodes_before;
        score
    }

    pub fn root_index(&self, mv: Move) -> usize {
        self.shared
            .root_moves
            .iter()
            .position(|&root_move| root_move == mv)
            .unwrap_or_default()
    }
}
