//! Giving a network more room without changing its scores, so it keeps what lost games taught it.

use cavalcade::eval::network::format::{KingBuckets, PIECE_SQUARES};

use crate::model::{Model, Shape};

/// A unit with less than this share of the average influence is dead.
const DEAD: f32 = 0.001;

/// A layout of 1, 2, 4 or 8 buckets, each of which divides the one before. They are finest where a
/// king spends most of a game.
pub fn king_buckets(count: u8) -> Option<KingBuckets> {
    let by_rank: [[u8; 2]; 5] = match count {
        1 => [[0, 0]; 5],
        2 => [[0, 0], [1, 1], [1, 1], [1, 1], [1, 1]],
        4 => [[0, 1], [2, 2], [3, 3], [3, 3], [3, 3]],
        8 => [[0, 1], [2, 3], [4, 5], [6, 6], [7, 7]],
        _ => return None,
    };
    Some(KingBuckets(std::array::from_fn(|square| {
        by_rank[(square / 4).min(4)][square % 4 / 2]
    })))
}

/// New units are split from old ones. A new bucket of either kind starts as a copy of the one that
/// it was part of.
pub fn grow(old: &Model, shape: Shape) -> Result<Model, String> {
    let Shape {
        width,
        buckets,
        king_buckets,
        ..
    } = old.shape;
    if shape.width < width {
        return Err(format!("--width must be at least its {width}"));
    } else if !shape.buckets.is_multiple_of(buckets) {
        return Err(format!("--buckets must be a multiple of its {buckets}"));
    }
    let mut parents = [None; 32];
    for (child, parent) in shape.king_buckets.0.into_iter().zip(king_buckets.0) {
        if *parents[usize::from(child)].get_or_insert(parent) != parent {
            return Err(format!(
                "--king-buckets must divide up its {}",
                king_buckets.count()
            ));
        }
    }

    let mut new = Model::zeroed(shape);
    let (inputs, parts) = (new.inputs, shape.buckets / buckets);
    let input_rows = (0..inputs).map(|input| {
        let parent = parents[input / PIECE_SQUARES].unwrap_or(0);
        usize::from(parent) * PIECE_SQUARES + input % PIECE_SQUARES
    });
    let output_rows =
        (0..2 * shape.buckets).map(|row| old.inputs + 1 + row / 2 / parts * 2 + row % 2);
    for (row, source) in input_rows
        .chain([old.inputs])
        .chain(output_rows)
        .enumerate()
    {
        let start = new.row(row).start;
        new.values[start..][..width].copy_from_slice(&old.values[old.row(source)]);
    }
    let [biases, old_biases] = [shape, old.shape].map(|it| it.sections()[2].range.start);
    for bucket in 0..shape.buckets {
        new.values[biases + bucket] = old.values[old_biases + bucket / parts];
    }
    replace_units(&mut new, width..shape.width);
    Ok(new)
}

/// Puts the dead units back to work, and returns how many there were. Training never does: a unit
/// with no say in the output gets no slope.
pub fn revive(model: &mut Model) -> usize {
    let influences = influences(model);
    let least = DEAD * influences.iter().sum::<f32>() / influences.len() as f32;
    let dead: Vec<_> = (0..influences.len())
        .filter(|&unit| influences[unit] < least)
        .collect();
    replace_units(model, dead.iter().copied());
    dead.len()
}

/// Splits each of `units` from the most influential one. Units that start from random weights
/// instead hardly learn at the low rates that a trained network can bear.
fn replace_units(model: &mut Model, units: impl Iterator<Item = usize>) {
    let mut influences = influences(model);
    for unit in units {
        let by_influence = |a: &usize, b: &usize| influences[*a].total_cmp(&influences[*b]);
        let parent = (0..influences.len()).max_by(by_influence).unwrap_or(unit);
        split(model, parent, unit);
        for changed in [parent, unit] {
            influences[changed] = influence(model, changed);
        }
    }
}

fn influences(model: &Model) -> Vec<f32> {
    (0..model.shape.width)
        .map(|unit| influence(model, unit))
        .collect()
}

/// Roughly how far a unit moves the output. Its activation is the square of its sum.
fn influence(model: &Model, unit: usize) -> f32 {
    let weight = |row: usize| model.values[model.row(row)][unit];
    let reach: f32 = (0..=model.inputs).map(|row| weight(row).powi(2)).sum();
    let outputs = (1..=2 * model.shape.buckets).map(|row| weight(model.inputs + row).abs());
    reach * outputs.sum::<f32>()
}

/// Makes `unit` a copy of `parent`, and divides the output weights between them. The shares differ
/// from row to row, or the two would learn alike.
fn split(model: &mut Model, parent: usize, unit: usize) {
    let (inputs, Shape { width, buckets, .. }) = (model.inputs, model.shape);
    let one = model.shape.sections()[1].one;
    let mut rows = model.values.chunks_exact_mut(width);
    for row in rows.by_ref().take(inputs + 1) {
        row[unit] = row[parent];
    }
    for (index, row) in rows.take(2 * buckets).enumerate() {
        let share = (index as f32 + 0.5) / (2 * buckets) as f32;
        // In the file's whole steps, so that the two add up exactly.
        row[unit] = (row[parent] * share * one).round() / one;
        row[parent] -= row[unit];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cavalcade::chess::Position;
    use cavalcade::eval::network::FILE;
    use cavalcade::eval::network::format::NetworkFile;
    use cavalcade::eval::{Evaluator, Network};
    use cavalcade::platform::{Baseline, Random};
    use std::sync::Arc;

    #[test]
    fn dead_units_come_back_as_live_ones_and_change_no_score() {
        let mut file = NetworkFile::from_bytes(FILE).unwrap();
        for row in file.output.chunks_mut(file.width) {
            (row[3], row[40]) = (0, 0);
        }
        let mut model = Model::from_file(&file);
        assert!(revive(&mut model) >= 2);
        assert_eq!(revive(&mut model), 0);
        assert_same_scores(&file, &model);
    }

    fn assert_same_scores(old: &NetworkFile, new: &Model) {
        let stored = NetworkFile::from_bytes(&new.quantised(old.win_model).to_bytes()).unwrap();
        let networks = [old, &stored].map(|file| Arc::new(Network::new(file)));
        let mut random = Random::new(4);
        for plies in 0..300 {
            let position = Position::start().after_random_moves(plies, &mut random);
            let score = |network| Evaluator::once(Baseline, &position, Some(network));
            assert_eq!(score(&networks[0]), score(&networks[1]));
        }
    }

    #[test]
    fn growing_changes_no_score_and_shrinking_is_refused() {
        let file = NetworkFile::from_bytes(FILE).unwrap();
        let old = Model::from_file(&file);
        let shape = Shape {
            precision: file.precision,
            ..Shape::new(file.width + 64, 2 * file.buckets, king_buckets(8).unwrap())
        };
        let new = grow(&old, shape).unwrap();
        assert_same_scores(&file, &new);
        assert!(influences(&new)[file.width..].iter().all(|&it| it > 0.0));
        for smaller in [
            Shape { width: 32, ..shape },
            Shape::new(shape.width, 3, shape.king_buckets),
            Shape::new(shape.width, shape.buckets, king_buckets(4).unwrap()),
        ] {
            assert!(grow(&new, smaller).is_err());
        }
    }
}
