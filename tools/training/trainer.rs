//! Trains a model on a dataset, wherever its labels came from.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cavalcade::eval::Network;
use cavalcade::eval::network::format::NetworkFile;
use cavalcade::platform::{CodePath, dispatch};
use rayon::prelude::*;

use crate::backward::{Backward, Gradient, Stretched};
use crate::dataset::Dataset;
use crate::model::Model;
use crate::optimiser::Step;
use crate::passes::{Loss, Objective, Passes};
use crate::runs::Run;
use crate::{Fallible, about, checkpoint, report};

pub const REPORT_INTERVAL: Duration = Duration::from_secs(30);
/// The learning rate rises over this many steps, while the optimiser learns the size of the gradients.
const WARM_UP: f32 = 100.0;

/// One run of training.
pub struct Plan<'a> {
    pub samples: u64,
    pub batch: u32,
    /// Its learning rate falls from here in a straight line to nothing.
    pub step: Step,
    pub objective: Objective,
    /// Of the data and the settings, so that no other run takes up this one's checkpoint.
    pub identity: u64,
    pub checkpoint: &'a Path,
    pub output: &'a Path,
    pub win_model: [i32; 4],
}

/// The loss of `model` on `runs`, which the threads share. Each adds to its own gradient.
fn passes(model: &Model, runs: &[Run], objective: Objective, gradients: &mut [Gradient]) -> Loss {
    let network = Arc::new(Network::new(&model.quantised([0; 4])));
    let stretched = Stretched::new(model);
    let shares = runs.par_chunks(runs.len().div_ceil(gradients.len()));
    let losses = shares.zip(gradients).map(|(runs, gradient)| {
        let passes = Passes::new(&network, Backward::new(&stretched, gradient));
        dispatch!(CodePath::chosen(), |cpu| passes.run(cpu, runs, objective))
    });
    losses.sum()
}

/// The loss of `model` on `runs`, and its gradient.
pub fn examine(model: &Model, runs: &[Run], objective: Objective) -> (Loss, Gradient) {
    let mut gradient = Gradient::zeroed(model.shape);
    let loss = passes(model, runs, objective, std::slice::from_mut(&mut gradient));
    (loss, gradient)
}

/// Trains `model`, or carries on from the checkpoint, and writes the network.
pub fn train(model: Model, mut data: Dataset, plan: &Plan) -> Fallible {
    let mut optimiser = checkpoint::load(plan.checkpoint, model, plan.identity)?;
    let steps = u32::try_from(plan.samples.div_ceil(plan.batch.into()))
        .map_err(|_| "too many steps: use a larger --batch")?;
    let validation =
        |model: &Model, data: &Dataset| examine(model, &data.held_out, plan.objective).0.mean();
    report(format!(
        "{} positions to train on, from step {} of {steps}: validation loss {:.6}",
        data.positions,
        optimiser.steps_done,
        validation(&optimiser.model, &data)
    ));

    let shape = optimiser.model.shape;
    let threads = 0..rayon::current_num_threads();
    let mut gradients = Vec::from_iter(threads.map(|_| Gradient::zeroed(shape)));
    let (mut since, mut recent) = (Instant::now(), Loss::default());
    for done in optimiser.steps_done + 1..=steps {
        let mut batch = data.batch(done as usize - 1, plan.batch)?;
        // Runs that are alike use the same rows, which then stay in the thread's cache.
        let share = batch.len().div_ceil(gradients.len());
        let shares = batch.par_chunks_mut(share);
        shares.for_each(|runs| runs.sort_by_cached_key(|run| run.likeness(&shape.king_buckets)));
        let loss = passes(&optimiser.model, &batch, plan.objective, &mut gradients);
        let left = (steps + 1 - done) as f32 / steps as f32;
        let learning_rate = plan.step.learning_rate * left * (done as f32 / WARM_UP).min(1.0);
        optimiser.step(
            &mut gradients,
            loss.count.max(1) as f32,
            Step {
                learning_rate,
                ..plan.step
            },
        );
        recent += loss;
        if since.elapsed() >= REPORT_INTERVAL || done == steps {
            let rate = recent.count as f64 / since.elapsed().as_secs_f64();
            checkpoint::save(plan.checkpoint, &mut optimiser, plan.identity)?;
            report(format!(
                "step {done} of {steps}: validation loss {:.6}, training loss {:.6}, {rate:.0} positions a second",
                validation(&optimiser.model, &data),
                recent.mean()
            ));
            (since, recent) = (Instant::now(), Loss::default());
        }
    }

    let bytes = optimiser.model.quantised(plan.win_model).to_bytes();
    NetworkFile::from_bytes(&bytes)?;
    checkpoint::write_atomically(plan.output, &bytes)?;
    std::fs::remove_file(plan.checkpoint).map_err(about(plan.checkpoint))?;
    report(format!("wrote {}", plan.output.display()));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backward::OUTPUT_SAMPLING;
    use crate::growth::king_buckets;
    use crate::model::Shape;
    use crate::runs::Step;
    use cavalcade::chess::Position;
    use cavalcade::eval::network::FILE;
    use cavalcade::eval::network::format::Precision;
    use cavalcade::eval::{Evaluator, endings};
    use cavalcade::platform::{Baseline, Random};

    /// Runs of random moves, with captures, promotions and changes of view, played and not.
    fn runs(count: usize, mut label: impl FnMut(&Position) -> Option<i16>) -> Vec<Run> {
        let mut random = Random::new(1);
        let run = |index: usize| {
            let mut position =
                Position::start().after_random_moves(index * 200 / count, &mut random);
            let mut run = Run::new(&position, label(&position));
            for step in 0..20 {
                if let Some(&mv) = random
                    .choose(&position.legal_moves())
                    .filter(|&&mv| Step::can_be(mv))
                {
                    let (next, is_played) = (position.after(mv), step % 3 == 0);
                    run.push(mv, is_played, label(&next));
                    position = if is_played { next } else { position };
                }
            }
            run
        };
        (0..count).map(run).collect()
    }

    #[test]
    fn the_trainer_scores_as_the_engine_does() {
        for bytes in [FILE, include_bytes!("../../tests/fixtures/network-2.nnue")] {
            let file = NetworkFile::from_bytes(bytes).unwrap();
            let (model, network) = (Model::from_file(&file), Arc::new(Network::new(&file)));
            assert!(model.quantised(file.win_model) == file);
            let loss_with = |error: i16| {
                let score = |it: &Position| Evaluator::once(Baseline, it, Some(&network)).0 as i16;
                let runs = runs(40, |it| {
                    (!endings::might_apply(it)).then(|| score(it) + error)
                });
                examine(&model, &runs, Objective::default()).0.total
            };
            assert!(loss_with(0) == 0.0 && loss_with(1) > 0.0);
        }
    }

    /// Scores are whole numbers, so each check moves many weights at once.
    #[test]
    fn gradients_match_finite_differences() {
        check_gradients(Precision::Words, 0.0);
        check_gradients(Precision::Bytes, 0.75);
    }

    fn check_gradients(precision: Precision, sibling: f32) {
        let shape = Shape {
            precision,
            ..Shape::new(64, 2, king_buckets(8).unwrap())
        };
        let (mut random, mut labels) = (Random::new(2), 0);
        let model = Model::from_file(&Model::random(shape, &mut random).quantised([0; 4]));
        let mut once = runs(24, |_| {
            labels += 1;
            (labels % 7 > 0).then(|| random.below(300) as i16 - 150)
        });
        // With an odd number of labels, the output weights learn from each in one of the repeats.
        if once.iter().map(Run::labels).sum::<u64>() % 2 == 0 {
            once.push(Run::new(&Position::start(), Some(0)));
        }
        let runs = once.repeat(OUTPUT_SAMPLING as usize);
        let objective = Objective {
            sibling,
            ..Objective::default()
        };
        let gradient = examine(&model, &runs, objective).1.sums;
        let mut parts = Vec::from(shape.sections().map(|it| (it.range, it.one)));
        let (hidden, one) = parts.remove(0);
        parts[1].1 = 64.0;
        parts.extend([
            (model.row(model.inputs), one),
            (0..hidden.end / 8, one),
            (hidden.end / 2..hidden.end - 64, one),
        ]);
        for (range, one) in parts {
            // One step of the file, uphill by the gradient, for most of the weights.
            let sign = |index: usize| {
                f32::from(!index.is_multiple_of(4) && gradient.values[index] != 0.0)
                    * gradient.values[index].signum()
            };
            let [above, below] = [1.0, -1.0].map(|way| {
                let mut moved = model.clone();
                range
                    .clone()
                    .for_each(|index| moved.values[index] += way * sign(index) / one);
                examine(&moved, &once, objective).0.total * f64::from(OUTPUT_SAMPLING)
            });
            let claimed: f32 = range
                .clone()
                .map(|index| sign(index) * gradient.values[index] / one)
                .sum();
            let measured = (above - below) as f32 / 2.0;
            assert!(
                claimed > 0.0 && (measured / claimed - 1.0).abs() < 0.05,
                "{range:?}: {measured} against {claimed}"
            );
        }
    }

    #[test]
    fn sampling_small_gradients_keeps_their_mean() {
        let model = Model::from_file(&NetworkFile::from_bytes(FILE).unwrap());
        let once = runs(5, |_| Some(0));
        // Or the output weights would learn from the same few labels in every repeat.
        assert_eq!(once.iter().map(Run::labels).sum::<u64>() % 2, 1);
        let runs = once.repeat(400);
        let [plain, sampled] = [0.0, 0.05].map(|least_gradient| {
            let objective = Objective {
                least_gradient,
                ..Objective::default()
            };
            examine(&model, &runs, objective).1.sums.values
        });
        let size: f32 = plain.iter().map(|it| it.abs()).sum();
        let error: f32 = (plain.iter().zip(&*sampled).map(|(a, b)| (a - b).abs())).sum();
        assert!(error > 0.0 && error < 0.05 * size, "{error} of {size}");
    }

    #[test]
    fn a_large_error_pulls_no_harder_than_the_huber_limit() {
        let model = Model::from_file(&NetworkFile::from_bytes(FILE).unwrap());
        let pull = |label: i16, huber: Option<f32>| {
            let run = [Run::new(&Position::start(), Some(label))];
            let [.., biases] = model.shape.sections();
            let objective = Objective {
                huber,
                ..Objective::default()
            };
            examine(&model, &run, objective).1.sums.values[biases.range]
                .iter()
                .sum::<f32>()
        };
        let limit = Some(0.1);
        assert!(pull(-900, None) > pull(-400, None) && pull(-400, None) > pull(-400, limit));
        assert_eq!(pull(-900, limit), pull(-400, limit));
        assert_eq!(pull(900, limit), -pull(-400, limit));
    }
}
