//! From the gradient of an output to those of the weights, in 16-bit integers.
//!
//! Along a run's line, each side keeps a running total of the gradients of its sums. An input's
//! gradient is that total where it goes off, less the total where it came on, so a row is touched
//! only where its input changes.

use cavalcade::chess::{Color, Position};
use cavalcade::eval::network::Accumulators;
use cavalcade::eval::network::features::View;
use cavalcade::eval::network::format::{self, WIDTH_STEP};
use cavalcade::platform::{Pages, prefetch};

use crate::model::{Model, Shape, rounded};
use crate::passes::Example;

/// What 1.0 is in the gradient of an output, which this limits to an eighth.
const GRADIENT_ONE: f32 = (1 << 18) as f32;
/// A sum's gradient loses this many more bits, to leave room for adding many up.
const SPARE_BITS: u32 = 4;
/// A row of 16-bit gradients is moved to the floats after this many additions. It can fill sooner
/// only if many large errors agree, which then pull a little less.
const MOST_ADDITIONS: u8 = 64;
/// The few output weights learn from one example in this many.
pub const OUTPUT_SAMPLING: u32 = 8;

/// The output weights, with each unit's stretched to fill their range, so that its gradients keep
/// their precision however small its say.
pub struct Stretched {
    weights: Vec<i16>,
    /// By unit, what 1 in a 16-bit gradient stands for.
    scales: Vec<f32>,
}

impl Stretched {
    pub fn new(model: &Model) -> Self {
        let [hidden, section, _] = model.shape.sections();
        let (output, width) = (&model.values[section.range], model.shape.width);
        let stretch = |unit: usize| {
            let weights = output[unit..].iter().step_by(width);
            (f32::from(i16::MAX) / (hidden.one + 1.0)).floor()
                / weights.fold(1e-6, |most, it| it.abs().max(most))
        };
        let stretches: Vec<_> = (0..width).map(stretch).collect();
        let weights = output.iter().zip(stretches.iter().cycle());
        // The derivative of a square is twice its root.
        let scale = 2.0 * (1 << (16 + SPARE_BITS)) as f32 / (hidden.one * GRADIENT_ONE);
        Self {
            weights: weights
                .map(|(weight, stretch)| rounded(weight * stretch))
                .collect(),
            scales: stretches.iter().map(|stretch| scale / stretch).collect(),
        }
    }
}

/// What one thread's share of a batch adds up to.
pub struct Gradient {
    pub sums: Model,
    /// By input, whether any sample had it on. The other rows are zero.
    pub is_used: Vec<bool>,
    /// The gradients of the hidden weights that are not yet among the `sums`. A batch leaves them zero.
    tallies: Pages<i16>,
    additions: Vec<u8>,
    /// The gradients of the sums in hand, and then each side's running total.
    spare: Pages<i16>,
}

impl Gradient {
    pub fn zeroed(shape: Shape) -> Self {
        let inputs = shape.king_buckets.inputs();
        Self {
            sums: Model::zeroed(shape),
            is_used: vec![false; inputs],
            tallies: Pages::small((inputs + 1) * shape.width),
            additions: vec![0; inputs + 1],
            spare: Pages::small(3 * shape.width),
        }
    }
}

/// Where the gradients of the inputs' rows go.
struct Rows<'a> {
    sums: &'a mut Model,
    is_used: &'a mut [bool],
    tallies: &'a mut [i16],
    additions: &'a mut [u8],
    scales: &'a [f32],
}

impl Rows<'_> {
    #[inline(always)]
    fn add(&mut self, input: usize, gradients: &[i16], operation: impl Fn(i16, i16) -> i16) {
        merge(
            &mut self.tallies[self.sums.row(input)],
            gradients,
            operation,
        );
        self.additions[input] += 1;
        if self.additions[input] == MOST_ADDITIONS {
            self.flush(input);
        }
    }

    /// Adds to the rows of all that is on in `position`, and to the biases.
    #[inline(always)]
    fn add_to_all(&mut self, position: &Position, view: View, gradients: &[i16]) {
        for piece in position.placed_pieces() {
            self.add(view.input(piece), gradients, i16::saturating_add);
        }
        self.add(self.sums.inputs, gradients, i16::saturating_add);
    }

    #[inline(always)]
    fn flush(&mut self, input: usize) {
        let row = self.sums.row(input);
        let (sums, tallies) = (&mut self.sums.values[row.clone()], &mut self.tallies[row]);
        for ((sum, tally), scale) in sums.iter_mut().zip(tallies).zip(self.scales) {
            *sum += f32::from(std::mem::take(tally)) * scale;
        }
        self.additions[input] = 0;
        if let Some(is_used) = self.is_used.get_mut(input) {
            *is_used = true;
        }
    }
}

pub struct Backward<'a> {
    rows: Rows<'a>,
    weights: &'a [i16],
    gradients: &'a mut [i16],
    /// By colour.
    totals: [&'a mut [i16]; 2],
    /// Where the output biases start in a model.
    biases: usize,
    examples: u32,
}

impl<'a> Backward<'a> {
    pub fn new(stretched: &'a Stretched, gradient: &'a mut Gradient) -> Self {
        let shape = gradient.sums.shape;
        let (gradients, totals) = gradient.spare.split_at_mut(shape.width);
        let [.., biases] = shape.sections();
        Self {
            rows: Rows {
                sums: &mut gradient.sums,
                is_used: &mut gradient.is_used,
                tallies: &mut gradient.tallies,
                additions: &mut gradient.additions,
                scales: &stretched.scales,
            },
            weights: &stretched.weights,
            gradients,
            totals: totals.split_at_mut(shape.width).into(),
            biases: biases.range.start,
            examples: 0,
        }
    }

    /// Takes the example in `slot`, whose output has this `gradient` if it has a label. A run's
    /// examples must come in their order.
    #[inline(always)]
    pub fn take(
        &mut self,
        accumulators: &Accumulators,
        examples: &[Example],
        slot: usize,
        gradient: Option<f32>,
    ) {
        let (add, subtract, example) = (i16::saturating_add, i16::saturating_sub, &examples[slot]);
        self.examples += u32::from(gradient.is_some());
        for side in Color::BOTH {
            let view = accumulators.view(side, example.position.king(side));
            // The inputs that go on and off. There are none where all are new.
            let mut changes = None;
            if let Some((parent, mv)) = example.origin {
                let (parent, inputs) = (&examples[parent].position, view.changes(mv));
                if accumulators.view(side, parent.king(side)) == view {
                    changes = Some((inputs[0], inputs[1], mv.captured().map(|_| inputs[2])));
                    self.rows.tallies[self.rows.sums.row(inputs[0])]
                        .iter()
                        .step_by(32)
                        .for_each(prefetch);
                } else if example.is_played {
                    self.close(accumulators, parent, side);
                }
            }
            if let Some((on, off, victim)) = changes.filter(|_| example.is_played) {
                let total = &*self.totals[side.index()];
                self.rows.add(on, total, subtract);
                self.rows.add(off, total, add);
                if let Some(victim) = victim {
                    self.rows.add(victim, total, add);
                }
            }
            let Some(gradient) = gradient else { continue };
            self.through_head(accumulators, example, slot, side, gradient);
            match changes {
                _ if example.is_played => {}
                None => {
                    self.rows
                        .add_to_all(&example.position, view, self.gradients);
                    continue;
                }
                Some((on, off, victim)) => {
                    self.rows.add(off, self.gradients, subtract);
                    self.rows.add(on, self.gradients, add);
                    if let Some(victim) = victim {
                        self.rows.add(victim, self.gradients, subtract);
                    }
                }
            }
            merge(self.totals[side.index()], self.gradients, add);
        }
    }

    /// Takes the output's `gradient` to the head's weights, and to one side's sums.
    #[inline(always)]
    fn through_head(
        &mut self,
        accumulators: &Accumulators,
        example: &Example,
        slot: usize,
        side: Color,
        gradient: f32,
    ) {
        let (model, position) = (&mut self.rows.sums, &example.position);
        let bucket = format::bucket(position.occupied().len(), model.shape.buckets);
        let is_to_move = side == position.side_to_move();
        let row = 2 * bucket + usize::from(!is_to_move);
        let (weights, of_weights) = (
            &self.weights[model.row(row)],
            model.row(model.inputs + 1 + row),
        );
        let sums = &accumulators.sums(slot, side).as_flattened()[..weights.len()];
        let one = model.shape.precision.scales()[0].one;
        through_activation(gradient, sums, one, weights, self.gradients);
        if self.examples.is_multiple_of(OUTPUT_SAMPLING) {
            let gradient = gradient * OUTPUT_SAMPLING as f32 / f32::from(one).powi(2);
            for (total, &sum) in model.values[of_weights].iter_mut().zip(sums) {
                *total += gradient * f32::from(sum.max(0).min(one)).powi(2);
            }
        }
        if is_to_move {
            model.values[self.biases + bucket] += gradient;
        }
    }

    /// Switches off all the inputs of `position`, and starts the side's running total afresh.
    #[inline(always)]
    pub fn close(&mut self, accumulators: &Accumulators, position: &Position, side: Color) {
        let (view, total) = (
            accumulators.view(side, position.king(side)),
            &mut *self.totals[side.index()],
        );
        self.rows.add_to_all(position, view, total);
        total.fill(0);
    }

    #[inline(always)]
    pub fn finish(&mut self) {
        for input in 0..self.rows.additions.len() {
            if self.rows.additions[input] > 0 {
                self.rows.flush(input);
            }
        }
    }
}

/// In whole groups, which leaves the compiler no remainder to see to.
#[inline(always)]
fn merge(row: &mut [i16], other: &[i16], operation: impl Fn(i16, i16) -> i16) {
    let groups = row.as_chunks_mut::<WIDTH_STEP>().0.iter_mut();
    for (group, &other) in groups.zip(other.as_chunks::<WIDTH_STEP>().0) {
        let mut merged = *group;
        for unit in 0..WIDTH_STEP {
            merged[unit] = operation(merged[unit], other[unit]);
        }
        *group = merged;
    }
}

/// Takes the output's `gradient` back through some `weights`, to the `gradients` of the `sums`.
#[inline(always)]
fn through_activation(
    gradient: f32,
    sums: &[i16],
    one: i16,
    weights: &[i16],
    gradients: &mut [i16],
) {
    let gradient = i32::from((gradient * GRADIENT_ONE) as i16);
    for ((out, &sum), &weight) in gradients.iter_mut().zip(sums).zip(weights) {
        let rising = if (sum as u16) < one as u16 { sum } else { 0 };
        let high = ((i32::from(rising * weight) * gradient) >> 16) as i16;
        *out = (high + (1 << (SPARE_BITS - 1))) >> SPARE_BITS;
    }
}
