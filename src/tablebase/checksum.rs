//! Verifying the checksum that ends a table's file: a hash of the hashes of each 16 MB before it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, unbounded};

use super::bytes::{CHECKSUM_BYTES, Fault};
use super::city;

const CHUNK: u64 = 16 << 20;
/// The background thread rests this many times as long as it works, to leave the disk and the
/// processor to the search.
const REST_PER_WORK: u32 = 7;

/// A file that is verified a chunk at a time.
pub struct Verification {
    path: PathBuf,
    /// Without the checksum.
    length: u64,
    done: u64,
    hashes: Vec<city::Bytes>,
}

impl Verification {
    /// `length` is that of a file whose header has been accepted.
    pub fn new(path: PathBuf, length: u64) -> Self {
        Self {
            path,
            length: length - CHECKSUM_BYTES as u64,
            done: 0,
            hashes: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Result<(), Fault> {
        while !self.step()? {}
        Ok(())
    }

    /// Returns whether the whole file has now been found sound. The file is opened for each step,
    /// since more may be waiting than a process can hold open.
    fn step(&mut self) -> Result<bool, Fault> {
        let mut file = File::open(&self.path)?;
        let mut chunk = vec![0; CHUNK.min(self.length - self.done) as usize];
        file.seek(SeekFrom::Start(self.done))?;
        file.read_exact(&mut chunk)?;
        self.hashes.extend(city::hash_256(chunk.as_chunks().0));
        self.done += chunk.len() as u64;
        if self.done < self.length {
            return Ok(false);
        }
        let mut stored = [0; CHECKSUM_BYTES];
        file.read_exact(&mut stored)?;
        let is_sound = city::hash_128(&self.hashes).to_le_bytes() == stored;
        is_sound.then_some(true).ok_or(Fault::Checksum)
    }
}

type Job = (Verification, Box<dyn FnOnce(Result<(), Fault>) + Send>);

/// A thread that verifies files, the shortest first. It starts with the first file, and ends when
/// this is dropped.
#[derive(Default)]
pub struct Verifier(OnceLock<Sender<Job>>);

impl Verifier {
    pub fn add(&self, file: Verification, then: impl FnOnce(Result<(), Fault>) + Send + 'static) {
        let start = || {
            let (sender, inbox) = unbounded();
            // If the system refuses the thread, files stay unverified and so are cross-checked.
            let _ = std::thread::Builder::new().spawn(move || work(&inbox));
            sender
        };
        let _ = self.0.get_or_init(start).send((file, Box::new(then)));
    }
}

fn work(inbox: &Receiver<Job>) {
    let (mut jobs, mut resume) = (Vec::<Job>::new(), Instant::now());
    loop {
        let received = if jobs.is_empty() {
            inbox.recv().map_err(RecvTimeoutError::from)
        } else {
            inbox.recv_deadline(resume)
        };
        match received {
            Ok(job) => jobs.push(job),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                let rest = advance_shortest(&mut jobs) * REST_PER_WORK;
                resume = Instant::now() + rest;
            }
        }
    }
}

/// Returns how long that took.
fn advance_shortest(jobs: &mut Vec<Job>) -> Duration {
    let started = Instant::now();
    jobs.sort_by_key(|(file, _)| file.length - file.done);
    match jobs[0].0.step() {
        Ok(false) => {}
        verdict => jobs.swap_remove(0).1(verdict.map(drop)),
    }
    started.elapsed()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The generator's own `tbcheck` accepts this checksum.
    #[test]
    fn a_file_of_two_chunks_is_verified_in_the_background() {
        let mut bytes = Vec::from_iter(0..251).repeat(70_000);
        bytes.truncate(CHUNK as usize + 640);
        bytes.extend(0xbef5313119f521b3d6cfd0c026b61fc9_u128.to_be_bytes());
        let (folder, verifier) = (tempfile::tempdir().unwrap(), Verifier::default());
        let (sender, verdicts) = unbounded();
        for name in ["sound", "damaged"] {
            let (path, sender) = (folder.path().join(name), sender.clone());
            std::fs::write(&path, &bytes).unwrap();
            let file = Verification::new(path, bytes.len() as u64);
            verifier.add(file, move |it| sender.send((name, it.is_ok())).unwrap());
            bytes[CHUNK as usize] ^= 1;
        }
        drop(sender);
        let mut verdicts = Vec::from_iter(verdicts);
        verdicts.sort();
        assert_eq!(verdicts, [("damaged", false), ("sound", true)]);
    }
}
