//! The long commands that are not searches. Each can be stopped.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Parser;

use super::command::split_at;
use super::prepared;
use crate::chess::{Game, Position};
use crate::engine::openings::random_opening;
use crate::engine::{Engine, Setting, Settings};
use crate::front::Fallible;
use crate::front::benchmark::{Plan, Speedtest, count_leaves, read_games};
use crate::front::line::Line;
use crate::front::options::Options;
use crate::notation::{coordinate, fen, quoted, text};
use crate::perft::Method;
use crate::platform::{Random, open_ordinary};

/// How many words may belong to the path of a book.
const PATH_WORDS: usize = 64;

pub struct Task<'a> {
    pub engine: &'a mut Option<Engine>,
    pub options: &'a Options,
    pub must_stop: &'a mut dyn FnMut() -> bool,
}

impl Task<'_> {
    pub fn perft(&mut self, position: &Position, depth: u32) -> Fallible<()> {
        let settings = self.engine.as_ref().map(Engine::settings);
        let threads = settings.unwrap_or(&Settings::default()).threads;
        let chess960 = self.options.chess960;
        let started = Instant::now();
        let counts = count_leaves(position, depth, threads, self.must_stop)?;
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

    /// A hash and threads that `words` give do not last.
    pub fn bench(&mut self, words: &[OsString], current: Option<&Game>) -> Fallible<()> {
        // `-` is a file like any other here, since standard input belongs to the conversation.
        let plan = Plan::parse(words, current, |path| File::open(path), self.must_stop)?;
        let engine = prepared(self.engine)?;
        let usual = (engine.settings().hash_megabytes, engine.settings().threads);
        let set = |engine: &mut Engine, (hash, threads)| {
            engine.set(Setting::Threads(threads))?;
            engine.set(Setting::Hash(hash))
        };
        let speed = set(engine, plan.resources.unwrap_or(usual))
            .map(|_| (plan.limit).run(engine, &plan.games, |_, _| {}, self.must_stop));
        set(engine, usual)?;
        self.say(speed??.to_string())
    }

    /// Takes what the subcommand does.
    pub fn speedtest(&mut self, words: Vec<OsString>) -> Fallible<()> {
        let test = Speedtest::try_parse_from(["speedtest".into()].into_iter().chain(words));
        let first_line = |cause: clap::Error| String::from_iter(cause.to_string().lines().take(1));
        // Standard input belongs to the conversation.
        let open = |path: &Path| open_ordinary(path).map(text::decoded);
        test.map_err(first_line)?
            .run(open, &self.options.log, self.must_stop)
    }

    /// `genfens N seed S book None`. Each opening is printed as it is found: OpenBench gives up on
    /// an engine that falls silent.
    pub fn generate_openings(&mut self, arguments: &str, line: &Line) -> Fallible<()> {
        let (numbers, book) = split_at(arguments, "book");
        let (count, seed) = split_at(numbers, "seed");
        let seed = seed.split_whitespace().next().unwrap_or_default();
        let (Ok(count), Ok(seed)) = (count.parse::<u64>(), seed.parse()) else {
            return Err(format!("expected 'N seed S book PATH', not {}", quoted(arguments)).into());
        };
        let book = match book_path(book, line) {
            None => Vec::new(),
            Some(path) => read_games(File::open(&path), self.must_stop)
                .map_err(|cause| format!("the book {}: {cause}", path.display()))?,
        };
        let book: Vec<_> = book.into_iter().map(|game| *game.position()).collect();
        let mut random = Random::new(seed);
        prepared(self.engine)?.new_game();
        for _ in 0..count {
            if (self.must_stop)() {
                return Err("stopped".into());
            }
            let position = random_opening(prepared(self.engine)?, &book, &mut random)
                .ok_or("the book has no position that can be played on from")?;
            self.say(format!("info string genfens {}", fen::write(&position)))?;
        }
        Ok(())
    }

    fn say(&self, text: String) -> Fallible<()> {
        Ok(self.options.log.say(text)?)
    }
}

/// OpenBench may add words after the path, which may itself have spaces. So the path is the most
/// words that name a file.
fn book_path(text: &str, line: &Line) -> Option<PathBuf> {
    let ends = text.match_indices(char::is_whitespace).map(|(end, _)| end);
    let starts = ends.take(PATH_WORDS).chain([text.len()]);
    let names: Vec<_> = starts.map(|end| text[..end].trim_matches('"')).collect();
    let path = |name: &str| PathBuf::from(line.as_sent(name));
    let is_file = |name: &&&str| path(name).metadata().is_ok_and(|it| !it.is_dir());
    match names.iter().rfind(is_file) {
        Some(&name) if name != "None" => Some(path(name)),
        _ => (!matches!(names[0], "" | "None")).then(|| path(text)),
    }
}
