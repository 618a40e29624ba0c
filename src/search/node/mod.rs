//! The alpha-beta node, as a list of steps. Each step is explained where it is defined.

mod extensions;
mod learning;
mod probe;
mod pruning;
mod qsearch;
mod reductions;
mod rules;
mod static_eval;

use arrayvec::ArrayVec;

use crate::chess::{Move, Position, Threats};
use crate::eval::{MAX_PLY, Score};
use crate::platform::{Cpu, enter};
use crate::search::ordering::history::Context;
use crate::search::ordering::picker::Picker;
use crate::search::ordering::scoring::Scorer;
use crate::search::parallel::deferred::Deferred;
use crate::search::params;
use crate::search::searcher::{Searched, Searcher};
use crate::tt::Entry;
use extensions::Singularity;
pub use probe::trusts_table;

/// What a parent asks of a node.
#[derive(Clone, Copy)]
pub struct SearchArgs {
    pub ply: usize,
    pub depth: i32,
    pub alpha: Score,
    pub beta: Score,
    /// Whether the node is on the principal variation, and so has an open window and keeps its line.
    pub is_pv: bool,
    /// Whether the parent expects this node to fail high.
    pub is_cut_node: bool,
    /// A move to search without, to learn whether it is singular.
    pub excluded: Option<Move>,
}

impl SearchArgs {
    /// Asks for the score at `ply`, if it lies between `alpha` and `beta`.
    #[inline(always)]
    pub fn within(ply: usize, depth: i32, alpha: Score, beta: Score) -> Self {
        Self {
            ply,
            depth,
            alpha,
            beta,
            is_pv: true,
            is_cut_node: false,
            excluded: None,
        }
    }

    /// Asks only whether the score at `ply` reaches `beta`.
    #[inline(always)]
    pub fn reaches(ply: usize, depth: i32, beta: Score, is_cut_node: bool) -> Self {
        Self {
            is_pv: false,
            is_cut_node,
            ..Self::within(ply, depth, beta - 1, beta)
        }
    }

    /// The same question, as the opponent sees it one ply down.
    #[inline(always)]
    pub fn for_child(self) -> Self {
        Self {
            ply: self.ply + 1,
            alpha: -self.beta,
            beta: -self.alpha,
            ..self
        }
    }
}

/// What a node knows of itself. The steps fill it in.
pub struct Node<'a> {
    pub position: &'a Position,
    pub ply: usize,
    pub depth: i32,
    pub alpha: Score,
    pub beta: Score,
    pub is_pv: bool,
    pub is_cut_node: bool,
    pub excluded: Option<Move>,

    pub entry: Option<Entry>,
    pub tt_move: Option<Move>,
    /// Whether the position is, or has been, on a principal variation.
    pub was_pv: bool,

    /// The static evaluation, after correction.
    pub eval: Score,
    /// What correction history added to it. A large one marks a position that is hard to judge.
    pub correction: i32,
    /// `eval`, or the table's score if its bound shows that to be nearer the truth.
    pub tt_eval: Score,
    /// Whether `eval` is better than on our last turn.
    pub improving: bool,
    pub threats: Threats,
    /// How near each king is to being mated; theirs as it was a ply ago.
    pub king_danger: i32,
    pub their_king_danger: i32,
    pub context: Context,

    /// How many moves have been picked, pruned ones included.
    pub move_count: i32,
    pub best_score: Score,
    /// The move that last raised alpha.
    pub best_move: Option<Move>,
}

impl<'a> Node<'a> {
    #[inline(always)]
    pub fn new(position: &'a Position, args: SearchArgs) -> Self {
        Self {
            position,
            ply: args.ply,
            depth: args.depth.min(MAX_PLY as i32 - 1),
            alpha: args.alpha,
            beta: args.beta,
            is_pv: args.is_pv,
            is_cut_node: args.is_cut_node,
            excluded: args.excluded,
            entry: None,
            tt_move: None,
            was_pv: args.is_pv,
            eval: -Score::INFINITE,
            tt_eval: -Score::INFINITE,
            improving: false,
            correction: 0,
            king_danger: 0,
            their_king_danger: 0,
            threats: Threats::default(),
            context: Context::NONE,
            move_count: 0,
            best_score: -Score::INFINITE,
            best_move: None,
        }
    }
}

/// Whether we have the pieces for an attack on the king. Without them, most checks are idle.
#[inline(always)]
fn has_attackers(position: &Position) -> bool {
    let ours = position.by_color(position.side_to_move());
    let queens = position.diagonals() & position.straights() & ours;
    ((position.non_pawns() & ours).len() + queens.len()) as i32 >= params::attack_force()
}

/// The moves that a node searched in vain, as far as there is room.
pub type Failures = ArrayVec<Move, 32>;

/// Ends the node if `$step` yields a score.
macro_rules! return_if_some {
    ($step:expr) => {
        if let Some(score) = $step {
            return Ok(score);
        }
    };
}
use return_if_some;

impl<C: Cpu> Searcher<'_, C> {
    /// The score of `position`: exact inside the window, and a bound outside it.
    #[inline(always)]
    pub fn search(&mut self, position: &Position, args: SearchArgs) -> Searched {
        if args.depth <= 0 {
            return self.quiesce(position, SearchArgs { depth: 0, ..args });
        }
        debug_assert!(args.alpha < args.beta && (args.is_pv || args.beta - args.alpha == 1));
        return_if_some!(self.begin(args));
        enter!(self.cpu, self.alpha_beta(&mut Node::new(position, args)))
    }

    #[inline(always)]
    fn alpha_beta(&mut self, node: &mut Node) -> Searched {
        // 1. Look at the position, in the time that its table entry takes to arrive.
        return_if_some!(node.mate_distance_cutoff());
        return_if_some!(self.upcoming_repetition(node));
        self.load_eval_and_threats(node);

        // 2. Is the answer known, from the table or the tablebases?
        self.probe_table(node);
        return_if_some!(node.table_cutoff());
        return_if_some!(self.probe_tablebases(node));
        self.compare_with_ancestors(node);

        // 3. Off the principal variation, try to settle the node without a full search.
        if !node.is_pv && !node.position.in_check() && node.excluded.is_none() {
            return_if_some!(node.reverse_futility());
            return_if_some!(self.razor(node)?);
            return_if_some!(self.null_move(node)?);
            return_if_some!(self.probcut(node)?);
        }
        self.find_tt_move(node);
        node.reduce_without_tt_move();

        // 4. Learn whether the table move stands alone.
        let tt_move_extension = match self.test_singularity(node)? {
            Singularity::Extend(plies) => plies,
            Singularity::MultiCut(score) => return Ok(score),
        };

        // 5. Search the moves, likeliest first.
        let original_alpha = node.alpha;
        let (mut failures, mut deferred) = (Failures::new(), Deferred::default());
        let mut picker = Picker::new(node.tt_move, self.frame(node.ply).killer);
        while let Some(mv) = self
            .pick(&mut picker, node)
            .or_else(|| self.resume(node, &mut deferred))
        {
            if Some(mv) == node.excluded {
                continue;
            }
            node.move_count += 1;
            let history = self.memory.history.of(&node.context, mv);
            if self.is_pruned(node, &mut picker, mv, history) {
                continue;
            }
            let extension = tt_move_extension * i32::from(node.move_count == 1);
            let Some(score) = self.search_or_defer(node, &mut deferred, mv, history, extension)?
            else {
                continue;
            };
            self.update_best(node, mv, score);
            if score >= node.beta {
                break;
            }
            if node.best_move != Some(mv) {
                let _ = failures.try_push(mv);
            } else {
                node.reduce_after_raising_alpha();
            }
        }
        if node.move_count == 0 {
            return Ok(node.score_without_moves());
        }

        // 6. Remember what was learnt.
        self.update_histories(node, &failures);
        if node.excluded.is_none() {
            self.update_corrections(node, original_alpha);
            self.store_result(node, original_alpha);
        }
        Ok(node.best_score)
    }

    #[inline(always)]
    pub fn pick(&mut self, picker: &mut Picker, node: &Node) -> Option<Move> {
        let scorer = Scorer {
            position: node.position,
            threats: &node.threats,
            history: &self.memory.history,
            context: &node.context,
        };
        picker.next(self.cpu, &mut self.memory.moves[node.ply % MAX_PLY], scorer)
    }

    /// Principal variation search: the first move gets the whole window. The others need only be
    /// shown to be no better, which is cheaper, and get the whole window if that fails.
    #[inline(always)]
    pub fn search_move(&mut self, node: &Node, mv: Move, history: i32, extension: i32) -> Searched {
        self.table.prefetch(node.position.likely_key_after(mv));
        let mut child = *node.position;
        self.push(&mut child, node.position, node.ply, mv)?;
        let mut depth = node.depth - 1 + extension + self.check_extension(node, &child, extension);

        let mut score = Score::INFINITE;
        if !node.is_pv || node.move_count > 1 {
            let reduction = self.late_move_reduction(node, &child, mv, history);
            score = self.scout(node, &child, &mut depth, reduction)?;
        }
        if node.is_pv && score > node.alpha {
            let args = SearchArgs::within(node.ply, depth, node.alpha, node.beta);
            score = -self.search(&child, args.for_child())?;
        }
        self.pop();
        Ok(score)
    }

    /// Takes in the score of one move.
    #[inline(always)]
    pub fn update_best(&mut self, node: &mut Node, mv: Move, score: Score) {
        node.best_score = node.best_score.max(score);
        if score > node.alpha {
            node.best_move = Some(mv);
            if node.is_pv {
                self.extend_variation(node.ply, mv);
            }
            if score < node.beta {
                node.alpha = score;
            }
        }
    }
}
