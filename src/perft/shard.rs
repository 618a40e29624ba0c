//! Which part of the tree belongs to which shard. Shards that were counted with different settings
//! must add up, so this depends only on the position, the depth and the number of shards. Any
//! change to it needs a new [`Cut`].

use std::str::FromStr;

use derive_more::Display;

use super::Progress;
use super::bulk::{Nodes, Walker};
use crate::chess::{Move, Position};
use crate::platform::{Baseline, Random};

/// Enough for dozens of cores to finish together.
const SUBTREES: u128 = 4096;
const SUBTREES_PER_SHARD: u128 = 256;
/// A smaller subtree costs more to hand out than to count.
const SHALLOWEST_SUBTREE: u32 = 3;
/// Every shard walks down to the frontier. For more shards than this, it is moved up.
const SHARDS_AT_DEEPEST_FRONTIER: u32 = 256;
/// Fewer would make the shards unequal.
const FAMILIES_PER_SHARD: u128 = 16;

/// One of `count` parts of a perft, numbered from 1.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
#[display("{number}/{count}")]
pub struct Shard {
    pub number: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    pub(super) fn owns_key(self, position: &Position) -> bool {
        Random::scramble(position.key()) % u64::from(self.count) + 1 == u64::from(self.number)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (number, count) = text.split_once('/').unwrap_or_default();
        match (number.parse(), count.parse()) {
            (Ok(number @ 1..), Ok(count @ ..=1_000_000)) if number <= count => {
                Ok(Self { number, count })
            }
            _ => Err("expected I/N, with I from 1 to N, and N at most 1000000"),
        }
    }
}

/// A way to cut the tree. Results and checkpoints give its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// A few plies from the root, by the position's key. Checkpoints of version 1 were cut so.
    ByKey = 1,
    /// A few plies from the leaves, by the squares of the side that has just moved. The other side
    /// moves next and seldom changes them, so shards share few positions at the costliest ply.
    ByFamily = 2,
}

/// The ply at which each path is given to one shard.
pub struct Frontier {
    shard: Shard,
    cut: Cut,
    /// How many plies lie between the root and the subtrees that threads take and checkpoints log.
    pub subtree_plies: u32,
    /// How many plies remain below the frontier.
    pub depth: u32,
    /// Over how many shards a family is spread, where there are too few families to go round.
    spread: u64,
}

impl Frontier {
    /// `depth` must be at least 1.
    pub fn new(root: &Position, depth: u32, shard: Shard, cut: Cut, progress: &Progress) -> Self {
        let plies_for = |wanted: u128| {
            let deepest = depth.saturating_sub(SHALLOWEST_SUBTREE).max(1);
            let is_enough =
                |&plies: &u32| paths(root, plies, progress) >= wanted || progress.is_stopped();
            (1..deepest).find(is_enough).unwrap_or(deepest)
        };
        let mut plies = plies_for(SUBTREES.max(SUBTREES_PER_SHARD * u128::from(shard.count)));
        let (mut subtree_plies, mut spread) = (plies, 1);
        if cut == Cut::ByFamily && shard.count > 1 {
            // A ply holds about ten times as many distinct positions as the one before it.
            let crowding = (shard.count - 1) / SHARDS_AT_DEEPEST_FRONTIER;
            let lift = crowding.checked_ilog10().map_or(0, |digits| digits + 1);
            plies = plies.max(depth.saturating_sub(SHALLOWEST_SUBTREE + lift));
            subtree_plies = plies_for(SUBTREES);
            let wanted = FAMILIES_PER_SHARD * u128::from(shard.count);
            spread = wanted.div_ceil(families(root, plies, progress)) as u64;
        }
        Self {
            shard,
            cut,
            subtree_plies,
            depth: depth - plies,
            spread,
        }
    }

    /// The whole tree, with a subtree for each first move.
    pub fn uncut(depth: u32) -> Self {
        Self {
            shard: Shard::WHOLE,
            cut: Cut::ByFamily,
            subtree_plies: 1,
            depth: depth - 1,
            spread: 1,
        }
    }

    /// Whether the path that crosses the frontier by `mv` is this shard's.
    #[inline(always)]
    pub fn owns(&self, parent: &Position, mv: Move) -> bool {
        if self.cut == Cut::ByKey {
            return self.shard.owns_key(&parent.after(mv));
        }
        let below = |word: u64, limit: u64| ((Random::scramble(word) >> 32) * limit) >> 32;
        let us = parent.side_to_move();
        let family = parent.by_color(us) ^ mv.from().bit() ^ mv.to().bit();
        let branch = Random::scramble(below(parent.by_color(!us).0, self.spread));
        below(family.0 ^ branch, self.shard.count.into()) + 1 == u64::from(self.shard.number)
    }

    /// Above the frontier a total counts this shard's paths alone, and is hashed under this salt.
    pub fn salt(&self) -> u64 {
        let facts = [self.shard.number, self.shard.count, self.depth].map(u64::from);
        let mix = |salt, fact| Random::scramble(salt ^ fact);
        facts.into_iter().fold(mix(0, self.spread), mix)
    }
}

pub fn paths(root: &Position, plies: u32, progress: &Progress) -> u128 {
    Walker::<_, Nodes<false>>::new(Baseline, None, progress).count(root, plies)
}

/// Roughly how many ways the side that makes the last of `plies` has to place its men.
fn families(root: &Position, plies: u32, progress: &Progress) -> u128 {
    let [moves, replies] = [1, 2].map(|plies| paths(root, plies, progress));
    let choices = if plies % 2 == 1 {
        moves
    } else {
        replies / moves.max(1)
    };
    // The order of its moves seldom matters.
    (1..=plies.div_ceil(2).min(8)).fold(1, |ways, turn| ways.max(ways * choices / u128::from(turn)))
}
