//! The long commands that are not searches. Each can be stopped.

use std::error::Error;
use std::fs::File;
use std::io;
use std::time::Instant;

use crossbeam::channel::{RecvTimeoutError, bounded};

use super::command::split_at;
use crate::chess::Position;
use crate::engine::openings::random_opening;
use crate::engine::{POLL_INTERVAL, Setting, bench};
use crate::front::options::ProtocolEngine;
use crate::front::paths;
use crate::notation::text::Lines;
use crate::notation::{coordinate, epd, fen, quoted};
use crate::perft::{Method, Perft, Progress};
use crate::platform::Random;

const PERFT_STACK: usize = 8 << 20;
/// How many words may belong to the path of a book.
const PATH_WORDS: usize = 64;

pub enum Failure {
    /// The client cannot be written to.
    Output(io::Error),
    /// What to tell the client.
    Told(String),
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Self::Told(cause)
    }
}

pub struct Task<'a> {
    pub engine: &'a mut ProtocolEngine,
    pub must_stop: &'a mut dyn FnMut() -> bool,
}

impl Task<'_> {
    pub fn perft(&mut self, position: &Position, depth: u32) -> Result<(), Failure> {
        let (threads, chess960) = (
            self.engine.settings().threads,
            self.engine.options().chess960,
        );
        let (started, progress) = (Instant::now(), Progress::default());
        let count = || Perft::new(Method::Bulk, threads, 0)?.count(position, depth, &progress);
        let counts = self.on_another_thread(count, || progress.stop());
        let counts = counts.map_err(|cause| format!("perft: cannot start a thread: {cause}"))?;
        let counts = counts.map_err(|cause| format!("perft: {cause}"))?;
        let moves: String = counts
            .by_move
            .iter()
            .map(|&(mv, count)| format!("{}: {count}\n", coordinate::write(mv, chess960)))
            .collect();
        self.say(format!(
            "info string method {}, threads {threads}, hash 0 MB, time {} ms\n{moves}\nNodes searched: {}\n",
            Method::Bulk,
            started.elapsed().as_millis(),
            counts.total
        ))
    }

    fn on_another_thread<T: Send>(
        &mut self,
        work: impl FnOnce() -> T + Send,
        stop: impl Fn(),
    ) -> io::Result<T> {
        let (sender, result) = bounded(1);
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(PERFT_STACK);
            thread.spawn_scoped(scope, move || _ = sender.send(work()))?;
            loop {
                match result.recv_timeout(POLL_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) if (self.must_stop)() => stop(),
                    Err(RecvTimeoutError::Timeout) => {}
                    result => return result.map_err(io::Error::other),
                }
            }
        })
    }

    /// `bench [DEPTH]`, or Stockfish's `bench HASH THREADS [DEPTH]`, whose settings do not last.
    pub fn bench(&mut self, arguments: &str) -> Result<(), Failure> {
        let numbers: Result<Vec<u32>, _> = arguments.split_whitespace().map(str::parse).collect();
        let settings = self.engine.settings();
        let usual = (settings.hash_megabytes, settings.threads);
        let (resources, depth) = match numbers.as_deref() {
            Ok(depth @ ([] | [_])) => (usual, depth),
            Ok([hash, threads, depth @ ..]) if depth.len() < 2 => {
                ((*hash as usize, *threads as usize), depth)
            }
            _ => {
                let arguments = quoted(arguments);
                return Err(format!(
                    "bench takes a depth, or 'HASH THREADS DEPTH', not {arguments}"
                )
                .into());
            }
        };
        let depth = depth.first().copied().unwrap_or(bench::DEFAULT_DEPTH);
        let totals = self
            .set_resources(resources)
            .map(|()| bench::run_unless(self.engine, depth, |_, _| {}, self.must_stop));
        self.set_resources(usual)?;
        let totals = totals?.ok_or("bench: stopped".to_owned())?;
        self.say(format!(
            "{} nodes {} nps",
            totals.nodes,
            totals.nodes_per_second()
        ))
    }

    fn set_resources(&mut self, (hash, threads): (usize, usize)) -> Result<(), String> {
        [Setting::Threads(threads), Setting::Hash(hash)]
            .into_iter()
            .try_for_each(|setting| self.engine.set(setting).map(drop))
            .map_err(|cause| format!("bench: {cause}"))
    }

    /// `genfens N seed S book None`. Each opening is printed as it is found: OpenBench gives up on
    /// an engine that falls silent.
    pub fn generate_openings(&mut self, arguments: &str) -> Result<(), Failure> {
        let (numbers, book) = split_at(arguments, "book");
        let (count, seed) = split_at(numbers, "seed");
        let seed = seed.split_whitespace().next().unwrap_or_default();
        let (Ok(count), Ok(seed)) = (count.parse::<u64>(), seed.parse()) else {
            let arguments = quoted(arguments);
            return Err(format!("genfens takes 'N seed S book PATH', not {arguments}").into());
        };
        let book = match book_path(book) {
            None => Vec::new(),
            Some(path) => self
                .read_book(path)
                .map_err(|cause| format!("the book {path}: {cause}"))?,
        };
        let mut random = Random::new(seed);
        self.engine.new_game();
        for _ in 0..count {
            if (self.must_stop)() {
                return Err("genfens: stopped".to_owned().into());
            }
            let position = random_opening(self.engine, &book, &mut random)
                .ok_or("genfens: the book has no position that can be played on from".to_owned())?;
            self.say(format!("info string genfens {}", fen::write(&position)))?;
        }
        Ok(())
    }

    fn read_book(&mut self, path: &str) -> Result<Vec<Position>, Box<dyn Error>> {
        let mut book = Vec::new();
        for line in Lines::new(File::open(paths::meant_by(path))?) {
            let line = line?;
            let text = line.text?;
            if (self.must_stop)() {
                return Err("reading it was stopped".into());
            } else if !epd::is_comment(&text) {
                let record =
                    epd::parse(&text).map_err(|cause| format!("line {}: {cause}", line.number));
                book.push(record?.position);
            }
        }
        if book.is_empty() {
            return Err("it has no positions".into());
        }
        Ok(book)
    }

    fn say(&self, text: String) -> Result<(), Failure> {
        self.engine.options().log.say(text).map_err(Failure::Output)
    }
}

/// OpenBench may add words after the path, which may itself have spaces. So the path is the most
/// words that name a file.
fn book_path(text: &str) -> Option<&str> {
    let ends = text.match_indices(char::is_whitespace).map(|(end, _)| end);
    let starts = ends.take(PATH_WORDS).chain([text.len()]);
    let paths: Vec<_> = starts.map(|end| text[..end].trim_matches('"')).collect();
    let is_file = |path: &&&str| {
        paths::meant_by(path)
            .metadata()
            .is_ok_and(|it| !it.is_dir())
    };
    match paths.iter().rfind(is_file) {
        Some(&path) if path != "None" => Some(path),
        _ => (!matches!(paths[0], "" | "None")).then_some(text),
    }
}
