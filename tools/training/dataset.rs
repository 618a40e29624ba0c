//! The runs to train on, in an order that depends only on the number of the batch. What does not
//! fit in memory is read a part at a time.

use crate::Fallible;
use crate::runs::Run;

/// Shows its argument every run of some files, and whether it is held out.
pub type Source<'a> = &'a dyn Fn(&mut dyn FnMut(&Run, bool)) -> Fallible;

pub struct Dataset<'a> {
    source: Source<'a>,
    pub held_out: Vec<Run>,
    /// How many labelled positions there are to train on, and in how many runs.
    pub positions: u64,
    runs: usize,
    /// The runs are dealt out to the parts in turn, so that each is a fair sample.
    parts: usize,
    part: Vec<Run>,
    loaded: Option<usize>,
}

impl<'a> Dataset<'a> {
    /// Holds at most `room` runs at once, beside those held out.
    pub fn open(source: Source<'a>, room: usize) -> Fallible<Self> {
        let (mut held_out, mut positions, mut runs) = (Vec::new(), 0, 0usize);
        // They are kept in case they all fit. If the system refuses so much, `load` asks for less.
        let mut part = Vec::new();
        let _ = part.try_reserve_exact(room);
        source(&mut |run, is_held_out| {
            if is_held_out {
                held_out.push(*run);
            } else {
                (positions, runs) = (positions + run.labels(), runs + 1);
                part.extend((runs <= part.capacity()).then_some(run));
            }
        })?;
        part.shrink_to_fit();
        if positions == 0 || held_out.is_empty() {
            return Err("too few positions to train on and to hold some out".into());
        }
        Ok(Self {
            source,
            held_out,
            positions,
            runs,
            parts: runs.div_ceil(room),
            loaded: (part.len() == runs).then_some(0),
            part,
        })
    }

    /// The `number`th batch of about this many `positions`.
    pub fn batch(&mut self, number: usize, positions: u32) -> Fallible<Vec<Run>> {
        let size =
            (f64::from(positions) * self.runs as f64 / self.positions as f64).ceil() as usize;
        let batches = self.runs.div_ceil(self.parts * size);
        let (visit, within) = (number / batches, number % batches);
        self.load(visit % self.parts)?;
        // A stride near the golden section, with no factor in common with the number of runs,
        // visits each once before any again, and keeps a game's runs far apart.
        let count = self.part.len() as u128;
        let is_coprime = |&stride: &u128| {
            let (mut larger, mut smaller) = (count, stride);
            while smaller > 0 {
                (larger, smaller) = (smaller, larger % smaller);
            }
            larger == 1
        };
        let golden = (count as f64 * (5f64.sqrt() - 1.0) / 2.0) as u128;
        let stride = (golden..count).find(is_coprime).unwrap_or(1);
        let first = (visit / self.parts * batches + within) * size;
        let run = |index: usize| self.part[(index as u128 * stride % count) as usize];
        Ok((first..first + size).map(run).collect())
    }

    fn load(&mut self, part: usize) -> Fallible {
        if self.loaded.replace(part) != Some(part) {
            self.part.clear();
            self.part
                .try_reserve_exact(self.runs.div_ceil(self.parts))?;
            let mut turns = (0..self.parts).cycle().take(self.runs);
            (self.source)(&mut |run, is_held_out| {
                if !is_held_out && turns.next() == Some(part) {
                    self.part.push(*run);
                }
            })?;
            if turns.next().is_some() {
                return Err("the files have shrunk since training began".into());
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cavalcade::chess::Position;

    #[test]
    fn an_epoch_has_every_position_once_however_little_room_there_is() {
        let readings = std::cell::Cell::new(0);
        let source = |visit: &mut dyn FnMut(&Run, bool)| {
            readings.update(|count| count + 1);
            (0..610)
                .for_each(|score| visit(&Run::new(&Position::start(), Some(score)), score >= 600));
            Ok(())
        };
        for (room, expected_readings) in [(1000, 1), (600, 1), (100, 1 + 6)] {
            let (mut data, mut scores) = (Dataset::open(&source, room).unwrap(), Vec::new());
            for number in 60..120 {
                scores.extend(
                    data.batch(number, 10)
                        .unwrap()
                        .iter()
                        .filter_map(Run::score),
                );
                assert!(data.part.len() <= room);
            }
            assert!(!scores.is_sorted() && data.held_out.len() == 10);
            assert_eq!(readings.take(), expected_readings);
            scores.sort();
            assert_eq!(scores, Vec::from_iter(0..600));
        }
    }
}
