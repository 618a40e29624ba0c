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
        let position = game.position();
        self.0.iter().flatten().find_map(
            |Mate {
                 root,
                 drawn_keys,
                 line,
             }| {
                let (&[first, expected], rest) = line.moves.split_first_chunk()?;
                let before = root.after(first);
                // A client may send the position alone, without the moves that led to it.
                let reply = before.legal_moves().into_iter().find(|&reply| {
                    let after = before.after(reply);
                    (after.key(), after.halfmove_clock())
                        == (position.key(), position.halfmove_clock())
                })?;
                let is_known = |key: &u64| {
                    drawn_keys.contains(key) || [before.key(), position.key()].contains(key)
                };
                game.drawn_keys().iter().all(is_known).then(|| Promise {
                    plies: rest.len(),
                    line: (reply == expected).then(|| Line {
                        score: Score::mate_at(rest.len()),
                        moves: rest.iter().copied().collect(),
                        ..line.clone()
                    }),
                })
            },
        )
    }
}
