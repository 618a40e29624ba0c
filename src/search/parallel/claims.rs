//! What the threads tell each other of the moves that they divide. The claims lie in the table, so
//! they need no memory of their own, and a repeatable search publishes them with everything else.

use super::access::Access;
use crate::chess::{Move, Position};
use crate::eval::Score;
use crate::tt::table_key;

/// The depth of a claim that must keep its slot.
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
        let word = self.read(claim_key(position, mv));
        match word.claim_or_proof().filter(|_| self.is_fresh(word)) {
            None | Some(0) => Claim::Open,
            Some(1) => Claim::Searching,
            Some(bits) => Claim::FailedLow {
                depth: (bits >> 16) as i32,
                score: Score(i32::from(bits as i16)),
            },
        }
    }

    #[inline(never)]
    pub fn set_claim(&mut self, position: &Position, mv: Move, claim: Claim) {
        let (bits, depth) = match claim {
            Claim::Open => (0, 0),
            Claim::Searching => (1, HELD),
            Claim::FailedLow { depth, score } => {
                ((depth as u64) << 16 | u64::from(score.0 as u16), 0)
            }
        };
        self.write_claim_or_proof(claim_key(position, mv), bits, depth);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::fen;
    use crate::tt::Table;

    #[test]
    fn a_claim_is_on_one_move_of_one_position_for_one_search() {
        let position =
            |clock: u32| fen::parse(&format!("7k/P7/8/8/8/8/8/K7 w - - {clock} 60")).unwrap();
        let (fresh, stale) = (position(0), position(60));
        let (table, moves) = (Table::new(1).unwrap(), fresh.legal_moves());
        let mut access = Access::new(&table, false);
        let failed = Claim::FailedLow {
            depth: 9,
            score: Score(-35),
        };
        for &mv in &moves {
            for claim in [Claim::Searching, Claim::Open, failed] {
                access.set_claim(&fresh, mv, claim);
                for &other in &moves {
                    let expected = if other == mv { claim } else { Claim::Open };
                    assert_eq!(access.claim_on(&fresh, other), expected);
                    assert_eq!(access.claim_on(&stale, other), Claim::Open);
                    assert_eq!(table.probe(fresh.after(other).key()), None);
                }
            }
            table.begin_search();
            assert_eq!(access.claim_on(&fresh, mv), Claim::Open);
        }
    }
}
