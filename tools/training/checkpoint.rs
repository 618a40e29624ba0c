//! What lets the trainer stop and carry on. `docs/network.md` describes the format.

use std::io::{ErrorKind, Write};
use std::path::Path;

use cavalcade::eval::network::checksum;
use cavalcade::platform::replacement_for;

use crate::about;
use crate::optimiser::Optimiser;

const MAGIC: &[u8; 8] = b"CAVCHKPT";
/// Version 2 adds the moments of the base weights. Without king buckets, version 1 is written.
const VERSION: u32 = 2;

/// `run` identifies the data and the settings, so that no other run takes up this checkpoint.
fn to_bytes(optimiser: &Optimiser, run: u64) -> Vec<u8> {
    let version = 1 + u32::from(!optimiser.base_moments.0[0].is_empty());
    let fields = [version, optimiser.epochs_done, optimiser.steps_done].map(u32::to_le_bytes);
    let mut bytes = [MAGIC, fields.as_flattened(), &run.to_le_bytes()].concat();
    let moments = optimiser
        .moments
        .0
        .iter()
        .chain(&optimiser.base_moments.0)
        .flatten();
    bytes.extend(
        optimiser
            .model
            .values()
            .iter()
            .chain(moments)
            .flat_map(|value| value.to_le_bytes()),
    );
    bytes.extend(checksum(&bytes).to_le_bytes());
    bytes
}

fn restore(optimiser: &mut Optimiser, bytes: &[u8], run: u64) -> Result<(), &'static str> {
    const DAMAGED: &str = "the checkpoint is truncated or damaged";
    let (contents, sum) = bytes.split_last_chunk().ok_or(DAMAGED)?;
    let words = contents
        .strip_prefix(MAGIC)
        .ok_or("not a Cavalcade checkpoint")?
        .as_chunks::<4>()
        .0;
    let (&[version, epochs, steps, run_low, run_high], values) =
        words.split_first_chunk().ok_or(DAMAGED)?;
    let length = 3 * optimiser.model.values().len() + 2 * optimiser.base_moments.0[0].len();
    if !(1..=VERSION).contains(&u32::from_le_bytes(version)) {
        return Err("the checkpoint is of a newer format version");
    } else if u64::from_le_bytes(*sum) != checksum(contents) {
        return Err(DAMAGED);
    } else if [run_low, run_high].as_flattened() != run.to_le_bytes() || values.len() != length {
        return Err(
            "the checkpoint is from a run with other data or settings; delete it to start afresh",
        );
    }
    (optimiser.epochs_done, optimiser.steps_done) =
        (u32::from_le_bytes(epochs), u32::from_le_bytes(steps));
    let moments = optimiser
        .moments
        .0
        .iter_mut()
        .chain(&mut optimiser.base_moments.0)
        .flatten();
    for (slot, &value) in optimiser
        .model
        .values_mut()
        .iter_mut()
        .chain(moments)
        .zip(values)
    {
        *slot = f32::from_le_bytes(value);
    }
    Ok(())
}

/// Carries on from the checkpoint at `path`, if there is one.
pub fn load(path: &Path, optimiser: &mut Optimiser, run: u64) -> Result<(), String> {
    match std::fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        bytes => restore(optimiser, &bytes.map_err(about(path))?, run).map_err(about(path)),
    }
}

pub fn save(path: &Path, optimiser: &Optimiser, run: u64) -> Result<(), String> {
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
    use crate::model::{Model, Shape};
    use cavalcade::platform::Random;

    /// A file of one output layer of width 32, laid out by hand, whose values count up.
    fn stored(version: u32) -> (Optimiser, Vec<u8>) {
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
        let shape = Shape {
            width: 32,
            buckets: 1,
            king_buckets: king_buckets(version as u8).unwrap(),
        };
        (Optimiser::new(Model::zeroed(shape)), bytes)
    }

    #[test]
    fn every_version_is_read_whole() {
        for version in 1..=VERSION {
            let (mut optimiser, bytes) = stored(version);
            assert!(restore(&mut optimiser, &bytes, 78).is_err());
            restore(&mut optimiser, &bytes, 77).unwrap();
            let weights = optimiser.model.values().len() as f32;
            assert_eq!((optimiser.epochs_done, optimiser.steps_done), (5, 600));
            assert_eq!(
                (optimiser.model.values()[9], optimiser.moments.0[1][0]),
                (9.0, 2.0 * weights)
            );
            assert!(to_bytes(&optimiser, 77) == bytes);
        }
    }

    #[test]
    fn no_cut_or_changed_byte_is_accepted() {
        let ((mut optimiser, bytes), mut random) = (stored(1), Random::new(4));
        for index in (0..40).chain((0..20).map(|_| random.below(bytes.len()))) {
            let mut changed = bytes.clone();
            changed[index] ^= 4;
            assert!(restore(&mut optimiser, &changed, 77).is_err());
            assert!(restore(&mut optimiser, &bytes[..index], 77).is_err());
        }
    }
}
