//! Playing below full strength: a shallow search, and a shaky hand in choosing among its lines.

use crate::platform::Random;
use crate::search::{Limits, Line, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Skill(pub u32);

impl Skill {
    pub const FULL: Self = Self(20);

    fn handicap(self) -> u32 {
        Self::FULL.0.saturating_sub(self.0)
    }

    pub fn restrain(self, limits: &mut Limits, settings: &mut Settings) {
        if self.handicap() > 0 {
            limits.depth = Some(limits.depth.unwrap_or(u32::MAX).min(1 + self.0 / 2));
            settings.lines = settings.lines.max(2 + self.handicap().pow(2) as usize / 10);
            settings.probe_limit = 0;
        }
    }

    /// Moves the line to play to the front, judging each with a random error.
    pub fn choose(self, lines: &mut [Line]) {
        let (largest_error, mut random) = (
            self.handicap().pow(2) * (2 + self.handicap() / 8),
            Random::unpredictable(),
        );
        let judged = lines
            .iter()
            .map(|line| line.score + random.below(largest_error as usize) as i32);
        if let Some((chosen, _)) = judged.enumerate().min_by_key(|&(_, score)| -score) {
            lines[..=chosen].rotate_right(1);
        }
    }
}
