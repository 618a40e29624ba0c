//! Reads and evaluates the teacher: a network of the "SFNNv5" kind, as `docs/nnue.md` of the
//! nnue-pytorch project describes it. The engine never uses it.

use std::fs::File;
use std::path::Path;

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use cavalcade::chess::{Bitboard, Color, PieceKind, Position, Square};
use cavalcade::platform::{Cpu, Pages, enter, prefetch, read_up_to};

const VERSION: u32 = 0x7af3_2f20;
/// A file's description is a line or two.
const LONGEST_DESCRIPTION: usize = 1 << 16;
/// For each of 32 king squares, ten kinds of piece and the kings on each square.
const INPUTS: usize = 32 * 11 * 64;
const WIDTH: usize = 1024;
/// The number of pieces chooses among this many stacks of layers, and of material terms.
const STACKS: usize = 8;
const FIRST: usize = 16;
const SECOND: usize = 32;
/// What follows the description: each part has a 4-byte tag, then biases, then weights.
const WEIGHT_BYTES: usize = 4
    + 2 * WIDTH * (1 + INPUTS)
    + 4 * STACKS * INPUTS
    + STACKS * (4 + FIRST * (4 + WIDTH) + (SECOND + 1) * (4 + SECOND));
/// As many units as are summed in registers at once.
const CHUNK: usize = 128;

const ADVICE: &str = "The teacher is Stockfish 15.1's network, nn-ad9b42354671.nnue. That program \
    writes it when given the command `export_net`, and it is at https://tests.stockfishchess.org/nns";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Row([i16; WIDTH]);

/// A fully connected layer from `N` values to `M`.
struct Layer<const N: usize, const M: usize> {
    biases: [i32; M],
    weights: [[i8; N]; M],
}

#[repr(C, align(64))]
struct Stack {
    first: Layer<WIDTH, FIRST>,
    second: Layer<SECOND, SECOND>,
    last: Layer<SECOND, 1>,
}

pub struct Teacher {
    /// The biases, and then a row for each input.
    rows: Pages<Row>,
    material: Vec<[i32; STACKS]>,
    stacks: Vec<Stack>,
}

/// Takes the next `N` bytes, which the caller knows to be there.
fn take<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let (first, rest) = bytes.split_first_chunk().expect("the length was checked");
    *bytes = rest;
    *first
}

impl<const N: usize, const M: usize> Layer<N, M> {
    fn read(bytes: &mut &[u8]) -> Self {
        Self {
            biases: [(); M].map(|()| i32::from_le_bytes(take(bytes))),
            weights: [(); M].map(|()| take::<N>(bytes).map(u8::cast_signed)),
        }
    }

    #[inline(always)]
    fn apply(&self, cpu: impl Cpu, values: &[u8; N]) -> [i32; M] {
        let mut sums = self.biases;
        for (sum, weights) in sums.iter_mut().zip(&self.weights) {
            *sum = sum.wrapping_add(cpu.byte_dot(weights.as_chunks().0, values.as_chunks().0));
        }
        sums
    }
}

impl Teacher {
    pub fn open(path: &Path) -> Result<Self, String> {
        let most = WEIGHT_BYTES + LONGEST_DESCRIPTION;
        let read = || Self::from_bytes(&read_up_to(File::open(path)?, most)?);
        read().map_err(|cause| format!("{}: {cause}. {ADVICE}", path.display()))
    }

    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, Box<dyn std::error::Error>> {
        if bytes.len() < 12 || take(&mut bytes) != VERSION.to_le_bytes() {
            return Err("not a Stockfish network".into());
        }
        let [_tag, description] = [(); 2].map(|()| u32::from_le_bytes(take(&mut bytes)));
        let bytes = &mut bytes
            .get(description as usize..)
            .filter(|rest| rest.len() == WEIGHT_BYTES)
            .ok_or("truncated, or the network of another version of Stockfish")?;
        take::<4>(bytes);
        let mut rows = Pages::<Row>::zeroed(1 + INPUTS)?;
        bytemuck::must_cast_slice_mut(&mut rows).fill_with(|| i16::from_le_bytes(take(bytes)));
        let material = (0..INPUTS)
            .map(|_| [(); STACKS].map(|()| i32::from_le_bytes(take(bytes))))
            .collect();
        let stack = |_| {
            take::<4>(bytes);
            Stack {
                first: Layer::read(bytes),
                second: Layer::read(bytes),
                last: Layer::read(bytes),
            }
        };
        Ok(Self {
            rows,
            material,
            stacks: (0..STACKS).map(stack).collect(),
        })
    }
}

/// One side's sums for the last position seen with its king on some square.
#[derive(Clone, Copy)]
struct Sums {
    units: Row,
    material: [i32; STACKS],
    /// By kind, then by colour.
    pieces: [Bitboard; 12],
}

/// Scores positions, and is quickest when each is like one that came shortly before.
pub struct Labeller<'a> {
    teacher: &'a Teacher,
    /// By side, then by its king's square.
    cache: Vec<Sums>,
}

impl<'a> Labeller<'a> {
    pub fn new(teacher: &'a Teacher) -> Self {
        let empty = Sums {
            units: teacher.rows[0],
            material: [0; STACKS],
            pieces: [Bitboard::EMPTY; 12],
        };
        Self {
            teacher,
            cache: vec![empty; 2 * 64],
        }
    }

    /// For the side to move, in the teacher's own units.
    pub fn score(&mut self, cpu: impl Cpu, position: &Position) -> i32 {
        enter!(cpu, {
            let stack = (position.occupied().len().min(32) as usize - 1) / 4;
            let (us, mut products) = (position.side_to_move(), [0; WIDTH]);
            let mut material = 0i64;
            let halves = products.as_chunks_mut::<{ WIDTH / 2 }>().0;
            for (side, half) in [us, !us].into_iter().zip(halves) {
                let sums = self.update(position, side);
                material = i64::from(sums.material[stack]) - material;
                for (unit, product) in half.iter_mut().enumerate() {
                    let clipped = |unit: usize| sums.units.0[unit].clamp(0, 127);
                    *product = ((clipped(unit) * clipped(unit + WIDTH / 2)) >> 7) as u8;
                }
            }
            ((self.teacher.stacks[stack].apply(cpu, &products) - material / 2) / 16) as i32
        })
    }

    #[inline(always)]
    fn update(&mut self, position: &Position, side: Color) -> &Sums {
        let king = position.king(side);
        let sums = &mut self.cache[64 * side.index() + king.index()];
        let mut changes = [const { ArrayVec::<usize, 64>::new_const() }; 2];
        for (index, before) in sums.pieces.iter_mut().enumerate() {
            let now = position.pieces(Color::BOTH[index % 2], PieceKind::ALL[index / 2]);
            for square in now ^ *before {
                changes[usize::from(now.contains(square))].push(input(side, king, index, square));
            }
            *before = now;
        }
        let ([off, on], teacher) = (&changes, self.teacher);
        let (rows, material) = (&teacher.rows[1..], &teacher.material);
        for &input in on.iter().chain(off) {
            prefetch(&material[input]);
            rows[input].0.iter().step_by(32).for_each(prefetch);
        }
        for (index, chunk) in sums.units.0.as_chunks_mut().0.iter_mut().enumerate() {
            let row = |input: usize| &rows[input].0.as_chunks::<CHUNK>().0[index];
            *chunk = changed(*chunk, off, on, row, i16::wrapping_sub, i16::wrapping_add);
        }
        let row = |input: usize| &material[input];
        let (sub, add) = (i32::wrapping_sub, i32::wrapping_add);
        sums.material = changed(sums.material, off, on, row, sub, add);
        sums
    }
}

#[inline(always)]
fn changed<'a, T: Copy + 'a, const N: usize>(
    mut sums: [T; N],
    off: &[usize],
    on: &[usize],
    row: impl Fn(usize) -> &'a [T; N],
    subtract: impl Fn(T, T) -> T,
    add: impl Fn(T, T) -> T,
) -> [T; N] {
    for &input in off {
        for (sum, &weight) in sums.iter_mut().zip(row(input)) {
            *sum = subtract(*sum, weight);
        }
    }
    for &input in on {
        for (sum, &weight) in sums.iter_mut().zip(row(input)) {
            *sum = add(*sum, weight);
        }
    }
    sums
}

/// A side sees itself as White, with its king on files e to h. Kings' squares count from h8.
#[inline(always)]
fn input(side: Color, king: Square, piece: usize, square: Square) -> usize {
    let turn = (56 * side.index()) ^ if king.file() < 4 { 7 } else { 0 };
    let from_h8 = Square::from_index(king.index() ^ turn ^ 63);
    let plane = (piece ^ side.index()).min(10);
    ((4 * from_h8.rank() + from_h8.file()) * 11 + plane) * 64 + (square.index() ^ turn)
}

impl Stack {
    /// 1.0 is 127 in a value, 64 in a weight, and 600 × 16 in the result.
    #[inline(always)]
    fn apply(&self, cpu: impl Cpu, products: &[u8; WIDTH]) -> i64 {
        let clipped = |sum: i32| (sum >> 6).clamp(0, 127) as u8;
        let first = self.first.apply(cpu, products);
        let mut values = [0; SECOND];
        for (index, &sum) in first[..FIRST - 1].iter().enumerate() {
            values[index] = (i64::from(sum).pow(2) >> 19).min(127) as u8;
            values[index + FIRST - 1] = clipped(sum);
        }
        for (value, sum) in self.second.apply(cpu, &values).into_iter().enumerate() {
            values[value] = clipped(sum);
        }
        // The first layer's last unit skips the others.
        i64::from(self.last.apply(cpu, &values)[0])
            + i64::from(first[FIRST - 1]) * 600 * 16 / (127 * 64)
    }
}

/// A teacher that only counts material.
#[cfg(test)]
pub fn made_up() -> Vec<u8> {
    let mut bytes = [VERSION, 0, 4].map(u32::to_le_bytes).concat();
    bytes.extend(b"test");
    bytes.resize(bytes.len() + 4 + 2 * WIDTH * (1 + INPUTS), 0);
    for plane in (0..INPUTS).map(|input| input / 64 % 11) {
        let worth = [200, 600, 600, 1000, 1800, 0][plane / 2] * [16, -16][plane % 2];
        bytes.extend([worth; STACKS].map(i32::to_le_bytes).as_flattened());
    }
    bytes.resize(16 + WEIGHT_BYTES, 0);
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use cavalcade::notation::fen;
    use cavalcade::platform::Baseline;

    #[test]
    fn a_made_up_teacher_scores_for_the_side_to_move() {
        let mut bytes = made_up();
        // The bias of the last stack's last layer.
        let place = bytes.len() - SECOND - 4;
        bytes[place..][..4].copy_from_slice(&(7 * 16i32).to_le_bytes());
        let teacher = Teacher::from_bytes(&bytes).unwrap();
        let mut labeller = Labeller::new(&teacher);
        for (text, score) in [
            ("4k3/8/8/8/8/8/P7/R3K3 w", 1200),
            ("4k3/8/8/8/8/8/P7/R3K3 b", -1200),
            ("4k3/1q6/8/8/8/8/P7/R3K3 b", 600),
            ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKB1R w", -600 + 7),
        ] {
            assert_eq!(
                labeller.score(Baseline, &fen::parse(text).unwrap()),
                score,
                "{text}"
            );
        }
    }

    #[test]
    fn a_wrong_file_is_refused_with_advice() {
        let bytes = made_up();
        for wrong in [&bytes[..bytes.len() - 1], &bytes[4..], &[]] {
            assert!(Teacher::from_bytes(wrong).is_err());
        }
        let refusal = Teacher::open(Path::new("absent.nnue")).err().unwrap();
        assert!(refusal.starts_with("absent.nnue: ") && refusal.contains("export_net"));
    }
}
