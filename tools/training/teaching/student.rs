//! The forward and backward passes over runs, in 16-bit integers. The forward pass is the engine's
//! own, so training allows for the rounding of the weights.
//!
//! Each side keeps a running total of the slopes of its sums. An input's slope is that total where
//! it goes off, less the total where it came on, so a row is touched only where its input changes.

use bytemuck::{Pod, Zeroable};
use cavalcade::eval::network::format::{HIDDEN_ONE, OUTPUT_ONE, SCORE_ONE};
use cavalcade::platform::{Cpu, OutOfMemory, Pages, enter, prefetch};

use super::lesson::{Change, Example, Lesson};
use super::runs::Run;
use crate::model::{Gradient, Model, Shape};
use crate::samples::sigmoid;

const LANES: usize = 32;
/// What 1.0 is in the slope of an output, which this limits to an eighth.
const SLOPE_ONE: f32 = (1 << 18) as f32;
/// A sum's slope loses this many more bits, to leave room for adding many up.
const SPARE_BITS: u32 = 4;
/// A row of 16-bit slopes is moved to the gradient after this many additions, before it can fill.
const MOST_ADDITIONS: u8 = 64;
/// The few output weights learn from one example in this many.
const OUTPUT_SAMPLING: u32 = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Vector([i16; LANES]);

impl Vector {
    #[inline(always)]
    fn zip(mut self, other: Self, combine: impl Fn(i16, i16) -> i16) -> Self {
        for lane in 0..LANES {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }
}

#[inline(always)]
fn merge(row: &mut [Vector], other: &[Vector], combine: impl Fn(i16, i16) -> i16 + Copy) {
    for (vector, &other) in row.iter_mut().zip(other) {
        *vector = vector.zip(other, combine);
    }
}

/// Rows of one length.
struct Rows {
    vectors: Pages<Vector>,
    stride: usize,
}

impl Rows {
    fn zeroed(count: usize, shape: Shape) -> Result<Self, OutOfMemory> {
        let stride = shape.width / LANES;
        let vectors = Pages::zeroed(count * stride)?;
        Ok(Self { vectors, stride })
    }

    #[inline(always)]
    fn get(&self, index: impl Into<usize>) -> &[Vector] {
        &self.vectors[index.into() * self.stride..][..self.stride]
    }

    #[inline(always)]
    fn get_mut(&mut self, index: impl Into<usize>) -> &mut [Vector] {
        &mut self.vectors[index.into() * self.stride..][..self.stride]
    }

    #[inline(always)]
    fn values_mut(&mut self) -> &mut [i16] {
        bytemuck::must_cast_slice_mut(&mut self.vectors)
    }
}

/// A model with its weights rounded as in a file.
pub struct Student {
    shape: Shape,
    /// A row for each input, and then the biases.
    hidden: Rows,
    output: Rows,
    output_biases: Vec<f32>,
    /// The output weights, with each unit's stretched to fill their range, so that its slopes keep
    /// their precision however small its say.
    stretched: Rows,
    /// By unit, what 1 in a 16-bit slope stands for.
    slope_units: Vec<f32>,
}

/// The nearest integer to a small number, in a way that vectorises.
#[inline(always)]
fn rounded(value: f32) -> i16 {
    (value + (3 << 22) as f32).to_bits() as i16
}

impl Student {
    pub fn new(shape: Shape) -> Result<Self, OutOfMemory> {
        Ok(Self {
            shape,
            hidden: Rows::zeroed(shape.king_buckets.inputs() + 1, shape)?,
            output: Rows::zeroed(2 * shape.buckets, shape)?,
            output_biases: Vec::new(),
            stretched: Rows::zeroed(2 * shape.buckets, shape)?,
            slope_units: vec![0.0; shape.width],
        })
    }

    /// Takes up the weights of `model`.
    #[inline(always)]
    pub fn copy(&mut self, model: &Model) {
        let [(hidden, hidden_one, _), (output, output_one, limit), _] = model.sections();
        let (hidden, output) = model.values()[..hidden + output].split_at(hidden);
        for (rows, weights, one) in [
            (&mut self.hidden, hidden, hidden_one),
            (&mut self.output, output, output_one),
        ] {
            for (value, weight) in rows.values_mut().iter_mut().zip(weights) {
                *value = rounded(weight * one);
            }
        }
        self.output_biases = model.output_biases().into();
        let width = self.shape.width;
        for unit in 0..width {
            let weights = output[unit..].iter().step_by(width);
            let largest = weights.clone().fold(1e-6, |most, it| it.abs().max(most));
            let stretch = f32::from(limit) / largest;
            let stretched = self.stretched.values_mut()[unit..].iter_mut();
            for (value, weight) in stretched.step_by(width).zip(weights) {
                *value = rounded(weight * stretch);
            }
            // The slope of a square is twice its root.
            self.slope_units[unit] =
                2.0 * (1 << (16 + SPARE_BITS)) as f32 / (stretch * hidden_one * SLOPE_ONE);
        }
    }

    /// The sums of an example, from those of the line's last position.
    #[inline(always)]
    fn sums(&self, lesson: &Lesson, change: Change, before: &[Vector], after: &mut [Vector]) {
        match change {
            Change::Move { on, off, captured } => {
                let rows = self.hidden.get(on).iter().zip(self.hidden.get(off));
                for ((after, before), (&on, &off)) in after.iter_mut().zip(before).zip(rows) {
                    *after = before
                        .zip(on, i16::wrapping_add)
                        .zip(off, i16::wrapping_sub);
                }
                if let Some(captured) = captured {
                    merge(after, self.hidden.get(captured), i16::wrapping_sub);
                }
            }
            Change::Fresh(list) => {
                after.copy_from_slice(self.hidden.get(self.biases()));
                for &input in lesson.list(list) {
                    merge(after, self.hidden.get(input), i16::wrapping_add);
                }
            }
        }
    }

    #[inline(always)]
    fn biases(&self) -> u16 {
        (self.hidden.vectors.len() / self.hidden.stride - 1) as u16
    }

    /// The output before its sigmoid, from the sums of each colour.
    #[inline(always)]
    fn output(&self, cpu: impl Cpu, example: &Example, sums: [&[Vector]; 2]) -> f32 {
        let mut total = 0.0;
        for (side, sums) in sums.into_iter().enumerate() {
            let weights = self.output.get(output_row(example, side));
            let weights = bytemuck::must_cast_slice(&weights[..sums.len()]);
            total += cpu.squared_dot(
                weights,
                HIDDEN_ONE,
                #[inline(always)]
                |index| sums[index].0,
            ) as f32;
        }
        total * (1.0 / (f32::from(HIDDEN_ONE).powi(2) * f32::from(OUTPUT_ONE)))
            + self.output_biases[example.bucket]
    }
}

#[inline(always)]
fn output_row(example: &Example, side: usize) -> usize {
    2 * example.bucket + (side ^ example.side_to_move)
}

/// The sum of some squared errors in expected score, and how many they are.
#[derive(Clone, Copy, Default)]
pub struct Loss {
    pub total: f64,
    pub count: u64,
}

impl Loss {
    pub fn plus(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            count: self.count + other.count,
        }
    }

    pub fn mean(self) -> f64 {
        self.total / self.count as f64
    }
}

/// The slopes of the hidden weights that are not yet in the gradient.
struct Tally {
    rows: Rows,
    additions: Vec<u8>,
}

impl Tally {
    #[inline(always)]
    fn add(
        &mut self,
        input: u16,
        slopes: &[Vector],
        combine: impl Fn(i16, i16) -> i16 + Copy,
        (student, gradient): &mut (&Student, &mut Gradient),
    ) {
        merge(self.rows.get_mut(input), slopes, combine);
        self.additions[usize::from(input)] += 1;
        if self.additions[usize::from(input)] == MOST_ADDITIONS {
            self.flush(input.into(), student, gradient);
        }
    }

    /// Switches off the biases and the inputs of a `list`, and starts the running `total` afresh.
    #[inline(always)]
    fn close(
        &mut self,
        lesson: &Lesson,
        list: Option<&usize>,
        total: &mut [Vector],
        sink: &mut (&Student, &mut Gradient),
    ) {
        let (inputs, biases) = (list.map_or(&[][..], |&it| lesson.list(it)), sink.0.biases());
        for &input in inputs.iter().chain([&biases]) {
            self.add(input, total, i16::saturating_add, sink);
        }
        total.fill(Vector::zeroed());
    }

    #[inline(always)]
    fn flush(&mut self, input: usize, student: &Student, gradient: &mut Gradient) {
        let row = gradient.slopes.row(input);
        let totals = &mut gradient.slopes.values_mut()[row.clone()];
        let slopes = self.rows.values_mut()[row].iter_mut();
        for ((total, slope), unit) in totals.iter_mut().zip(slopes).zip(&student.slope_units) {
            *total += f32::from(std::mem::take(slope)) * unit;
        }
        self.additions[input] = 0;
        if let Some(is_used) = gradient.is_used.get_mut(input) {
            *is_used = true;
        }
    }
}

/// What one thread works with.
pub struct Desk {
    lesson: Lesson,
    tally: Tally,
    /// For each colour: the sums of the line's last position and of the example in hand, the
    /// example's slopes, and the running total of them.
    line: [Vec<Vector>; 2],
    sums: [Vec<Vector>; 2],
    slopes: Vec<Vector>,
    totals: [Vec<Vector>; 2],
    /// The expected result, by score.
    targets: Vec<f32>,
}

impl Desk {
    pub fn new(shape: Shape) -> Result<Self, OutOfMemory> {
        let (rows, row) = (shape.king_buckets.inputs() + 1, shape.width / LANES);
        let pair = [0; 2].map(|_| vec![Vector::zeroed(); row]);
        let target = |score: u16| sigmoid(f32::from(score as i16) / SCORE_ONE as f32);
        Ok(Self {
            lesson: Lesson::default(),
            tally: Tally {
                rows: Rows::zeroed(rows, shape)?,
                additions: vec![0; rows],
            },
            line: pair.clone(),
            sums: pair.clone(),
            slopes: pair[0].clone(),
            totals: pair,
            targets: (0..=u16::MAX).map(target).collect(),
        })
    }

    /// Returns the loss on `runs`, and adds its slopes to `gradient`.
    pub fn study(
        &mut self,
        cpu: impl Cpu,
        student: &Student,
        runs: &[Run],
        gradient: &mut Gradient,
    ) -> Loss {
        enter!(cpu, {
            let mut loss = Loss::default();
            for run in runs {
                self.lesson.read(run, &student.shape);
                self.study_lesson(cpu, student, gradient, &mut loss);
            }
            for input in 0..self.tally.additions.len() {
                if self.tally.additions[input] > 0 {
                    self.tally.flush(input, student, gradient);
                }
            }
            loss
        })
    }

    #[inline(always)]
    fn study_lesson(
        &mut self,
        cpu: impl Cpu,
        student: &Student,
        gradient: &mut Gradient,
        loss: &mut Loss,
    ) {
        let Self { lesson, tally, .. } = self;
        let (add, subtract) = (i16::saturating_add, i16::saturating_sub);
        let sink = &mut (student, gradient);
        let mut last_lists = lesson.last_lists.each_ref().map(|lists| lists.iter());
        for (index, example) in lesson.examples.iter().enumerate() {
            for (side, last_lists) in last_lists.iter_mut().enumerate() {
                if let Some(next) = lesson.examples.get(index + 1)
                    && let Change::Move { on, .. } = next.changes[side]
                {
                    student.hidden.get(on).iter().for_each(prefetch);
                    tally.rows.get(on).iter().for_each(prefetch);
                }
                let (change, total) = (example.changes[side], &mut self.totals[side]);
                student.sums(lesson, change, &self.line[side], &mut self.sums[side]);
                match change {
                    _ if !example.is_played || index == 0 => {}
                    Change::Fresh(_) => tally.close(lesson, last_lists.next(), total, sink),
                    Change::Move { on, off, captured } => {
                        tally.add(on, total, subtract, sink);
                        tally.add(off, total, add, sink);
                        if let Some(captured) = captured {
                            tally.add(captured, total, add, sink);
                        }
                    }
                }
            }
            if let Some(score) = example.score {
                let prediction =
                    sigmoid(student.output(cpu, example, [&self.sums[0], &self.sums[1]]));
                let error = prediction - self.targets[usize::from(score as u16)];
                let slope = 2.0 * error * prediction * (1.0 - prediction);
                loss.total += f64::from(error * error);
                loss.count += 1;
                sink.1.slopes.output_biases_mut()[example.bucket] += slope;
                for side in 0..2 {
                    let (sums, row) = (&self.sums[side], output_row(example, side));
                    if loss.count.is_multiple_of(OUTPUT_SAMPLING.into()) {
                        add_output_slopes(sink.1, row, sums, slope * OUTPUT_SAMPLING as f32);
                    }
                    let slopes = &mut self.slopes[..];
                    through_output(slope, sums, student.stretched.get(row), slopes);
                    match example.changes[side] {
                        _ if example.is_played => {}
                        Change::Fresh(list) => {
                            for &input in lesson.list(list).iter().chain([&student.biases()]) {
                                tally.add(input, slopes, add, sink);
                            }
                            continue;
                        }
                        Change::Move { on, off, captured } => {
                            tally.add(on, slopes, add, sink);
                            tally.add(off, slopes, subtract, sink);
                            if let Some(captured) = captured {
                                tally.add(captured, slopes, subtract, sink);
                            }
                        }
                    }
                    merge(&mut self.totals[side], slopes, add);
                }
            }
            if example.is_played {
                std::mem::swap(&mut self.line, &mut self.sums);
            }
        }
        for (lists, total) in last_lists.iter_mut().zip(&mut self.totals) {
            tally.close(lesson, lists.next(), total, sink);
        }
    }
}

/// Takes the output's `slope` back through a row of `weights`, to the `slopes` of the `sums`.
#[inline(always)]
fn through_output(slope: f32, sums: &[Vector], weights: &[Vector], slopes: &mut [Vector]) {
    let slope = i32::from((slope * SLOPE_ONE) as i16);
    for ((out, sums), &weights) in slopes.iter_mut().zip(sums).zip(weights) {
        *out = sums.zip(weights, |sum, weight| {
            let rising = if (sum as u16) < HIDDEN_ONE as u16 {
                sum
            } else {
                0
            };
            let high = ((i32::from(rising * weight) * slope) >> 16) as i16;
            (high + (1 << (SPARE_BITS - 1))) >> SPARE_BITS
        });
    }
}

#[inline(always)]
fn add_output_slopes(gradient: &mut Gradient, row: usize, sums: &[Vector], slope: f32) {
    let row = gradient.slopes.row(gradient.slopes.inputs + 1 + row);
    let slope = slope / f32::from(HIDDEN_ONE).powi(2);
    let totals = gradient.slopes.values_mut()[row].iter_mut();
    for (total, &sum) in totals.zip(bytemuck::must_cast_slice::<_, i16>(sums)) {
        let clipped = f32::from(sum.clamp(0, HIDDEN_ONE));
        *total += slope * clipped * clipped;
    }
}
