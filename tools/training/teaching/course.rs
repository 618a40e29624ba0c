//! Trains a model on labelled runs, in an order that depends only on the number of the step.

use std::error::Error;
use std::path::PathBuf;

use bytemuck::Zeroable;
use cavalcade::platform::{CodePath, OutOfMemory, Pages, dispatch, enter};
use rayon::prelude::*;

use super::runs::{BLOCK_RUNS, Block, Run, RunFile};
use super::student::{Desk, Loss, Student};
use crate::about;
use crate::model::Gradient;
use crate::optimiser::{Optimiser, Step};

/// The first blocks of each file are held out: one, and one more for each of this many.
const HELD_OUT: usize = 1000;

pub struct Syllabus {
    training: Pages<Block>,
    pub held_out: Vec<Run>,
    /// How many labelled positions there are to train on.
    pub positions: u64,
}

impl Syllabus {
    pub fn read(paths: &[PathBuf]) -> Result<Self, Box<dyn Error>> {
        let open = |path: &PathBuf| RunFile::open(path).map_err(about(path));
        let files: Vec<_> = paths.iter().map(open).collect::<Result<_, _>>()?;
        let held_out_of = |file: &RunFile| file.blocks.div_ceil(HELD_OUT);
        let blocks: usize = files.iter().map(|it| it.blocks - held_out_of(it)).sum();
        if blocks == 0 {
            return Err("too few positions to train on and to hold some out".into());
        }
        let (mut training, mut held_out) = (Pages::<Block>::zeroed(blocks)?, Vec::new());
        let mut unread = training.iter_mut();
        for (path, mut file) in paths.iter().zip(files) {
            let mut block = Block::zeroed();
            for _ in 0..held_out_of(&file) {
                file.read(&mut block).map_err(about(path))?;
                held_out.extend(block);
            }
            for block in unread.by_ref().take(file.blocks - held_out_of(&file)) {
                file.read(block).map_err(about(path))?;
            }
        }
        Ok(Self {
            positions: training.as_flattened().iter().map(Run::labels).sum(),
            training,
            held_out,
        })
    }

    /// How many runs hold about this many positions.
    pub fn runs_for(&self, positions: u64) -> usize {
        let runs = (self.training.len() * BLOCK_RUNS) as f64;
        (positions as f64 * runs / self.positions as f64).ceil() as usize
    }

    /// The runs of the `number`th batch. A stride near the golden section, with no factor in common
    /// with their number, visits each once before any again, and keeps a game's runs far apart.
    fn batch(&self, number: u32, size: usize) -> Vec<Run> {
        let runs = self.training.as_flattened();
        let count = runs.len() as u128;
        let is_coprime = |&stride: &u128| {
            let (mut larger, mut smaller) = (count, stride);
            while smaller > 0 {
                (larger, smaller) = (smaller, larger % smaller);
            }
            larger == 1
        };
        let golden = (count as f64 * (5f64.sqrt() - 1.0) / 2.0) as u128;
        let stride = (golden..count).find(is_coprime).unwrap_or(1);
        let first = u128::from(number) * size as u128;
        let run = |index: u128| runs[(index * stride % count) as usize];
        (first..first + size as u128).map(run).collect()
    }
}

pub struct Course {
    pub optimiser: Optimiser,
    student: Student,
    /// One for each thread.
    desks: Vec<Desk>,
}

impl Course {
    pub fn new(optimiser: Optimiser) -> Result<Self, OutOfMemory> {
        let shape = optimiser.model.shape;
        let desks = optimiser.gradients.iter().map(|_| Desk::new(shape));
        let mut course = Self {
            desks: desks.collect::<Result<_, _>>()?,
            student: Student::new(shape)?,
            optimiser,
        };
        course.student.copy(&course.optimiser.model);
        Ok(course)
    }

    /// Learns from the next batch of `size` runs.
    pub fn learn(&mut self, syllabus: &Syllabus, size: usize, step: Step) -> Loss {
        let Self {
            optimiser,
            student,
            desks,
        } = self;
        let mut batch = syllabus.batch(optimiser.steps_done, size);
        // Runs with their kings in the same places use the same rows, which then stay in the cache.
        batch.sort_by_cached_key(|run| run.king_buckets(&optimiser.model.shape.king_buckets));
        let shares = batch.par_chunks(size.div_ceil(desks.len()));
        let losses: Vec<_> = (shares, desks, &mut optimiser.gradients)
            .into_par_iter()
            .map(|(runs, desk, gradient)| {
                dispatch!(CodePath::chosen(), |cpu| desk
                    .study(cpu, student, runs, gradient))
            })
            .collect();
        let loss = losses.into_iter().fold(Loss::default(), Loss::plus);
        optimiser.step(loss.count.max(1) as f32, step);
        dispatch!(CodePath::chosen(), |cpu| enter!(
            cpu,
            student.copy(&optimiser.model)
        ));
        loss
    }

    pub fn examine(&mut self, runs: &[Run]) -> Loss {
        let ignored = &mut Gradient::zeroed(self.optimiser.model.shape);
        let (desk, student) = (&mut self.desks[0], &self.student);
        dispatch!(CodePath::chosen(), |cpu| desk
            .study(cpu, student, runs, ignored))
    }
}
