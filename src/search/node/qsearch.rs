//! Past the horizon, captures are played out until the position is quiet enough to evaluate.
//! Such a subtree is quicker to search than to fetch from memory, so it is never stored in the table.

use super::probe::trusts_table;
use super::{SearchArgs, has_attackers, return_if_some};
use crate::chess::{Bitboard, Move, Position, Threats, attacks};
use crate::eval::{MAX_PLY, Score};
use crate::platform::{Cpu, enter};
use crate::search::ordering::history::Context;
use crate::search::ordering::scoring::{Scorer, score_noisy};
use crate::search::params;
use crate::search::searcher::{Searched, Searcher};

/// All that a node of quiescence keeps. Its depth counts down from 0.
struct Leaf<'a> {
    position: &'a Position,
    args: SearchArgs,
    best_score: Score,
}

impl Leaf<'_> {
    #[inline(always)]
    fn has_failed_high(&self) -> bool {
        self.best_score >= self.args.beta
    }
}

impl<C: Cpu> Searcher<'_, C> {
    /// Unless in check, we may decline every capture: stand pat.
    #[inline(always)]
    pub fn quiesce(&mut self, position: &Position, args: SearchArgs) -> Searched {
        return_if_some!(self.begin(args));
        let mut eval = self.frame(args.ply).eval;
        // On the first ply, the table may know the position from a full search.
        if (args.depth == 0) & !args.is_pv
            && let Some(entry) = self.probe(position, args.ply)
        {
            if entry.settles(args.beta) && trusts_table(position) {
                return Ok(entry.score);
            } else if !position.in_check() {
                eval = entry.refined(eval);
            }
        }
        if eval >= args.beta {
            return Ok(eval);
        }
        let leaf = &mut Leaf {
            position,
            args,
            best_score: eval.max(-Score::mate_at(args.ply)),
        };
        enter!(self.cpu, self.qsearch(leaf))
    }

    #[inline(always)]
    fn qsearch(&mut self, leaf: &mut Leaf) -> Searched {
        let (
            position,
            SearchArgs {
                ply, depth, beta, ..
            },
        ) = (leaf.position, leaf.args);

        // 1. Unless in check, we need try only the captures that could matter.
        let (mut victims, mut wants_quiets) = (Bitboard::FULL, true);
        if !position.in_check() {
            let (eval, last) = (leaf.best_score, self.frame_above(ply, 1).played);
            let (alpha, hope) = (
                leaf.args.alpha.max(eval),
                eval + params::quiescence_futility(),
            );
            victims = last.map_or(Bitboard::EMPTY, |last| last.to().bit());
            if depth > -params::quiescence_depth() {
                victims |= position.victims_above(alpha - hope)
                    | attacks::king(position.king(!position.side_to_move()));
            }
            wants_quiets = (depth == 0)
                & (eval + params::quiescence_check_margin() > alpha)
                & has_attackers(position);
            // What is left out might have come near alpha.
            leaf.best_score = if hope + 100 <= alpha { hope } else { eval };
            leaf.args.alpha = alpha;
        }

        // 2. Search the first few captures that do not lose material. Deep down there is only a
        // recapture, which bounds the tree however many captures there are.
        let memory = &mut *self.memory;
        score_noisy(
            self.cpu,
            &mut memory.moves[ply % MAX_PLY],
            position,
            &memory.history,
            victims,
        );
        let mut left = if depth > -params::quiescence_depth() {
            params::quiescence_moves()
        } else {
            1
        };
        while let Some(short) = self.memory.moves[ply % MAX_PLY].take_best(self.cpu) {
            let mv = position.unpack(short);
            let is_sound = !mv.is_underpromotion()
                && position.see(self.cpu, mv, -params::quiescence_exchange());
            if is_sound | leaf.best_score.is_loss() {
                let score = self.search_leaf_move(leaf, mv)?;
                // One fair escape from check is enough.
                wants_quiets &= !(position.in_check() & is_sound & !score.is_loss());
                left -= 1;
                if leaf.has_failed_high() | (left <= 0) & !leaf.best_score.is_loss() {
                    break;
                }
            }
        }

        // 3. In check, find a quiet escape. Otherwise, on the first ply, search the safe checks.
        if wants_quiets & !leaf.has_failed_high() {
            let (this, leaf) = (&mut *self, &mut *leaf);
            enter!(this.cpu, this.search_quiet_leaf_moves(leaf))?;
        }
        // A capture that beats beta by far has often just missed the reply.
        Ok(leaf.best_score.softened(leaf.best_score.min(beta)))
    }

    #[inline(always)]
    fn search_quiet_leaf_moves(&mut self, leaf: &mut Leaf) -> Searched<()> {
        let (position, ply, in_check) = (
            leaf.position,
            leaf.args.ply % MAX_PLY,
            leaf.position.in_check(),
        );
        let threats = &Threats::of(self.cpu, position);
        let context = &Context {
            threats: threats.all,
            recent: self.recent_moves(ply),
        };
        let scorer = Scorer {
            position,
            threats,
            history: &self.memory.history,
            context,
        };
        scorer.score_quiets(self.cpu, &mut self.memory.moves[ply], !in_check);
        while let Some((short, _)) = self.memory.moves[ply].take_best_quiet(self.cpu) {
            let mv = position.unpack(short);
            if in_check || position.see(self.cpu, mv, 0) && position.gives_check(self.cpu, mv) {
                let score = self.search_leaf_move(leaf, mv)?;
                if leaf.has_failed_high() | in_check & !score.is_loss() {
                    break;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn search_leaf_move(&mut self, leaf: &mut Leaf, mv: Move) -> Searched {
        let (mut child, args) = (*leaf.position, leaf.args);
        self.push(&mut child, leaf.position, args.ply, mv)?;
        let score = -self.quiesce(
            &child,
            SearchArgs {
                depth: args.depth - 1,
                ..args
            }
            .for_child(),
        )?;
        self.pop();
        leaf.best_score = leaf.best_score.max(score);
        if args.is_pv && score > args.alpha {
            self.extend_variation(args.ply, mv);
        }
        leaf.args.alpha = args.alpha.max(score);
        Ok(score)
    }
}
