//! Searching forced moves more deeply.

use super::{Node, SearchArgs, has_attackers};
use crate::chess::Position;
use crate::eval::Score;
use crate::platform::Cpu;
use crate::search::params;
use crate::search::searcher::{Searched, Searcher};
use crate::tt::Bound;

pub enum Singularity {
    /// Search the table move this many plies deeper, or if negative, shallower.
    Extend(i32),
    /// Another move beats beta too, so one of them will hold: the node is settled.
    MultiCut(Score),
}

impl Node<'_> {
    /// Near the leaves, the evaluation stands in for the other moves: it falls short, and yet the
    /// table move has failed high.
    #[inline(always)]
    fn looks_singular(&self) -> bool {
        self.is_cut_node
            && self.depth < params::singular_depth()
            && !self.position.in_check()
            && self.eval + params::shallow_singular_margin() <= self.alpha
            && self.entry.is_some_and(|entry| entry.bound == Bound::Lower)
    }
}

impl<C: Cpu> Searcher<'_, C> {
    /// Check extension. A check with hardly a reply costs little to follow. One on the last ply is
    /// answered by a full node, so that the horizon does not hide what it was for.
    #[inline(always)]
    pub fn check_extension(&self, node: &Node, child: &Position, other_extension: i32) -> i32 {
        if !child.in_check() || other_extension != 0 || node.ply as i32 >= 2 * self.root_depth {
            return 0;
        }
        let is_last = node.depth == 1 && !node.position.in_check();
        i32::from(
            is_last
                || has_attackers(node.position)
                    && child.mobility(self.cpu) as i32 <= params::check_extension_replies(),
        )
    }

    /// Singular extensions: if a shallow search of all other moves falls well short of the table
    /// move's score, everything hangs on that move, and it deserves more depth.
    #[inline(always)]
    pub fn test_singularity(&mut self, node: &Node) -> Searched<Singularity> {
        let (Some(entry), Some(mv)) = (node.entry, node.tt_move) else {
            return Ok(Singularity::Extend(0));
        };
        let is_trusted = entry.bound.is_lower()
            && entry.depth >= node.depth - params::singular_table_slack()
            && !entry.score.is_decisive();
        if node.ply as i32 >= 2 * self.root_depth || node.excluded.is_some() {
            return Ok(Singularity::Extend(0));
        } else if !is_trusted || node.depth < params::singular_depth() {
            return Ok(Singularity::Extend(i32::from(node.looks_singular())));
        }
        let target = entry.score - node.depth * params::singular_margin_sixteenths() / 16;
        let args = SearchArgs::reaches(node.ply, (node.depth - 1) / 2, target, node.is_cut_node);
        let others = self.search(
            node.position,
            SearchArgs {
                excluded: Some(mv),
                ..args
            },
        )?;

        Ok(if others < target {
            let by_far = !node.is_pv && others < target - params::double_extension_margin();
            let by_miles =
                by_far && mv.is_quiet() && others < target - params::triple_extension_margin();
            Singularity::Extend(1 + i32::from(by_far) + i32::from(by_miles))
        } else if !node.is_pv && others >= node.beta && !others.is_decisive() {
            Singularity::MultiCut(others)
        } else if entry.score >= node.beta {
            Singularity::Extend(-2)
        } else {
            Singularity::Extend(-i32::from(node.is_cut_node))
        })
    }
}
