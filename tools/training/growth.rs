//! Making a network larger without changing its scores, so that it keeps what lost games taught it.

use cavalcade::eval::network::format::{KingBuckets, PIECE_SQUARES};
use cavalcade::platform::Random;

use crate::model::{Model, Shape};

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

/// New units have random input weights and no say in the output. A new bucket of either kind
/// starts as a copy of the one that it was part of.
pub fn grow(old: &Model, shape: Shape, random: &mut Random) -> Result<Model, String> {
    let Shape {
        width,
        buckets,
        king_buckets,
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

    let mut new = Model::random(shape, random);
    let (inputs, split) = (new.inputs, shape.buckets / buckets);
    let outputs = new.row(inputs + 1).start;
    new.values_mut()[outputs..].fill(0.0);
    let input_rows = (0..inputs).map(|input| {
        let parent = parents[input / PIECE_SQUARES].unwrap_or(0);
        usize::from(parent) * PIECE_SQUARES + input % PIECE_SQUARES
    });
    let output_rows =
        (0..2 * shape.buckets).map(|row| old.inputs + 1 + row / 2 / split * 2 + row % 2);
    for (row, source) in input_rows
        .chain([old.inputs])
        .chain(output_rows)
        .enumerate()
    {
        let start = new.row(row).start;
        new.values_mut()[start..][..width].copy_from_slice(&old.values()[old.row(source)]);
    }
    let [biases, old_biases] =
        [&new, old].map(|model| model.row(model.inputs + 1 + 2 * model.shape.buckets).start);
    for bucket in 0..shape.buckets {
        new.values_mut()[biases + bucket] = old.values()[old_biases + bucket / split];
    }
    Ok(new)
}

#[cfg(test)]
mod tests {
    use super::*;
    use cavalcade::chess::Position;
    use cavalcade::eval::network::FILE;
    use cavalcade::eval::network::format::NetworkFile;
    use cavalcade::eval::{Evaluator, Network};
    use cavalcade::platform::Baseline;
    use std::sync::Arc;

    #[test]
    fn growing_changes_no_score_and_shrinking_is_refused() {
        let (file, mut random) = (NetworkFile::from_bytes(FILE).unwrap(), Random::new(3));
        let (old, embedded) = (Model::from_file(&file), Network::embedded());
        let shape = Shape {
            width: file.width + 64,
            buckets: 2 * file.buckets,
            king_buckets: king_buckets(8).unwrap(),
        };
        let new = grow(&old, shape, &mut random).unwrap();
        let stored = NetworkFile::from_bytes(&new.quantised(file.win_model).to_bytes()).unwrap();
        let grown = Arc::new(Network::new(&stored));
        for plies in 0..300 {
            let position = Position::start().after_random_moves(plies, &mut random);
            let [before, after] =
                [&embedded, &grown].map(|it| Evaluator::once(Baseline, &position, Some(it)));
            assert_eq!(before, after);
        }
        let fewer_kings = king_buckets(4).unwrap();
        for smaller in [
            Shape { width: 32, ..shape },
            Shape {
                buckets: 3,
                ..shape
            },
            Shape {
                king_buckets: fewer_kings,
                ..shape
            },
        ] {
            assert!(grow(&new, smaller, &mut random).is_err());
        }
    }
}
