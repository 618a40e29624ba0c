//! The two functions of CityHash 1.0.3, by Geoff Pike and Jyrki Alakuijala, that the tables'
//! checksums are made of. Later versions give other values. Input is in whole words.
//!
//! CityHash is copyright (c) 2011 Google, Inc., under the MIT licence: see `LICENSE-CITYHASH`.

use std::num::Wrapping;

type Word = Wrapping<u64>;
pub type Bytes = [u8; 8];

const K0: Word = Wrapping(0xc3a5_c85c_97cb_3127);

fn read(input: &[Bytes], index: usize) -> Word {
    Wrapping(u64::from_le_bytes(input[index]))
}

fn length(input: &[Bytes]) -> Word {
    Wrapping(8 * input.len() as u64)
}

fn rotate(word: Word, bits: u32) -> Word {
    Wrapping(word.0.rotate_right(bits))
}

fn fold(word: Word) -> Word {
    word ^ word >> 47
}

fn mix(low: Word, high: Word) -> Word {
    const FACTOR: Word = Wrapping(0x9ddf_ea08_eb38_2d69);
    fold((high ^ fold((low ^ high) * FACTOR)) * FACTOR) * FACTOR
}

/// `CityHashCrc256`.
pub fn hash_256(input: &[Bytes]) -> [Bytes; 4] {
    const ROUND: usize = 30;
    if input.len() >= ROUND {
        return hash_lanes(input, 0);
    }
    let mut padded = [[0; 8]; ROUND];
    padded[..input.len()].copy_from_slice(input);
    hash_lanes(&padded, !(8 * input.len() as u32))
}

/// Each step stirs five words into a ring, and adds each place of the ring to a CRC of its own.
fn hash_lanes(input: &[Bytes], seed: u32) -> [Bytes; 4] {
    const BATCH: usize = 512;
    let word = |index| read(input, index);
    let first = mix(word(12) + K0, length(input));
    let second = word(15) * K0 + length(input);
    let fifth = word(23) + Wrapping(seed.into());
    let mut ring = [word(7) + K0, word(12) + K0, first, second, fifth];
    let (mut spare, mut crcs) = (first + second, [seed, 0, 0, 0, 0]);

    let (steps, rest) = input.as_chunks::<5>();
    let overlapping = input.last_chunk().filter(|_| !rest.is_empty());
    let (paired, count) = (steps.len() / 6 * 6, input.len().div_ceil(5));
    let mut lanes = [[[0; 8]; BATCH]; 5];
    for (step, words) in steps.iter().chain(overlapping).enumerate() {
        let is_light = step < paired && step % 2 == 0;
        let factor = if is_light { Wrapping(1) } else { K0 };
        let sources = [ring[1], ring[2], ring[3], ring[4], spare];
        spare = ring[0];
        for (lane, bits) in [41, 27, 41, 33, 25].into_iter().enumerate() {
            let turned = rotate(sources[lane], bits ^ u32::from(is_light));
            ring[lane] = turned * factor + read(words, lane);
            lanes[lane][step % BATCH] = ring[lane].0.to_le_bytes();
        }
        if (step + 1) % BATCH == 0 || step + 1 == count {
            for (crc, lane) in crcs.iter_mut().zip(&lanes) {
                // CityHash's CRC is not inverted before and after, as the standard one is.
                *crc = !crc32c::crc32c_append(!*crc, lane[..=step % BATCH].as_flattened());
            }
        }
    }

    let crcs = crcs.map(|crc| Wrapping(u64::from(crc)));
    let (middle, last) = (crcs[2] + (crcs[1] << 32), crcs[4] + (crcs[3] << 32));
    let (a, b) = (mix(ring[0], last), ring[1] + middle);
    let (c, d) = (
        mix(ring[2], crcs[0]) + crcs[3],
        mix(ring[3], ring[4] + first),
    );
    let e = mix(a, d) + last + ring[4];
    let g = mix(last + ring[4], crcs[3] + mix(middle, spare)) + c;
    let x = fold((a + g) * K0) * K0 + b;
    let y = fold(x * K0) * K0 + c;
    let z = fold((y + e) * K0) * K0;
    let mut sum = Wrapping(0);
    [e + mix(b, c) + a + g + middle, second + x, y, z].map(|term| {
        sum += term;
        sum.0.to_le_bytes()
    })
}

/// `CityHashCrc128`, which is plain `CityHash128` for up to 900 bytes.
pub fn hash_128(input: &[Bytes]) -> u128 {
    if size_of_val(input) <= 900 {
        // The crate puts the hash's first word in the high half.
        return cityhash_rs::cityhash_103_128(input.as_flattened()).rotate_left(64);
    }
    let [_, _, low, high] = hash_256(input);
    u128::from_le_bytes(bytemuck::cast([low, high]))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are those of the reference implementation, for the bytes 0, 1, ... 250, 0, 1, ...
    #[test]
    fn every_length_class_has_the_reference_value() {
        let bytes: Vec<u8> = (0..251).cycle().take(1 << 16).collect();
        let words = bytes.as_chunks().0;
        for (count, expected) in [
            (4, 0x498f5b464f875a30fe71590c670b561d),
            (8, 0x718073343ea63f2283d9a0502fd851d0),
            (16, 0xde34765c4aca90387def035b54925590),
            (20, 0x65c8c4d1f6e04bfe8e3a649b36e88f03),
            (32, 0x16e8c6c821a7253b4c75ab4d6283b6a5),
            (44, 0x340018812fa60e4ea11e081e8ad9ab1d),
            (112, 0x6d76310e2c4a1d122110cbf4f82b6cda),
            (116, 0xe03882589c703acd2e5aad180816eba8),
            (120, 0x21c8eca17838a7d3742b57d83a9ffd1f),
            (2560, 0x3995af4719f94ddffaee477971b030c7),
            (8192, 0x40149faa2d7776ca1e801891f020dd34),
        ] {
            assert_eq!(hash_128(&words[..count]), expected, "{count}");
        }
    }
}
