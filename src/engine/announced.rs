//! The mates that the engine has announced, so that the next move's is shorter.

use crate::chess::{Game, Position};
use crate::eval::Score;
use crate::search::{Line, Promise, SharedState};
use crate::tt::Bound;

/// The latest first. There are two, as a ponder search may be thrown away.
#[derive(Default)]
pub struct Announced([Option<Mate>; 2]);

struct Mate {
    root: Position,
    /// Those of the game, which the proof has avoided.
    drawn_keys: Vec<u64>,
    line: Line,
}

impl Announced {
    pub fn note(&mut self, search: &SharedState, line: &Line) {
        let is_whole_mate = line.score == Score::mate_at(line.moves.len());
        if is_whole_mate && line.bound == Bound::Exact {
            let mate = Mate {
                root: search.position,
                drawn_keys: search.drawn_keys.clone(),
                line: line.clone(),
            };
            self.0 = [Some(mate), self.0[0].take()];
        }
    }

    /// What is left of a mate whose first move was the last but one of `game`.
    pub fn promise(&self, game: &Game) -> Option<Promise> {
        self.0.iter().flatten().find_map(|mate| mate.promise(game))
    }
}

impl Mate {
    fn promise(&self, game: &Game) -> Option<Promise> {
        let (&[first, expected], rest) = self.line.moves.split_first_chunk()?;
        let (before, now) = (self.root.after(first), game.position());
        // A client may send the position alone, without the moves that led to it.
        let reply = before.legal_moves().into_iter().find(|&reply| {
            let after = before.after(reply);
            (after.key(), after.halfmove_clock()) == (now.key(), now.halfmove_clock())
        })?;
        let is_known =
            |key: &u64| self.drawn_keys.contains(key) || [before.key(), now.key()].contains(key);
        game.drawn_keys().iter().all(is_known).then(|| Promise {
            plies: rest.len(),
            line: (reply == expected).then(|| Line {
                score: Score::mate_at(rest.len()),
                moves: rest.iter().copied().collect(),
                ..self.line.clone()
            }),
        })
    }
}
