//! The network file. `docs/network.md` describes the format. The build script includes this
//! module too, to refuse a bad file before it is embedded.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::checksum::checksum;

/// Each king bucket has one input for each piece on each square.
pub const PIECE_SQUARES: usize = 768;
/// The hidden layer's width is a multiple of this.
pub const WIDTH_STEP: usize = 32;
pub const MAX_WIDTH: usize = 1024;
/// The score for an output of 1.0.
pub const SCORE_ONE: i32 = 300;

const HEADER_BYTES: usize = 64;
const MAGIC: &[u8; 8] = b"CAVNNUE\0";
/// Version 2 adds king buckets. Version 3 packs the hidden weights, for a network with many.
/// Version 4 has them as bytes.
const VERSION: u32 = 4;
/// No network is this large.
const MAX_BYTES: u64 = 64 << 20;
const CHECKSUM_BYTES: usize = 8;
const PACKED_BITS: usize = 10;

/// How the hidden weights are kept. Bytes are coarser, but leave twice as many rows in the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Bytes,
    Words,
}

/// What 1.0 is among some weights, and the largest that they may be.
#[derive(Clone, Copy)]
pub struct Scale {
    pub one: i16,
    pub limit: i16,
}

impl Precision {
    /// Those of the hidden and the output weights. With them, 64 pieces and a bias fit in 16 bits,
    /// and so does an activation times a weight.
    #[inline(always)]
    pub const fn scales(self) -> [Scale; 2] {
        match self {
            Self::Bytes => [
                Scale {
                    one: 85,
                    limit: 127,
                },
                Scale {
                    one: 128,
                    limit: 255,
                },
            ],
            Self::Words => [
                Scale {
                    one: 255,
                    limit: 504,
                },
                Scale {
                    one: 64,
                    limit: 127,
                },
            ],
        }
    }
}

/// Which set of inputs a side uses, by its king's rank and its file from a to d.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KingBuckets(pub [u8; 32]);

impl KingBuckets {
    pub fn count(&self) -> usize {
        1 + usize::from(self.0.into_iter().max().unwrap_or(0))
    }

    pub fn inputs(&self) -> usize {
        self.count() * PIECE_SQUARES
    }
}

/// A network of any shape, as a file holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NetworkFile {
    pub width: usize,
    pub precision: Precision,
    pub king_buckets: KingBuckets,
    /// How many output layers there are. The number of pieces chooses among them.
    pub buckets: usize,
    /// The win model: the score for an even chance of winning, and how gradually that chance
    /// rises, with bare kings and then with all the pieces.
    pub win_model: [i32; 4],
    /// A row of `width` for each input, and then one of biases.
    pub hidden: Vec<i16>,
    /// For each bucket, a row for the side to move and one for its opponent.
    pub output: Vec<i16>,
    /// For each bucket, with the product of the two scales as 1.0.
    pub output_biases: Vec<i16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormatError {
    Unreadable(String),
    Foreign,
    Version(u32),
    Shape([usize; 3]),
    Length { expected: usize, found: usize },
    Checksum,
    Range,
}

impl fmt::Display for FormatError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unreadable(cause) => out.write_str(cause),
            Self::Foreign => write!(out, "not a Cavalcade network: it lacks the magic number"),
            Self::Version(version) => write!(
                out,
                "network format version {version}, but this program reads 1 to {VERSION}"
            ),
            Self::Shape([inputs, width, buckets]) => write!(
                out,
                "unsupported shape: {inputs} inputs, width {width}, {buckets} buckets"
            ),
            Self::Length { expected, found } => write!(
                out,
                "truncated or padded: {found} bytes, where {expected} are expected"
            ),
            Self::Checksum => write!(out, "damaged: the checksum does not match"),
            Self::Range => write!(out, "a weight is out of range, and could overflow"),
        }
    }
}

impl std::error::Error for FormatError {}

/// Which output layer judges a position with this many pieces.
#[inline(always)]
pub fn bucket(pieces: u32, buckets: usize) -> usize {
    (pieces.clamp(1, 32) as usize - 1) * buckets / 32
}

/// A weight that does not fit is clamped, which leaves it out of range for the reader.
fn pack(weights: &[i16; 4]) -> [u8; 5] {
    let field = |weight: i16| weight.clamp(-512, 511) as u64 & 1023;
    let fields = weights.iter().rev();
    let bits = fields.fold(0, |bits, &weight| bits << PACKED_BITS | field(weight));
    std::array::from_fn(|index| bits.to_le_bytes()[index])
}

fn unpack(&[a, b, c, d, e]: &[u8; 5]) -> [i16; 4] {
    let bits = i64::from_le_bytes([0, 0, 0, a, b, c, d, e]);
    [3, 2, 1, 0].map(|above| (bits << (PACKED_BITS * above) >> (64 - PACKED_BITS)) as i16)
}

impl NetworkFile {
    pub fn to_bytes(&self) -> Vec<u8> {
        let version = match self.king_buckets.count() {
            _ if self.precision == Precision::Bytes => 4,
            1 => 1,
            2..=4 => 2,
            _ => 3,
        };
        let shape = [
            version,
            self.king_buckets.inputs() as i32,
            self.width as i32,
            self.buckets as i32,
        ];
        let mut bytes = MAGIC.to_vec();
        bytes.extend(
            shape
                .iter()
                .chain(&self.win_model)
                .flat_map(|field| field.to_le_bytes()),
        );
        bytes.resize(HEADER_BYTES, 0);
        if version > 1 {
            bytes.extend(self.king_buckets.0);
        }
        let plain = |weight: &i16| weight.to_le_bytes();
        match version {
            4 => bytes.extend(self.hidden_in_memory(i16::to_le_bytes)),
            3 => bytes.extend(self.hidden.as_chunks().0.iter().flat_map(pack)),
            _ => bytes.extend(self.hidden.iter().flat_map(plain)),
        }
        bytes.extend(
            self.output
                .iter()
                .chain(&self.output_biases)
                .flat_map(plain),
        );
        bytes.extend(checksum(&bytes).to_le_bytes());
        bytes
    }

    /// The hidden weights at their precision, where a word has these `bytes`.
    pub fn hidden_in_memory(&self, bytes: impl Fn(i16) -> [u8; 2]) -> Vec<u8> {
        let weights = self.hidden.iter().copied();
        match self.precision {
            // A weight that does not fit is left out of range for the reader.
            Precision::Bytes => weights
                .map(|weight| i8::try_from(weight).unwrap_or(i8::MIN) as u8)
                .collect(),
            Precision::Words => weights.map(bytes).collect::<Vec<_>>().into_flattened(),
        }
    }

    /// Only an ordinary file is opened: a pipe or a device might never end.
    pub fn read(path: &Path) -> Result<Self, FormatError> {
        let read = || {
            if !path.metadata()?.is_file() {
                return Err(std::io::Error::other("not an ordinary file"));
            }
            let mut bytes = Vec::new();
            File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        Self::from_bytes(&read().map_err(|cause| FormatError::Unreadable(cause.to_string()))?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let wrong_length = |expected| FormatError::Length {
            expected,
            found: bytes.len(),
        };
        let fields = bytes
            .strip_prefix(MAGIC)
            .ok_or(FormatError::Foreign)?
            .as_chunks()
            .0;
        let fields = fields
            .first_chunk::<8>()
            .ok_or(wrong_length(HEADER_BYTES))?
            .map(u32::from_le_bytes);
        let [version, inputs, width, buckets, win_model @ ..] = fields;
        let [inputs, width, buckets] = [inputs, width, buckets].map(|field| field as usize);
        let start = match version {
            1 => HEADER_BYTES,
            2..=VERSION => HEADER_BYTES + size_of::<KingBuckets>(),
            _ => return Err(FormatError::Version(version)),
        };
        let mut king_buckets = KingBuckets::default();
        let stored = bytes.get(HEADER_BYTES..start).ok_or(wrong_length(start))?;
        king_buckets.0[..stored.len()].copy_from_slice(stored);
        let is_usable_width = (1..=MAX_WIDTH).contains(&width) && width.is_multiple_of(WIDTH_STEP);
        let are_usable_inputs = inputs == king_buckets.inputs() && king_buckets.count() <= 32;
        if !are_usable_inputs || !is_usable_width || !(1..=32).contains(&buckets) {
            return Err(FormatError::Shape([inputs, width, buckets]));
        }
        let hidden_bits = [16, 16, PACKED_BITS, 8][version as usize - 1];
        let output_start = start + (inputs + 1) * width * hidden_bits / 8;
        let biases_start = output_start + 2 * 2 * width * buckets;
        let contents = biases_start + 2 * buckets;
        if bytes.len() != contents + CHECKSUM_BYTES {
            return Err(wrong_length(contents + CHECKSUM_BYTES));
        } else if bytes[contents..] != checksum(&bytes[..contents]).to_le_bytes() {
            return Err(FormatError::Checksum);
        }
        let plain = |bytes: &[u8]| {
            let pairs = bytes.as_chunks().0.iter();
            pairs.map(|&pair| i16::from_le_bytes(pair)).collect()
        };
        let hidden = &bytes[start..output_start];
        let network = Self {
            width,
            king_buckets,
            buckets,
            win_model: win_model.map(|field| field as i32),
            precision: if version == 4 {
                Precision::Bytes
            } else {
                Precision::Words
            },
            hidden: match version {
                4 => hidden.iter().map(|&byte| (byte as i8).into()).collect(),
                3 => hidden.as_chunks().0.iter().flat_map(unpack).collect(),
                _ => plain(hidden),
            },
            output: plain(&bytes[output_start..biases_start]),
            output_biases: plain(&bytes[biases_start..contents]),
        };
        if network.cannot_overflow() {
            Ok(network)
        } else {
            Err(FormatError::Range)
        }
    }

    /// Whether every sum fits its integer, whatever the position.
    fn cannot_overflow(&self) -> bool {
        let [hidden, output] = self.precision.scales();
        let within = |weights: &[i16], limit: i16| {
            weights
                .iter()
                .all(|weight| (-limit..=limit).contains(weight))
        };
        let largest_sum = |row: &[i16]| {
            row.iter()
                .map(|&weight| i64::from(weight).abs() * i64::from(hidden.one).pow(2))
                .sum::<i64>()
        };
        within(&self.hidden, hidden.limit)
            && within(&self.output, output.limit)
            && self
                .output
                .chunks(self.width)
                .all(|row| largest_sum(row) <= i32::MAX.into())
            && self
                .win_model
                .iter()
                .all(|field| (1..=10_000).contains(field))
    }
}
