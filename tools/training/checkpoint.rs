//! What lets the trainer stop and carry on. `docs/network.md` describes the format.

use std::io::{ErrorKind, Write};
use std::path::Path;

use cavalcade::eval::network::checksum;
use cavalcade::eval::network::format::{PIECE_SQUARES, WIDTH_STEP};
use cavalcade::platform::replacement_for;

use crate::about;
use crate::model::{Model, Shape};
use crate::optimiser::Optimiser;

const MAGIC: &[u8; 8] = b"CAVCHKPT";
/// Version 2 adds the moments of the base weights. Without king buckets, version 1 is written.
const VERSION: u32 = 2;

/// The numbers that a checkpoint holds, in its order.
fn numbers(optimiser: &mut Optimiser) -> impl Iterator<Item = &mut f32> {
    let moments = [&mut optimiser.moments, &mut optimiser.base_moments];
    let moments = moments.into_iter().flat_map(|it| &mut it.0).flatten();
    optimiser.model.values.iter_mut().chain(moments)
}

/// `run` identifies the data and the settings, so that no other run takes up this checkpoint.
fn to_bytes(optimiser: &mut Optimiser, run: u64) -> Vec<u8> {
    let version = 1 + u32::from(!optimiser.base_moments.0[0].is_empty());
    let fields = [version, 0, optimiser.steps_done].map(u32::to_le_bytes);
    let mut bytes = [MAGIC, fields.as_flattened(), &run.to_le_bytes()].concat();
    bytes.extend(numbers(optimiser).flat_map(|value| value.to_le_bytes()));
    bytes.extend(checksum(&bytes).to_le_bytes());
    bytes
}

/// How many values a checkpoint holds for a model of this shape.
fn length(shape: Shape) -> usize {
    let has_base = shape.king_buckets.count() > 1;
    3 * shape.length() + 2 * usize::from(has_base) * PIECE_SQUARES * shape.width
}

fn restore(shape: Shape, bytes: &[u8], run: u64) -> Result<Optimiser, &'static str> {
    const DAMAGED: &str = "the checkpoint is truncated or damaged";
    let (contents, sum) = bytes.split_last_chunk().ok_or(DAMAGED)?;
    let words = contents
        .strip_prefix(MAGIC)
        .ok_or("not a Cavalcade checkpoint")?
        .as_chunks::<4>()
        .0;
    let (&[version, _, steps, run_low, run_high], values) =
        words.split_first_chunk().ok_or(DAMAGED)?;
    if !(1..=VERSION).contains(&u32::from_le_bytes(version)) {
        return Err("the checkpoint is of a newer format version");
    } else if u64::from_le_bytes(*sum) != checksum(contents) {
        return Err(DAMAGED);
    }
    // A run that began from the shipped network may have begun from an earlier, narrower one.
    let narrower = (WIDTH_STEP..shape.width).step_by(WIDTH_STEP);
    let earlier = narrower.map(|width| Shape::new(width, shape.buckets, shape.king_buckets));
    let shape = earlier
        .chain([shape])
        .find(|&it| length(it) == values.len())
        .filter(|_| [run_low, run_high].as_flattened() == run.to_le_bytes())
        .ok_or(
            "the checkpoint is from a run with other data or settings; delete it to start afresh",
        )?;
    let mut optimiser = Optimiser::new(Model::zeroed(shape));
    optimiser.steps_done = u32::from_le_bytes(steps);
    for (slot, &value) in numbers(&mut optimiser).zip(values) {
        *slot = f32::from_le_bytes(value);
    }
    Ok(optimiser)
}

/// Carries on from the checkpoint at `path`, or if there is none, begins with `model`.
pub fn load(path: &Path, model: Model, run: u64) -> Result<Optimiser, String> {
    match std::fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Optimiser::new(model)),
        bytes => restore(model.shape, &bytes.map_err(about(path))?, run).map_err(about(path)),
    }
}

pub fn save(path: &Path, optimiser: &mut Optimiser, run: u64) -> Result<(), String> {
    write_atomically(path, &to_bytes(optimiser, run))
}

/// A run that is killed leaves the old file or the new one, never half of either.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let written = replacement_for(path).and_then(|mut file| {
        file.write_all(bytes)?;
        file.commit()
    });
    written.map_err(about(path))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::growth::king_buckets;
    use cavalcade::platform::Random;

    /// A file of one output layer of width 32, laid out by hand, whose values count up.
    fn stored(version: u32) -> (Shape, Vec<u8>) {
        let values = [3 * 24_704, 3 * 49_280 + 2 * 24_576][version as usize - 1];
        let mut bytes = [
            b"CAVCHKPT",
            [version, 5, 600, 77, 0]
                .map(u32::to_le_bytes)
                .as_flattened(),
        ]
        .concat();
        bytes.extend((0..values).flat_map(|value| (value as f32).to_le_bytes()));
        bytes.extend(checksum(&bytes).to_le_bytes());
        let shape = Shape::new(32, 1, king_buckets(version as u8).unwrap());
        (shape, bytes)
    }

    #[test]
    fn every_version_is_read_whole() {
        for version in 1..=VERSION {
            let (shape, bytes) = stored(version);
            assert!(restore(shape, &bytes, 78).is_err());
            for asked in [shape, Shape { width: 96, ..shape }] {
                let mut optimiser = restore(asked, &bytes, 77).unwrap();
                assert_eq!((optimiser.model.shape, optimiser.steps_done), (shape, 600));
                assert_eq!(
                    (optimiser.model.values[9], optimiser.moments.0[1][0]),
                    (9.0, 2.0 * shape.length() as f32)
                );
                // All but the count of epochs, which the steps imply, and so the checksum.
                let (written, end) = (to_bytes(&mut optimiser, 77), bytes.len() - 8);
                assert!(written[..12] == bytes[..12] && written[16..end] == bytes[16..end]);
            }
        }
    }

    #[test]
    fn no_cut_or_changed_byte_is_accepted() {
        let ((shape, bytes), mut random) = (stored(1), Random::new(4));
        for index in (0..40).chain((0..20).map(|_| random.below(bytes.len()))) {
            let mut changed = bytes.clone();
            changed[index] ^= 4;
            assert!(restore(shape, &changed, 77).is_err());
            assert!(restore(shape, &bytes[..index], 77).is_err());
        }
    }
}
