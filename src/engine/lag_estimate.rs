//! Telling steady lag from stalls, chance and rounding, in what a game's moves have lost.

use std::time::Duration;

use crate::search::Lag;

/// A change in the lag must be this many standard errors.
const CHANGE: f64 = 3.5;
/// The lag is taken to lie within so many standard errors below and above the mean.
const BELOW: f64 = 1.25;
const ABOVE: f64 = 5.0;
/// A few losses may agree by luck. The deviation is at least this share of their mean, over the
/// root of their number.
const LEAST_DEVIATION: f64 = 0.6;
/// Where rounding could explain the deviation, only this share of the mean is put down to chance.
const HIDDEN_DEVIATION: f64 = 0.35;
/// Up to this many stalls are accidents. Any more are a habit, and count as lag.
const ACCIDENTS: usize = 3;

/// A loss that is no stall.
#[derive(Clone, Copy)]
struct Loss {
    seconds: f64,
    /// Counts the gaps before it. Rounding errors cancel along an unbroken run, but for one tick.
    run: u32,
}

/// `losses` are in seconds, oldest first, and None where unknown. The clock was rounded to `tick`.
pub fn estimate(losses: &[Option<f64>], tick: Duration) -> Lag {
    let (known, rounding) = (losses.iter().flatten(), tick.as_secs_f64());
    let (count, worst) = (known.clone().count(), known.copied().fold(0.0, f64::max));
    let (steady, stalls) = part_stalls(losses, rounding);
    let habit = |spared| stalls.iter().skip(spared).sum::<f64>() / count.max(1) as f64;

    let mut latest = &steady[..];
    while let Some(index) = change_in(latest, rounding) {
        latest = &latest[index..];
    }
    let (usual, most, deviation) = match latest {
        [first, .., last] => {
            let level = Level::of(latest, rounding);
            let hidden = runs(first, last) * rounding / level.moves;
            let error = |width: f64| hidden.hypot(width * level.deviation / level.moves.sqrt());
            let usual = (level.mean - error(BELOW)).max(0.0);
            (usual, level.mean + error(ABOVE), level.chance_at(usual))
        }
        // A first loss may be a stall, or may come with every move.
        _ => (0.0, if count == 1 { worst } else { 0.0 }, 0.0),
    };

    let time = |seconds: f64| Duration::from_secs_f64(seconds.max(0.0));
    // The first few clocks may be round by coincidence.
    let tick = tick * u32::from(count >= 3);
    // A stall comes on top of today's lag, whatever the lag was when it struck.
    let stall = time(stalls.iter().copied().fold(worst - usual, f64::max));
    Lag {
        usual: time(usual) + time(habit(ACCIDENTS)),
        most: time(most) + time(habit(ACCIDENTS - 1)),
        stall: stall * u32::from(stall > tick),
        // As if the losses were spread evenly.
        jitter: time(deviation * f64::sqrt(3.0)),
        tick,
        ..Lag::default()
    }
}

/// The steady losses, and what each stall lost beyond them, longest first. A stall is thrice the
/// losses on both sides of it, and the mean of those before, by more than rounding explains.
fn part_stalls(losses: &[Option<f64>], rounding: f64) -> (Vec<Loss>, Vec<f64>) {
    let (mut steady, mut stalls) = (Vec::with_capacity(losses.len()), Vec::new());
    let (mut run, mut sum, mut before) = (0, 0.0, 0.0);
    for (index, &loss) in losses.iter().enumerate() {
        let Some(seconds) = loss else {
            run += 1;
            continue;
        };
        let after = losses[index + 1..].iter().find_map(|&it| it);
        let mean = sum / steady.len().max(1) as f64;
        let level = mean.max(before).max(after.unwrap_or_default());
        before = seconds;
        // Rounding puts a loss at most a tick above the mean, and it moves losses by whole ticks.
        if seconds - level > f64::max(1.5 * rounding, 2.0 * (level - rounding)) {
            stalls.push(seconds - level);
            run += 1;
        } else {
            steady.push(Loss { seconds, run });
            sum += seconds;
        }
    }
    stalls.sort_by(|one, other| other.total_cmp(one));
    (steady, stalls)
}

/// Where the lag most likely changed, if it did: there the running total of the losses is furthest
/// from a straight line, for what rounding and chance allow. A new lag must have lasted two moves.
fn change_in(losses: &[Loss], rounding: f64) -> Option<usize> {
    let [first, .., last] = losses else {
        return None;
    };
    let level = Level::of(losses, rounding);
    let chance = (CHANGE * level.chance_at(level.mean)).powi(2) * level.moves;
    let (mut change, mut clearest, mut distance) = (None, 1.0, 0.0);
    for (index, [before, after, _]) in (1..).zip(losses.array_windows()) {
        distance += before.seconds - level.mean;
        let past = index as f64 / level.moves;
        let hidden = rounding * ((1.0 - past) * runs(first, before) + past * runs(after, last));
        let allowed = hidden.powi(2) + chance * past * (1.0 - past);
        if distance.powi(2) > clearest * allowed {
            (change, clearest) = (Some(index), distance.powi(2) / allowed);
        }
    }
    change
}

fn runs(first: &Loss, last: &Loss) -> f64 {
    f64::from(last.run - first.run + 1)
}

/// Two or more losses in summary.
struct Level {
    moves: f64,
    mean: f64,
    deviation: f64,
}

impl Level {
    fn of(losses: &[Loss], rounding: f64) -> Self {
        let moves = losses.len() as f64;
        let mean = losses.iter().map(|loss| loss.seconds).sum::<f64>() / moves;
        // The mean step is about 2/√3 standard deviations, and a change in the lag hardly moves it.
        let steps = losses
            .array_windows()
            .map(|[one, next]| (next.seconds - one.seconds).abs());
        let deviation = steps.sum::<f64>() / (moves - 1.0) * f64::sqrt(0.75);
        Self {
            moves,
            mean,
            deviation: (HIDDEN_DEVIATION * mean).clamp((deviation - rounding).max(0.0), deviation),
        }
    }

    /// The standard deviation to expect of further losses, which is in proportion to their `lag`.
    fn chance_at(&self, lag: f64) -> f64 {
        let share = self.deviation / self.mean.max(f64::EPSILON);
        lag.max(0.0) * share.max(LEAST_DEVIATION / self.moves.sqrt())
    }
}
