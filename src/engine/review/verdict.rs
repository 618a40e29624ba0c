//! The scale on which moves are judged. It is made for people's games, in which a side that is a
//! piece down still has chances to lose, so it is much gentler than the engine's win model.

use crate::engine::ReportedScore::{self, Centipawns, Mate};

/// Each such lead multiplies the odds of winning by three.
const TRIPLING_CENTIPAWNS: f64 = 300.0;
/// Beyond this lead the game is decided, and a further change is not counted as a loss of pawns.
const DECIDED_CENTIPAWNS: i32 = 1000;
/// Allowing a mate matters less from the first of these scores down, and hardly from the second.
const LOSING: i32 = -700;
const HOPELESS: i32 = -1400;
/// A person can be expected to see a mate of this many moves, and even a side that is lost, this many.
const SHORT_MATE: i32 = 5;
const OBVIOUS_MATE: i32 = 2;

/// How bad a move is. Worse is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// It gives up about 5 of the mover's chances in 100.
    Inaccuracy,
    /// It gives up about 10.
    Mistake,
    /// It gives up 15 or more.
    Blunder,
}

/// The chances of winning in 100, with a draw as half a win.
pub fn chances(score: ReportedScore) -> f64 {
    match score {
        Centipawns(lead) => 100.0 / (1.0 + 3f64.powf(-f64::from(lead) / TRIPLING_CENTIPAWNS)),
        Mate(1..) => 100.0,
        Mate(_) => 0.0,
    }
}

pub(super) fn counted_centipawns(score: ReportedScore) -> i32 {
    match score {
        Centipawns(lead) => lead.clamp(-DECIDED_CENTIPAWNS, DECIDED_CENTIPAWNS),
        Mate(1..) => DECIDED_CENTIPAWNS,
        Mate(_) => -DECIDED_CENTIPAWNS,
    }
}

impl Verdict {
    /// From the mildest to the worst.
    pub const ALL: [Self; 3] = [Self::Inaccuracy, Self::Mistake, Self::Blunder];

    /// Both scores are the mover's, and count a mate from before the move.
    pub(super) fn of(best: ReportedScore, played: ReportedScore) -> Option<Self> {
        let (before, after) = (chances(best), chances(played));
        // A side that is worse has few chances, and must not throw most of them away.
        let loses_most = after < before / 3.0;
        let by_loss = match (before - after, loses_most) {
            (15.0.., _) | (10.0.., true) => Some(Self::Blunder),
            (10.0.., _) | (5.0.., true) => Some(Self::Mistake),
            (5.0.., _) => Some(Self::Inaccuracy),
            _ => None,
        };
        match (best, played) {
            (Mate(..=0), _) => None,
            (Centipawns(..=HOPELESS), Mate(moves @ ..0)) => {
                (-moves <= OBVIOUS_MATE).then_some(Self::Inaccuracy)
            }
            (Centipawns(..=LOSING), Mate(moves @ ..0)) if -moves <= SHORT_MATE => {
                Some(Self::Mistake)
            }
            (_, Mate(moves @ ..0)) if -moves <= SHORT_MATE => Some(Self::Blunder),
            (Mate(1), Mate(2..)) | (Mate(..=SHORT_MATE), Centipawns(_)) => {
                by_loss.or(Some(Self::Inaccuracy))
            }
            _ => by_loss,
        }
    }

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        ["inaccuracy", "mistake", "blunder"][self as usize]
    }

    /// `?!`, `?` or `??`.
    pub fn symbol(self) -> &'static str {
        ["?!", "?", "??"][self as usize]
    }

    /// Its numeric annotation glyph in PGN.
    pub fn glyph(self) -> u8 {
        [6, 2, 4][self as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    #[test]
    fn each_rule_gives_its_verdict() {
        for (best, played, verdict) in [
            (Centipawns(20), Centipawns(-20), None),
            (Centipawns(0), Centipawns(-70), Some(Inaccuracy)),
            (Centipawns(0), Centipawns(-130), Some(Mistake)),
            (Centipawns(0), Centipawns(-200), Some(Blunder)),
            (Centipawns(-500), Centipawns(-1200), Some(Blunder)),
            (Centipawns(1500), Centipawns(1000), None),
            (Centipawns(-650), Centipawns(-1200), Some(Mistake)),
            (Centipawns(-600), Mate(-3), Some(Blunder)),
            (Centipawns(-900), Mate(-3), Some(Mistake)),
            (Centipawns(-1500), Mate(-3), None),
            (Centipawns(-1500), Mate(-1), Some(Inaccuracy)),
            (Mate(-9), Mate(-1), None),
            (Mate(1), Mate(3), Some(Inaccuracy)),
            (Mate(2), Mate(3), None),
            (Mate(2), Centipawns(2000), Some(Inaccuracy)),
            (Mate(12), Centipawns(2000), None),
            (Mate(2), Centipawns(0), Some(Blunder)),
        ] {
            assert_eq!(Verdict::of(best, played), verdict, "{best} {played}");
        }
    }
}
