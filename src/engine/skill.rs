//! Playing below full strength: a small search, and a shaky hand in choosing among its lines.
//!
//! The search is counted in nodes and has one thread, so a level is the same on every machine.

use std::sync::OnceLock;

use super::Settings;
use crate::chess::Game;
use crate::eval::WdlModel;
use crate::platform::Random;
use crate::search::{Limits, Line, Progress, SearchConfig, SharedState, Worker};
use crate::tt::Table;

/// Ratings, and the levels that play at them. `tools/calibrate.py` measures the middle three.
/// The range is Stockfish's, and its top is full strength.
const RATED_LEVELS: [(u32, f64); 5] = [
    (1320, 4.4),
    (1500, 5.9),
    (2000, 11.8),
    (2500, 16.7),
    (3190, 26.18),
];

/// Enough to corner a bare king. Nobody enjoys an opponent who cannot finish.
const MATING_NODES: u64 = 20_000;

/// A level short of full strength. A rating's may lie between the whole ones, or beyond them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Skill(f64);

impl Skill {
    fn of(settings: &Settings) -> Option<Self> {
        if settings.limit_strength {
            (settings.elo < *Settings::ELO.end()).then(|| Self::rated(settings.elo))
        } else {
            (settings.skill_level < *Settings::SKILL_LEVEL.end())
                .then(|| Self(settings.skill_level.into()))
        }
    }

    fn rated(elo: u32) -> Self {
        let climbed = RATED_LEVELS
            .array_windows()
            .map(|&[(low, from), (high, to)]| {
                (to - from) * f64::from(elo.clamp(low, high) - low) / f64::from(high - low)
            });
        Self(RATED_LEVELS[0].1 + climbed.sum::<f64>())
    }

    /// No iteration begins after this many. It doubles every two levels.
    fn nodes(self) -> u64 {
        (40.0 * (self.0 / 2.0).exp2()) as u64
    }

    /// How many of the best moves may be played.
    fn candidates(self) -> usize {
        2 + (24.0 * 0.8f64.powf(self.0)).round() as usize
    }

    /// A move that is worse by this many centipawns is played `e` times less often.
    fn temperature(self) -> f64 {
        400.0 * 0.75f64.powf(self.0)
    }

    fn restrain(self, limits: &mut Limits, settings: &mut SearchConfig) {
        cap(&mut limits.soft_nodes, self.nodes());
        settings.lines = settings.lines.max(self.candidates());
        (settings.threads, settings.probe_limit) = (1, 0);
    }

    /// The index of the line to play. A mate that has been seen is never let go.
    fn pick(self, lines: &[Line], search: &SharedState) -> usize {
        if lines.first().is_some_and(|best| best.score.is_win()) {
            return 0;
        }
        let scale = WdlModel::new(&search.position, search.settings.network.as_ref());
        let mut random = Random::unpredictable();
        // The largest after Gumbel noise is a draw from the softmax.
        let judged = lines.iter().take(self.candidates()).map(|line| {
            let uniform = (f64::from(random.bits() as u32) + 0.5) / 32f64.exp2();
            f64::from(scale.centipawns(line.score)) - self.temperature() * (-uniform.ln()).ln()
        });
        let best = judged.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(0, |(index, _)| index)
    }
}

fn cap(limit: &mut Option<u64>, most: u64) {
    *limit = Some(limit.map_or(most, |limit| limit.min(most)));
}

/// How one search is weakened.
pub enum Handicap {
    None,
    /// The search itself is the level's small one.
    Playing(Skill),
    /// The search is left whole, and a small one before it picks the move.
    Analysing(Skill, Box<SharedState>, OnceLock<Box<Line>>),
}

impl Handicap {
    /// Cuts `limits` and `search` down to the level in `settings`.
    pub fn impose(
        settings: &Settings,
        game: &Game,
        limits: &mut Limits,
        search: &mut SearchConfig,
    ) -> Self {
        let Some(skill) = Skill::of(settings) else {
            return Self::None;
        };
        let position = game.position();
        let has_allowance =
            limits.clock.is_some() || limits.move_time.is_some() || limits.nodes.is_some();
        let is_analysis = limits.infinite || !has_allowance;
        if !position.by_color(!position.side_to_move()).several() {
            if !is_analysis {
                cap(&mut limits.soft_nodes, skill.nodes().max(MATING_NODES));
            }
            Self::None
        } else if is_analysis {
            let (mut limits, mut search) = (limits.clone(), search.clone());
            search.lines = 1;
            skill.restrain(&mut limits, &mut search);
            // `stop` does not reach this search, so it must be short in any position.
            cap(&mut limits.nodes, 2 * skill.nodes() + MATING_NODES);
            let small = Box::new(SharedState::new(game, limits, search));
            Self::Analysing(skill, small, OnceLock::new())
        } else {
            skill.restrain(limits, search);
            Self::Playing(skill)
        }
    }

    /// One thread's part, as in [`Worker::search`].
    pub fn search(
        &self,
        worker: &mut Worker,
        shared: &SharedState,
        table: &Table,
        thread: usize,
        observer: &mut dyn FnMut(Progress),
    ) -> Vec<Line> {
        if let (Self::Analysing(skill, small, choice), 0) = (self, thread) {
            // The deep results in the main table would lend it their strength.
            let own = Table::new(1).ok();
            let lines = worker.search(small, own.as_ref().unwrap_or(table), 0, &mut |_| {});
            if let Some(line) = lines.get(skill.pick(&lines, small)) {
                choice.get_or_init(|| Box::new(line.clone()));
            }
        }
        worker.search(shared, table, thread, observer)
    }

    /// The line to play. It goes to the front of `lines`, where a match runner looks for it,
    /// unless they are an analysis with no limit or with several lines, which must stay true.
    pub fn choose(&self, lines: &mut [Line], shared: &SharedState) -> Option<Line> {
        match self {
            Self::None => {}
            Self::Playing(skill) => {
                let index = skill.pick(lines, shared);
                lines.get_mut(..=index)?.rotate_right(1);
            }
            Self::Analysing(.., choice) if !shared.limits.is_bounded() || lines.len() > 1 => {
                return choice.get().map(|line| Line::clone(line));
            }
            Self::Analysing(.., choice) => {
                let choice: &Line = choice.get()?;
                if lines.first()?.best() != choice.best() {
                    lines[0] = choice.clone();
                }
            }
        }
        lines.first().cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_point_of_rating_raises_the_level_a_little() {
        for elo in Settings::ELO.skip(1) {
            let step = Skill::rated(elo).0 - Skill::rated(elo - 1).0;
            assert!(0.0 < step && step < 0.05, "{elo}: {step}");
        }
        for (elo, level) in RATED_LEVELS {
            assert!((Skill::rated(elo).0 - level).abs() < 1e-9);
        }
    }
}
