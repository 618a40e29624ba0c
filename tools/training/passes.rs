//! The forward and backward passes. Positions come in runs from one game, and differ by only a few
//! inputs, so each one's sums come from the last one's, as in the engine. The slopes flow back the
//! same way, and a row is touched only where its input goes on or off.

use arrayvec::ArrayVec;
use cavalcade::chess::{Bitboard, Color, Square};
use cavalcade::eval::network::features::View;
use cavalcade::eval::network::format::{self, KingBuckets, WIDTH_STEP};

use crate::model::{Block, Gradient, Model, Shape};
use crate::samples::{Board, Sample, sigmoid};

/// The most positions in a run. Longer ones are quicker, but leave a batch less varied.
pub const RUN: usize = 8;

/// How one side's inputs differ from those of the position before, or if fresh, from none.
#[derive(Default)]
struct Difference {
    is_fresh: bool,
    off: ArrayVec<u16, 32>,
    on: ArrayVec<u16, 32>,
}

/// What the forward pass leaves for the backward one.
pub struct Passes {
    /// By position and colour.
    differences: [[Difference; 2]; RUN],
    /// The hidden layer before activation: by position, a row for each colour.
    sums: Vec<Block>,
    /// For each colour, the slopes of the sums that derive from the position in hand.
    carried: Vec<Block>,
}

impl Passes {
    pub fn new(shape: Shape) -> Self {
        let rows = |count: usize| vec![Block::ZERO; count * shape.width / WIDTH_STEP];
        Self {
            differences: Default::default(),
            sums: rows(2 * RUN),
            carried: rows(2),
        }
    }

    /// Any positions make a run: those that are unalike are only slower.
    #[inline(always)]
    fn compare(&mut self, run: &[Sample], buckets: &KingBuckets) {
        let (mut before, mut views) = (Board::EMPTY, [None; 2]);
        for (sample, differences) in run.iter().zip(&mut self.differences) {
            let board = sample.board();
            let (left, arrived) = board.changes_since(&before);
            let is_unalike = left.len() + arrived.len() > board.occupied.len();
            for (side, difference) in Color::BOTH.into_iter().zip(differences) {
                let view = View::new(buckets, side, sample.kings[side.index()]);
                difference.is_fresh = views[side.index()].replace(view) != Some(view) || is_unalike;
                let (off, on) = if difference.is_fresh {
                    (Bitboard::EMPTY, board.occupied)
                } else {
                    (left, arrived)
                };
                let input = |board: &Board, at: Square| view.input((board.piece(at), at)) as u16;
                difference.off.clear();
                difference
                    .off
                    .extend(off.into_iter().map(|at| input(&before, at)));
                difference.on.clear();
                difference
                    .on
                    .extend(on.into_iter().map(|at| input(&board, at)));
            }
            before = board;
        }
    }

    /// The output for each position, before its sigmoid.
    #[inline(always)]
    pub fn forward(&mut self, model: &Model, run: &[Sample]) -> ArrayVec<f32, RUN> {
        self.compare(run, &model.shape.king_buckets);
        let (stride, mut outputs) = (model.shape.width / WIDTH_STEP, ArrayVec::new());
        for (index, sample) in run.iter().enumerate() {
            let (bucket, mut total) = (output_bucket(model, sample), Block::ZERO);
            for (side, difference) in self.differences[index].iter().enumerate() {
                let (earlier, sums) = self.sums.split_at_mut((2 * index + side) * stride);
                let sums = &mut sums[..stride];
                sums.copy_from_slice(if difference.is_fresh {
                    model.blocks(model.inputs)
                } else {
                    &earlier[earlier.len() - 2 * stride..][..stride]
                });
                for &input in &difference.off {
                    add_row(sums, model.blocks(input.into()), -1.0);
                }
                for &input in &difference.on {
                    add_row(sums, model.blocks(input.into()), 1.0);
                }
                let weights = model.blocks(output_row(model, sample, side));
                for (sums, weights) in sums.iter().zip(weights) {
                    total.add(&Block::from_fn(|unit| {
                        activate(sums.0[unit]) * weights.0[unit]
                    }));
                }
            }
            outputs.push(total.sum() + model.output_biases()[bucket]);
        }
        outputs
    }

    /// Returns the sum of the squared errors on `run`, and adds their gradient to `gradient`. An
    /// error beyond `huber` pulls no harder than one of that size.
    #[inline(always)]
    pub fn backward(
        &mut self,
        model: &Model,
        run: &[Sample],
        result_weight: f32,
        huber: f32,
        Gradient { slopes, is_used }: &mut Gradient,
    ) -> f32 {
        let outputs = self.forward(model, run);
        let (stride, mut loss) = (model.shape.width / WIDTH_STEP, 0.0);
        for (index, sample) in run.iter().enumerate().rev() {
            let prediction = sigmoid(outputs[index]);
            let error = prediction - sample.target(result_weight);
            let slope = 2.0 * error.max(-huber).min(huber) * prediction * (1.0 - prediction);
            loss += error * error;
            slopes.output_biases_mut()[output_bucket(model, sample)] += slope;
            for (side, difference) in self.differences[index].iter().enumerate() {
                let row = output_row(model, sample, side);
                let sums = &self.sums[(2 * index + side) * stride..][..stride];
                let carried = &mut self.carried[side * stride..][..stride];
                through_output(
                    slope,
                    sums,
                    model.blocks(row),
                    slopes.blocks_mut(row),
                    carried,
                );
                for &input in &difference.off {
                    add_row(slopes.blocks_mut(input.into()), carried, -1.0);
                }
                for &input in &difference.on {
                    add_row(slopes.blocks_mut(input.into()), carried, 1.0);
                    is_used[usize::from(input)] = true;
                }
                if difference.is_fresh {
                    add_row(slopes.blocks_mut(model.inputs), carried, 1.0);
                    carried.fill(Block::ZERO);
                }
            }
        }
        loss
    }
}

/// Takes the output's `slope` back through one row of weights, to theirs and to those of the sums.
#[inline(always)]
fn through_output(
    slope: f32,
    sums: &[Block],
    weights: &[Block],
    of_weights: &mut [Block],
    of_sums: &mut [Block],
) {
    let rising = |sum: f32| if sum < 1.0 { 2.0 * clip(sum) } else { 0.0 };
    let values = units(sums).iter().zip(units(weights));
    let slopes = units_mut(of_weights).iter_mut().zip(units_mut(of_sums));
    for ((&sum, weight), (of_weight, of_sum)) in values.zip(slopes) {
        *of_weight += slope * activate(sum);
        *of_sum += slope * weight * rising(sum);
    }
}

/// With AVX-512, the compiler vectorises a loop over blocks across them, by slow gathers.
#[inline(always)]
fn units(blocks: &[Block]) -> &[f32] {
    bytemuck::must_cast_slice(blocks)
}

#[inline(always)]
fn units_mut(blocks: &mut [Block]) -> &mut [f32] {
    bytemuck::must_cast_slice_mut(blocks)
}

#[inline(always)]
fn output_bucket(model: &Model, sample: &Sample) -> usize {
    format::bucket(sample.piece_count(), model.shape.buckets)
}

/// The row of output weights for the sums of the `side`th colour.
#[inline(always)]
fn output_row(model: &Model, sample: &Sample, side: usize) -> usize {
    model.inputs + 1 + 2 * output_bucket(model, sample) + (side ^ sample.side_to_move.index())
}

#[inline(always)]
fn add_row(sums: &mut [Block], row: &[Block], sign: f32) {
    for (sum, weight) in units_mut(sums).iter_mut().zip(units(row)) {
        *sum += sign * weight;
    }
}

#[inline(always)]
fn activate(sum: f32) -> f32 {
    clip(sum) * clip(sum)
}

#[inline(always)]
fn clip(sum: f32) -> f32 {
    sum.clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::growth::king_buckets;
    use cavalcade::chess::Position;
    use cavalcade::eval::network::FILE;
    use cavalcade::eval::network::format::NetworkFile;
    use cavalcade::eval::{Evaluator, Network, endings};
    use cavalcade::platform::{Baseline, Random};
    use std::sync::Arc;

    /// Games of random moves, one after another, with some positions left out.
    fn positions(count: usize, random: &mut Random) -> Vec<Position> {
        let mut position = Position::start();
        let mut next = |index: usize| {
            if index % 101 == 100 {
                position = Position::random_start(random);
            }
            position = position.after_random_moves(1 + random.below(3), random);
            position
        };
        (0..count).map(&mut next).collect()
    }

    #[test]
    fn gradients_match_finite_differences() {
        let mut random = Random::new(1);
        let shape = Shape {
            width: 64,
            buckets: 2,
            king_buckets: king_buckets(8).unwrap(),
        };
        let mut model = Model::random(shape, &mut random);
        // This run has the end of one game and the start of the next.
        let run: Vec<_> = positions(104, &mut random)[104 - RUN..]
            .iter()
            .map(|position| Sample::new(position, 900, 0.95, Some(Color::Black)))
            .collect();
        let (mut passes, mut gradient) = (Passes::new(shape), Gradient::zeroed(shape));
        passes.backward(&model, &run, 0.3, 1.0, &mut gradient);
        let mut spare = Gradient::zeroed(shape);

        let mut moving = 0;
        let used = (0..model.inputs * 64).filter(|index| gradient.is_used[index / 64]);
        let last_layers = model.inputs * 64..model.values().len();
        for index in used.step_by(13).chain(last_layers) {
            let (weight, step) = (model.values()[index], 0.002);
            let [above, below] = [step, -step].map(|step| {
                model.values_mut()[index] = weight + step;
                passes.backward(&model, &run, 0.3, 1.0, &mut spare)
            });
            model.values_mut()[index] = weight;
            let (measured, claimed) = (
                (above - below) / (2.0 * step),
                gradient.slopes.values()[index],
            );
            assert!(
                (measured - claimed).abs() <= 3e-4 + 0.02 * claimed.abs(),
                "weight {index}: {measured} against {claimed}"
            );
            moving += usize::from(claimed.abs() > 3e-3);
        }
        assert!(
            moving > 300,
            "only {moving} weights had a gradient worth checking"
        );
        for input in (0..model.inputs).filter(|&input| !gradient.is_used[input]) {
            assert!(
                gradient.slopes.values()[model.row(input)]
                    .iter()
                    .all(|&slope| slope == 0.0)
            );
        }
    }

    #[test]
    fn a_large_error_pulls_no_harder_than_the_huber_limit() {
        let model = Model::from_file(&NetworkFile::from_bytes(FILE).unwrap());
        let pull = |outlook: f32, huber: f32| {
            let run = [Sample::new(&Position::start(), 0, outlook, None)];
            let mut gradient = Gradient::zeroed(model.shape);
            Passes::new(model.shape).backward(&model, &run, 0.0, huber, &mut gradient);
            gradient.slopes.output_biases().iter().sum::<f32>()
        };
        assert!(pull(0.0, 1.0) > pull(0.2, 1.0) && pull(0.2, 1.0) > pull(0.2, 0.1));
        assert_eq!(pull(0.0, 0.1), pull(0.2, 0.1));
        assert_eq!(pull(1.0, 0.1), -pull(0.2, 0.1));
    }

    #[test]
    fn the_engine_and_the_trainer_compute_the_same_network() {
        let mut random = Random::new(2);
        for bytes in [FILE, include_bytes!("../../tests/fixtures/network-2.nnue")] {
            let file = NetworkFile::from_bytes(bytes).unwrap();
            let (model, network) = (Model::from_file(&file), Arc::new(Network::new(&file)));
            assert_eq!(model.quantised(file.win_model), file);
            let mut passes = Passes::new(model.shape);
            for run in positions(403, &mut random).chunks(RUN) {
                let samples: Vec<_> = run.iter().map(|it| Sample::new(it, 0, 0.5, None)).collect();
                for (position, output) in run.iter().zip(passes.forward(&model, &samples)) {
                    let trained = output * format::SCORE_ONE as f32;
                    let played = Evaluator::once(Baseline, position, Some(&network)).0;
                    assert!(
                        (trained - played as f32).abs() < 1.5 || endings::might_apply(position),
                        "{trained} against {played}"
                    );
                }
            }
        }
    }
}
