//! The positions of some files of games. What does not fit in memory is read a part at a time.

use std::collections::HashSet;
use std::path::PathBuf;

use cavalcade::platform::Random;

use crate::games::{self, FileError, GameRecord, Problem};
use crate::passes::RUN;
use crate::samples::{self, Foresight, Sample};
use crate::win_model::Results;

/// One game in this many is held out. Whole games, because neighbouring positions are so alike.
const HELD_OUT: u64 = 50;

pub struct Dataset<'a> {
    files: &'a [PathBuf],
    foresight: Foresight,
    /// How many positions there are to train on.
    pub positions: usize,
    /// How many parts they are read in. The games are dealt out in turn, so each is a fair sample.
    parts: usize,
    part: Vec<Sample>,
    pub validation: Vec<Sample>,
    /// How the last file's games ended.
    pub results: Results,
}

impl<'a> Dataset<'a> {
    /// Holds about `room` training positions at once. A truncated file gives a warning and its
    /// whole games. Any other problem is an error.
    pub fn open(
        files: &'a [PathBuf],
        foresight: Foresight,
        room: usize,
    ) -> Result<Self, FileError> {
        let mut data = Self {
            files,
            foresight,
            positions: 0,
            parts: 1,
            part: Vec::new(),
            validation: Vec::new(),
            results: Results::default(),
        };
        let warnings = read_games(files, |file, game| {
            samples::of_game(game, foresight, |sample| {
                if is_held_out(game) {
                    return data.validation.push(sample);
                }
                data.positions += 1;
                if data.positions <= room {
                    data.part.push(sample);
                }
                if file + 1 == files.len() {
                    data.results.add(&sample);
                }
            });
        })?;
        warnings
            .iter()
            .for_each(|cut| eprintln!("warning: {cut}; using the games before that"));
        data.parts = data.positions.div_ceil(room).max(1);
        Ok(data)
    }

    /// Shows `visit` every training position once, a part at a time, with the runs in a new order.
    pub fn epoch(
        &mut self,
        random: &mut Random,
        mut visit: impl FnMut(&[Sample]),
    ) -> Result<(), FileError> {
        for part in 0..self.parts {
            if self.parts > 1 {
                self.load(part)?;
            }
            let runs = self.part.as_chunks_mut::<RUN>().0;
            for last in (1..runs.len()).rev() {
                runs.swap(last, random.below(last + 1));
            }
            visit(&self.part);
        }
        Ok(())
    }

    fn load(&mut self, part: usize) -> Result<(), FileError> {
        self.part.clear();
        let mut turns = (0..self.parts).cycle();
        let read = read_games(self.files, |_, game| {
            if !is_held_out(game) && turns.next() == Some(part) {
                samples::of_game(game, self.foresight, |sample| self.part.push(sample));
            }
        });
        read.map(drop)
    }
}

fn is_held_out(game: &GameRecord) -> bool {
    Random::scramble(game.start.key()).is_multiple_of(HELD_OUT)
}

/// Shows `visit` each game once, with the index of its file. Returns where files were cut short.
fn read_games(
    files: &[PathBuf],
    mut visit: impl FnMut(usize, &GameRecord),
) -> Result<Vec<FileError>, FileError> {
    let (mut seen, mut cuts) = (HashSet::new(), Vec::new());
    for (index, path) in files.iter().enumerate() {
        let read = games::read(path, |game| {
            if seen.insert((game.id, game.start.key(), game.moves.len() as u32)) {
                visit(index, &game);
            }
        });
        match read {
            Err(cut) if matches!(cut.problem, Problem::Truncated(_)) => cuts.push(cut),
            other => other?,
        }
    }
    Ok(cuts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::Writer;
    use cavalcade::chess::Position;

    #[test]
    fn an_epoch_has_the_same_positions_however_little_room_there_is() {
        let folder = tempfile::tempdir().unwrap();
        let (files, mut random) = ([folder.path().join("games")], Random::new(1));
        let mut writer = Writer::resume(&files[0], drop).unwrap();
        for number in 0..600 {
            let start = Position::random_start(&mut random);
            let moves = vec![(start.legal_moves()[0], number as i16)];
            writer
                .append(&GameRecord {
                    id: (1, number),
                    start,
                    moves,
                    winner: None,
                })
                .unwrap();
        }
        drop(writer);
        let foresight = Foresight {
            drift: 0.5,
            swing: 0.5,
        };
        let [whole, streamed] = [1000, 100].map(|room| {
            let (mut data, mut scores) =
                (Dataset::open(&files, foresight, room).unwrap(), Vec::new());
            let visit = |part: &[Sample]| {
                assert!(part.len() <= room + 5);
                scores.extend(part.iter().map(|sample| sample.score));
            };
            data.epoch(&mut random, visit).unwrap();
            assert!(
                !scores.is_sorted()
                    && scores.len() == data.positions
                    && !data.validation.is_empty()
            );
            scores.sort();
            scores
        });
        assert!(whole.len() > 500 && whole == streamed);
    }
}
