//! What the threads tell each other of the moves that they divide. It lies in the table, so it
//! needs no memory of its own, and a repeatable search publishes it with everything else.

use super::{Access, Entry, Table, table_key};
use crate::chess::{Move, Position};
use crate::eval::Score;

/// The depth of an entry that must keep its slot.
const HELD: i32 = 127;

/// How far the threads have come with one move of one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Open,
    Searching,
    /// It scored at most `score`, when its node was searched to `depth`.
    FailedLow {
        depth: i32,
        score: Score,
    },
}

/// The high bits are the child's, whose bucket is about to be fetched anyway. The low ones name
/// the parent and the move, which tells promotions apart.
#[inline(always)]
fn claim_key(position: &Position, mv: Move) -> u64 {
    position.likely_key_after(mv) ^ u64::from(mv.short().0) << 16 ^ table_key(position) & 0xffff
}

impl Access<'_> {
    /// An earlier search's claims are void: a move may have become a repetition since.
    #[inline(never)]
    pub fn claim_on(&self, position: &Position, mv: Move) -> Claim {
        let word = self.word(claim_key(position, mv));
        let word = word.filter(|&word| self.shared.is_fresh(word));
        match word.map(Entry::unpack) {
            Some(Entry { depth: HELD, .. }) => Claim::Searching,
            Some(Entry { eval, score, .. }) if eval.0 > 0 => Claim::FailedLow {
                depth: eval.0,
                score,
            },
            _ => Claim::Open,
        }
    }

    #[inline(never)]
    pub fn set_claim(&mut self, position: &Position, mv: Move, claim: Claim) {
        let mut entry = Entry::unpack(0);
        (entry.depth, entry.eval, entry.score) = match claim {
            Claim::Open => (0, Score(0), Score(0)),
            Claim::Searching => (HELD, Score(0), Score(0)),
            Claim::FailedLow { depth, score } => (0, Score(depth), score),
        };
        self.update(claim_key(position, mv), entry, |_: &Table, _, new| new);
    }
}
