//! AdamW over batches, and the checkpoints that let it stop and carry on.

use std::path::Path;

use cavalcade::eval::network::checksum;
use cavalcade::platform::{CodePath, Cpu, dispatch, enter};
use rayon::prelude::*;

use crate::model::{Model, Scratch};
use crate::samples::{Sample, sigmoid};

const MOMENTUM_DECAY: f32 = 0.9;
const VARIANCE_DECAY: f32 = 0.999;
const MAGIC: &[u8; 8] = b"CAVCHKPT";
const VERSION: u32 = 1;

#[derive(Clone, Copy)]
pub struct Step {
    pub learning_rate: f32,
    pub weight_decay: f32,
    pub smoothing: f32,
    pub result_weight: f32,
}

pub struct Optimiser {
    pub model: Model,
    pub epochs_done: u32,
    steps_done: u32,
    momentum: Model,
    variance: Model,
    /// One for each thread.
    gradients: Vec<Model>,
}

impl Optimiser {
    pub fn new(model: Model) -> Self {
        let zero = Model::zeroed(model.width, model.buckets);
        let gradients = vec![zero.clone(); rayon::current_num_threads()];
        Self {
            model,
            epochs_done: 0,
            steps_done: 0,
            momentum: zero.clone(),
            variance: zero,
            gradients,
        }
    }

    /// Learns from one batch, and returns the sum of its losses.
    pub fn learn(&mut self, batch: &[Sample], step: Step) -> f64 {
        let (model, share) = (&self.model, batch.len().div_ceil(self.gradients.len()));
        let shares = self.gradients.par_iter_mut().zip(batch.par_chunks(share));
        let loss = shares
            .map(|(gradient, samples)| {
                dispatch!(CodePath::chosen(), |cpu| accumulate(
                    cpu, model, samples, step, gradient
                ))
            })
            .sum();
        dispatch!(CodePath::chosen(), |cpu| enter!(
            cpu,
            self.descend(batch.len() as f32, step)
        ));
        loss
    }

    #[inline(always)]
    fn descend(&mut self, batch_size: f32, step: Step) {
        let Some((total, others)) = self.gradients.split_first_mut() else {
            return;
        };
        for other in others {
            for (sum, part) in total.values_mut().iter_mut().zip(other.values_mut()) {
                *sum += std::mem::take(part);
            }
        }
        self.model.smooth(step.learning_rate * step.smoothing);
        self.steps_done += 1;
        let warmed = |decay: f32| 1.0 - decay.powf(self.steps_done as f32);
        let rate = step.learning_rate * warmed(VARIANCE_DECAY).sqrt() / warmed(MOMENTUM_DECAY);
        let kept = 1.0 - step.learning_rate * step.weight_decay;
        let mut start = 0;
        for (length, one, limit) in self.model.sections() {
            let (range, limit) = (start..start + length, f32::from(limit) / one);
            let moments = self.momentum.values_mut()[range.clone()]
                .iter_mut()
                .zip(&mut self.variance.values_mut()[range.clone()]);
            let weights = self.model.values_mut()[range.clone()]
                .iter_mut()
                .zip(&mut total.values_mut()[range]);
            for ((weight, slope), (momentum, variance)) in weights.zip(moments) {
                // The floor keeps an unused weight's moments from decaying into slow subnormals.
                let slope = std::mem::take(slope) / batch_size + 1e-15;
                *momentum += (1.0 - MOMENTUM_DECAY) * (slope - *momentum);
                *variance += (1.0 - VARIANCE_DECAY) * (slope * slope - *variance);
                *weight = (*weight * kept - rate * *momentum / (variance.sqrt() + 1e-8))
                    .max(-limit)
                    .min(limit);
            }
            start += length;
        }
    }

    /// `run` identifies the data and the settings, so that no other run takes up this checkpoint.
    pub fn save(&self, path: &Path, run: u64) -> std::io::Result<()> {
        let fields = [VERSION, self.epochs_done, self.steps_done].map(u32::to_le_bytes);
        let mut bytes = [MAGIC, fields.as_flattened(), &run.to_le_bytes()].concat();
        bytes.extend(
            [&self.model, &self.momentum, &self.variance]
                .into_iter()
                .flat_map(Model::values)
                .flat_map(|value| value.to_le_bytes()),
        );
        bytes.extend(checksum(&bytes).to_le_bytes());
        write_atomically(path, &bytes)
    }

    pub fn restore(&mut self, bytes: &[u8], run: u64) -> Result<(), &'static str> {
        const DAMAGED: &str = "the checkpoint is truncated or damaged";
        let (contents, sum) = bytes.split_last_chunk().ok_or(DAMAGED)?;
        let words = contents
            .strip_prefix(MAGIC)
            .ok_or("not a Cavalcade checkpoint")?
            .as_chunks::<4>()
            .0;
        let (&[version, epochs, steps, run_low, run_high], values) =
            words.split_first_chunk().ok_or(DAMAGED)?;
        if u32::from_le_bytes(version) != VERSION {
            return Err("the checkpoint is of a newer format version");
        } else if u64::from_le_bytes(*sum) != checksum(contents) {
            return Err(DAMAGED);
        } else if [run_low, run_high].as_flattened() != run.to_le_bytes()
            || values.len() != 3 * self.model.values().len()
        {
            return Err(
                "the checkpoint is from a run with other data or settings; delete it to start afresh",
            );
        }
        (self.epochs_done, self.steps_done) =
            (u32::from_le_bytes(epochs), u32::from_le_bytes(steps));
        let slots = [&mut self.model, &mut self.momentum, &mut self.variance]
            .into_iter()
            .flat_map(Model::values_mut);
        slots
            .zip(values)
            .for_each(|(slot, &value)| *slot = f32::from_le_bytes(value));
        Ok(())
    }
}

fn accumulate(
    cpu: impl Cpu,
    model: &Model,
    samples: &[Sample],
    step: Step,
    gradient: &mut Model,
) -> f64 {
    enter!(cpu, {
        let (mut scratch, mut loss) = (Scratch::default(), 0.0);
        for sample in samples {
            loss += f64::from(model.backward(sample, step.result_weight, &mut scratch, gradient));
        }
        loss
    },)
}

/// The model's output for each sample, before the sigmoid.
pub fn outputs(model: &Model, samples: &[Sample]) -> Vec<f32> {
    samples
        .par_iter()
        .map_init(Scratch::default, |scratch, sample| {
            model.forward(sample, &sample.inputs(), scratch)
        })
        .collect()
}

pub fn mean_loss(model: &Model, samples: &[Sample], result_weight: f32) -> f64 {
    let errors = outputs(model, samples)
        .into_iter()
        .zip(samples)
        .map(|(output, sample)| sigmoid(output) - sample.target(result_weight));
    errors.map(|error| f64::from(error * error)).sum::<f64>() / samples.len() as f64
}

/// A run that is killed leaves the old file or the new one, never half of either.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let partial = path.with_added_extension("partial");
    std::fs::write(&partial, bytes)?;
    std::fs::rename(partial, path)
}
