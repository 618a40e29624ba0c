//! What is known of a mate, and how the transposition table keeps it.

use crate::search::parallel::access::Access;
use crate::tt::SlotData;

/// Whether the attacker mates within some number of plies. The attacker prefers the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    /// It does, in at most this many.
    Mate(u32),
    /// Undecided, with its proof number: about how many positions a proof has yet to settle.
    Open(u32),
    /// It does not.
    Escape,
}

impl Proof {
    #[inline(always)]
    pub fn is_open(self) -> bool {
        matches!(self, Self::Open(_))
    }

    #[inline(always)]
    pub fn number(self) -> u32 {
        match self {
            Self::Mate(_) => 0,
            Self::Open(number) => number,
            Self::Escape => u32::MAX,
        }
    }

    /// The same, seen from one ply earlier.
    #[inline(always)]
    pub fn backed_up(self) -> Self {
        match self {
            Self::Mate(plies) => Self::Mate(plies + 1),
            other => other,
        }
    }
}

/// The largest proof number.
pub const HOPELESS: u32 = (1 << 20) - 1;

/// All that has been learnt of one position, whatever the plies left.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Record {
    /// One more than the plies of the quickest mate found, or 0.
    mate: u8,
    /// One more than the most plies in which there is no mate, or 0.
    escape: u8,
    /// The latest proof number, or 0.
    number: u32,
}

impl Record {
    #[inline(always)]
    pub fn load(table: &Access, key: u64) -> Self {
        Self::of(table.read(key))
    }

    #[inline(always)]
    fn of(word: SlotData) -> Self {
        let bits = word.claim_or_proof().unwrap_or(0);
        Self {
            mate: bits as u8,
            escape: (bits >> 8) as u8,
            number: (bits >> 16) as u32,
        }
    }

    /// What this says with `plies` left. `estimate` stands in for a proof number that it lacks.
    #[inline(always)]
    pub fn proof(self, plies: u32, estimate: u32) -> Proof {
        if self.mate > 0 && u32::from(self.mate) <= plies + 1 {
            Proof::Mate(u32::from(self.mate) - 1)
        } else if u32::from(self.escape) > plies {
            Proof::Escape
        } else if self.number > 0 {
            Proof::Open(self.number)
        } else {
            // A position that has held out for a while is likely to hold out longer.
            Proof::Open(estimate + u32::from(self.escape))
        }
    }

    /// Stores `proof`, found with `plies` left, whose claim to a slot grows with the `nodes` it took.
    #[inline(always)]
    pub fn learn(table: &mut Access, key: u64, plies: u32, proof: Proof, nodes: u64) {
        let old = table.read(key);
        let mut record = Self::of(old);
        record.number = 0;
        match proof {
            Proof::Mate(length) => {
                record.mate = (length as u8).min(record.mate.wrapping_sub(1)) + 1
            }
            Proof::Open(number) => record.number = number,
            Proof::Escape => record.escape = record.escape.max(plies as u8 + 1),
        }
        let bits =
            u64::from(record.mate) | u64::from(record.escape) << 8 | u64::from(record.number) << 16;
        table.write_claim_or_proof(key, bits, old.depth().max((nodes + 1).ilog2() as i32));
    }
}
