//! Telling steady lag from stalls, chance and rounding, in what a game's moves have lost.

use std::time::Duration;

use crate::search::Lag;

/// Chance moves a loss by at most this many times the usual step from one loss to the next.
const CHANCE: f64 = 3.0;
/// Jitter that has just begun shows in this many of the latest moves.
const RECENT: usize = 16;
/// Lag may grow by this share before the change can be told from chance and rounding.
const WORSENING: f64 = 0.2;
/// Up to this many stalls are accidents. Any more are a habit, and count as lag.
const ACCIDENTS: usize = 3;

/// `losses` are in seconds, oldest first, and None where unknown. The clock was rounded to `tick`.
pub fn estimate(losses: &[Option<f64>], tick: Duration) -> Lag {
    let (known, rounding) = (losses.iter().flatten().count(), tick.as_secs_f64());
    let step = usual_step(losses).max(usual_step(&losses[losses.len().saturating_sub(RECENT)..]));
    let chance = CHANCE * (step - 1.5 * rounding).max(0.0);

    // A stall stands far above the moves on both sides of it.
    let (mut steady, mut stalls) = (losses.to_vec(), Vec::new());
    for (index, loss) in losses.iter().enumerate() {
        let before = losses[..index].iter().flatten().next_back();
        let after = losses[index + 1..].iter().flatten().next();
        let level = before.into_iter().chain(after).copied().reduce(f64::max);
        let level = level.unwrap_or_default();
        if let Some(loss) = loss.filter(|&it| it > level + level.max(0.0) + 2.0 * rounding + chance)
        {
            steady[index] = None;
            stalls.push(loss - level.max(0.0));
        }
    }
    stalls.sort_by(|one, other| other.total_cmp(one));
    let for_each_move = |spared| stalls.iter().skip(spared).sum::<f64>() / known.max(1) as f64;

    let (least, most) = steady_range(&steady, rounding, chance);
    let worst = losses
        .iter()
        .flatten()
        .fold(0.0, |one, other| other.max(one));
    let time = |seconds: f64| Duration::from_secs_f64(seconds.max(0.0));
    // Lag that is certainly there is more likely in the middle of its range than at the bottom.
    let usual = least
        .midpoint(most)
        .min(least + least.min(chance / 3.0))
        .max(0.0);
    // A first loss may be a stall or may come with every move, and round clocks may be a coincidence.
    let most = if known == 1 {
        worst
    } else {
        most + (usual * WORSENING).min(chance + CHANCE * rounding)
    };
    let tick = tick * u32::from(known >= 3);
    let stall = time(worst - usual);
    Lag {
        usual: time(usual) + time(for_each_move(ACCIDENTS)),
        most: time(most.max(usual)) + time(for_each_move(ACCIDENTS - 1)),
        stall: stall * u32::from(stall > tick),
        // Rounding can hide jitter as great as itself.
        jitter: time(chance.max(usual.min(CHANCE * rounding))),
        tick,
        ..Lag::default()
    }
}

/// The median change from one loss to the next, which neither stalls nor a new level of lag move.
fn usual_step(losses: &[Option<f64>]) -> f64 {
    let steps = losses
        .array_windows()
        .filter_map(|&[one, next]| Some((next? - one?).abs()));
    // The two steps of an early stall must not be the median.
    let mut steps: Vec<_> = steps.chain([0.0; 3]).collect();
    let middle = (steps.len() - 1) / 2;
    *steps.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The bounds of the steady lag. The mean of the last few moves gives a range for it, and more
/// moves give a narrower one, as rounding errors cancel along an unbroken run. The ranges are
/// intersected, back to the first that disagrees: there the lag must have changed.
fn steady_range(losses: &[Option<f64>], rounding: f64, chance: f64) -> (f64, f64) {
    let (mut least, mut most) = (f64::NEG_INFINITY, f64::INFINITY);
    let (mut sum, mut count, mut means) = (0.0, 0.0, Vec::new());
    let runs = losses.rsplit(Option::is_none).filter(|run| !run.is_empty());
    'runs: for (breaks, run) in runs.enumerate() {
        for loss in run.iter().rev().flatten() {
            (sum, count) = (sum + loss, count + 1.0);
            let error = (breaks + 1) as f64 * rounding / count + chance / f64::sqrt(count);
            let (low, high) = (sum / count - error, sum / count + error);
            if low > most || high < least {
                break 'runs;
            }
            means.push(sum / count);
            // One move alone is too little to go by.
            if count > 1.0 {
                (least, most) = (least.max(low), most.min(high));
            }
        }
    }
    // A change may hide within the errors, so the later half of the moves must bear the lag out.
    match means.get(means.len() / 2) {
        Some(&later) if means.len() > 1 => (least.min(later), most),
        _ => (0.0, 0.0),
    }
}
