//! Which searches the table's entries came from. A key knows nothing of repetitions, and little of
//! the fifty-move count, so a saved score must not be used after another history.

use super::{Contents, Engine};
use crate::chess::Game;
use crate::eval::Score;
use crate::eval::network::checksum;
use crate::search::{Limits, Resumption};
use crate::tt::{AGES, Bound, Entry};

/// The history of a game in which no position has stood twice, and the fifty-move rule is far off.
const PLAIN: u64 = 0;
/// Below this count, the rule is beyond the reach of a search.
const PLAIN_COUNT: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Origin {
    /// A checksum of what could draw a line, beside its own moves.
    pub history: u64,
    /// A checksum of that, the position and its exact count.
    pub root: u64,
}

/// Those of the entries of each age, the latest first.
pub type Origins = [Origin; AGES as usize];

impl Origin {
    /// Most likely plain, but its draws may be due to the history.
    pub const UNKNOWN: Self = Self {
        history: 1,
        root: 0,
    };

    fn of(game: &Game) -> Self {
        let (position, drawn) = (game.position(), game.drawn_keys());
        let sum = |words: &[u64]| {
            checksum(&Vec::from_iter(
                words.iter().flat_map(|it| it.to_le_bytes()),
            ))
        };
        let count = position.halfmove_clock();
        let root = sum(&[&drawn[..], &[position.key(), count as u64]].concat());
        let history = match count {
            ..PLAIN_COUNT if drawn.is_empty() => PLAIN,
            ..PLAIN_COUNT => sum(&drawn),
            _ => root,
        };
        Self { history, root }
    }

    fn vouches_for(self, score: Score, history: u64) -> bool {
        self.history == history
            || self.history == Self::UNKNOWN.history && history == PLAIN && score != Score::DRAW
    }
}

impl Engine {
    /// Makes the table ready for a search of `game`, and returns how far that may rely on it.
    pub(super) fn ready_table(&mut self, game: &Game, limits: &Limits) -> Resumption {
        let mut origin = Origin::of(game);
        let was_loaded = matches!(self.contents, Contents::Loaded | Contents::Resumed);
        let is_foreign = was_loaded && self.origins.iter().any(|it| it.history != origin.history);
        if is_foreign {
            self.keep_scores_for(origin.history);
        }
        let resumption = if !was_loaded || limits.clock.is_some() || limits.mate.is_some() {
            Resumption::None
        } else if self.origins.iter().any(|it| it.root == origin.root) {
            Resumption::AfterLastDepth
        } else {
            Resumption::AtLastDepth
        };
        if self.contents != Contents::Loaded {
            self.table.begin_search();
            self.origins.rotate_right(1);
        }
        // Ages wrap, so this search's entries cannot be told from those of one long ago.
        if origin.history == PLAIN && self.origins[0].history != PLAIN {
            origin.history = Origin::UNKNOWN.history;
        }
        self.origins[0] = origin;
        self.contents = match self.contents {
            Contents::Loaded => Contents::Resumed,
            Contents::Resumed if !is_foreign => Contents::Resumed,
            _ => Contents::Searched,
        };
        resumption
    }

    fn keep_scores_for(&mut self, history: u64) {
        let mut dropped = 0_u64;
        self.table.rewrite(|entry, age| {
            if self.origins[age].vouches_for(entry.score, history) {
                return entry;
            }
            dropped += u64::from(entry.bound != Bound::None);
            move_alone(entry)
        });
        self.origins.iter_mut().for_each(|it| it.history = history);
        if dropped > 0 {
            self.remarks.push(format!(
                "{dropped} loaded entries keep only their moves, as their scores may rest on \
                 other repetitions or another fifty-move count"
            ));
        }
    }
}

pub fn move_alone(entry: Entry) -> Entry {
    Entry {
        score: Score::DRAW,
        depth: 0,
        bound: Bound::None,
        ..entry
    }
}
