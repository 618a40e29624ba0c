//! The file of self-play games. `docs/network.md` describes the format.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use cavalcade::chess::{Color, Move, Position, ShortMove};
use cavalcade::eval::network::checksum;
use cavalcade::notation::fen;
use cavalcade::platform::{Baseline, read_up_to};

const MAGIC: &[u8; 8] = b"CAVGAMES";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 12;
/// No game is this long, so a record that claims to be is damaged.
const LONGEST_RECORD: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameRecord {
    /// The seed of the run, and the game's number within it.
    pub id: (u64, u32),
    pub start: Position,
    /// Each move with the search's score for the side that made it.
    pub moves: Vec<(Move, i16)>,
    pub winner: Option<Color>,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("not a Cavalcade games file")]
    Foreign,
    #[error("games format version {0} is newer than this program's {VERSION}")]
    Version(u32),
    #[error("truncated after byte {0}")]
    Truncated(u64),
    #[error("the game at byte {0} is damaged")]
    Damaged(u64),
}

/// The result of a game for `side`: 0 for a loss, 1 for a draw and 2 for a win.
pub fn half_points(winner: Option<Color>, side: Color) -> u8 {
    winner.map_or(1, |winner| 2 * u8::from(winner == side))
}

impl GameRecord {
    /// Add this to a file in one write, so that a killed run loses at most its last game.
    pub fn encode(&self) -> Vec<u8> {
        let fen = fen::write(&self.start);
        let result = half_points(self.winner, Color::White);
        let mut body = [
            &self.id.0.to_le_bytes()[..],
            &self.id.1.to_le_bytes(),
            &[result, fen.len() as u8],
            fen.as_bytes(),
        ]
        .concat();
        for (mv, score) in &self.moves {
            body.extend(mv.short().0.to_le_bytes());
            body.extend(score.to_le_bytes());
        }
        [
            &(body.len() as u32).to_le_bytes()[..],
            &(checksum(&body) as u32).to_le_bytes(),
            &body,
        ]
        .concat()
    }

    fn decode(body: &[u8]) -> Option<Self> {
        let (&seed, body) = body.split_first_chunk()?;
        let (&number, body) = body.split_first_chunk()?;
        let (&[result, fen_length], body) = body.split_first_chunk()?;
        let (fen, body) = body.split_at_checked(fen_length.into())?;
        let start = fen::parse(str::from_utf8(fen).ok()?).ok()?;
        let (plies, []) = body.as_chunks::<4>() else {
            return None;
        };
        let (mut position, mut moves) = (start, Vec::with_capacity(plies.len()));
        for &[a, b, c, d] in plies {
            let mv = position.legal_move(Baseline, ShortMove(u16::from_le_bytes([a, b])))?;
            position = position.after(mv);
            moves.push((mv, i16::from_le_bytes([c, d])));
        }
        let winner = *[Some(Color::Black), None, Some(Color::White)].get(usize::from(result))?;
        Some(Self {
            id: (u64::from_le_bytes(seed), u32::from_le_bytes(number)),
            start,
            moves,
            winner,
        })
    }
}

/// Hands `visit` each whole game in the file, up to the first problem. Files joined end to end
/// read as one.
pub fn read(input: impl Read, mut visit: impl FnMut(GameRecord)) -> Result<(), Problem> {
    let mut input = BufReader::new(input);
    let mut take = |count| read_up_to(&mut input, count);
    let mut offset = 0;
    loop {
        let lead = take(MAGIC.len())?;
        if lead == MAGIC {
            let version = take(4)?
                .try_into()
                .map_err(|_| Problem::Truncated(offset))?;
            match u32::from_le_bytes(version) {
                VERSION => offset += HEADER_BYTES as u64,
                other => return Err(Problem::Version(other)),
            }
            continue;
        } else if offset == 0 {
            return Err(if MAGIC.starts_with(&lead) {
                Problem::Truncated(0)
            } else {
                Problem::Foreign
            });
        } else if lead.is_empty() {
            return Ok(());
        }
        let (&[length, sum], _) = lead.as_chunks::<4>() else {
            return Err(Problem::Truncated(offset));
        };
        let length = u32::from_le_bytes(length) as usize;
        if length > LONGEST_RECORD {
            return Err(Problem::Damaged(offset));
        }
        let body = take(length)?;
        if body.len() < length {
            return Err(Problem::Truncated(offset));
        }
        let is_intact = checksum(&body) as u32 == u32::from_le_bytes(sum);
        let game = is_intact.then(|| GameRecord::decode(&body)).flatten();
        visit(game.ok_or(Problem::Damaged(offset))?);
        offset += (lead.len() + length) as u64;
    }
}

/// Opens or creates `path` to add games to, showing `visit` those already there. A half-written
/// last game is cut off; any other damage is an error, and the file is left as it is.
pub fn resume(path: &Path, visit: impl FnMut(GameRecord)) -> Result<File, Problem> {
    let mut file = open_to_extend(path)?;
    file.try_lock()
        .map_err(|_| std::io::Error::other("another run is writing to it"))?;
    match read(&file, visit) {
        Err(Problem::Truncated(whole)) => file.set_len(whole)?,
        other => other?,
    }
    if file.seek(SeekFrom::End(0))? == 0 {
        file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
    }
    Ok(file)
}

/// Opens or creates a file, to read it and then write after what is worth keeping.
pub fn open_to_extend(path: &Path) -> std::io::Result<File> {
    File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
}

/// Up to so many random plies from a Chess960 start. The scores count up from below zero.
#[cfg(test)]
pub fn random_game(number: u32, plies: i16) -> GameRecord {
    let mut random = cavalcade::platform::Random::new(number.into());
    let start = Position::random_start(&mut random);
    let mut position = start;
    let moves = (-4..plies - 4).map_while(|score| {
        let mv = *random.choose(&position.legal_moves())?;
        position = position.after(mv);
        Some((mv, score))
    });
    GameRecord {
        id: (7, number),
        start,
        moves: moves.collect(),
        winner: Some(Color::Black),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample_game(number: u32) -> GameRecord {
        random_game(number, 9)
    }

    fn file_of(numbers: &[u32]) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        bytes.extend(numbers.iter().flat_map(|&it| sample_game(it).encode()));
        bytes
    }

    fn read_all(bytes: &[u8]) -> (Vec<GameRecord>, Result<(), Problem>) {
        let mut games = Vec::new();
        let outcome = read(bytes, |game| games.push(game));
        (games, outcome)
    }

    #[test]
    fn files_joined_end_to_end_read_as_one() {
        let (games, outcome) = read_all(&[file_of(&[1, 2]), file_of(&[3])].concat());
        assert!(outcome.is_ok());
        assert_eq!(games, [1, 2, 3].map(sample_game));
    }

    #[test]
    fn no_cut_or_changed_byte_is_misread() {
        let (bytes, first_ends) = (file_of(&[1, 2]), file_of(&[1]).len());
        for index in first_ends + 1..bytes.len() {
            let (games, outcome) = read_all(&bytes[..index]);
            assert!(
                games == [sample_game(1)]
                    && matches!(outcome, Err(Problem::Truncated(whole)) if whole == first_ends as u64)
            );
        }
        for index in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[index] ^= 4;
            let (games, outcome) = read_all(&changed);
            assert!(
                outcome.is_err() && [sample_game(1)].starts_with(&games),
                "byte {index}"
            );
        }
        assert!(matches!(
            read_all(b"[Event \"?\"]").1,
            Err(Problem::Foreign)
        ));
    }

    /// Written by the first release. It must read in every later one.
    #[test]
    fn version_1_still_reads() {
        let fen = b"6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";
        let bytes = [
            &b"CAVGAMES\x01\0\0\0\x33\0\0\0"[..],
            &0x1ad281b3_u32.to_le_bytes(),
            &[5, 0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0, 2, 33],
            fen,
            &[0x00, 0x0e, 0xff, 0x7c],
        ];
        let (games, outcome) = read_all(&bytes.concat());
        assert!(outcome.is_ok(), "{outcome:?}");
        let (mv, score) = games[0].moves[0];
        assert_eq!(
            (games[0].id, games[0].winner, score),
            ((5, 9), Some(Color::White), 31_999)
        );
        assert!(games[0].start.after(mv).is_checkmate());
    }
}
