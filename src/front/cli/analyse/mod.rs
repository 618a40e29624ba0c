//! `analyse`: its flags, and the run over a file of positions or of games.

mod games;
mod graph;
mod input;
mod jobs;
mod json;
mod players;
mod positions;

use std::ffi::OsString;
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use indicatif::ProgressBar;

use super::Outcome;
use super::shared::{NetworkFlag, emit, engine_with, progress_bar};
use crate::engine::{Engine, Setting, review};
use crate::front::Fallible;
use crate::front::log::warn;
use crate::perft::Shard;
use crate::platform::core_count;
use crate::search::Limits;
use crate::tablebase::Tablebases;
use games::Games;
use input::{Format, Input};
use jobs::{Readings, Searches, Subject};
use positions::Positions;

/// Review the games of a PGN file, or search a position or those of a FEN or EPD file, and score its tests
#[derive(Args, Clone)]
#[command(
    alias = "analyze",
    after_help = "\
Examples:
  cavalcade analyse games.pgn
  cavalcade analyse games.pgn --game 3-7 --syzygy tables
  cavalcade analyse games.pgn --movetime 500 --pgn > reviewed.pgn
  cavalcade analyse positions.epd --depth 18 --multipv 3
  cavalcade analyse \"6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\" --threads 4 --movetime 5000
  cat positions.fen | cavalcade analyse - --nodes 100000 --jobs 4 --json"
)]
pub struct Analyse {
    /// Files, or FENs in quotes. "-" is standard input
    #[arg(required = true, value_name = "FILE|FEN")]
    files: Vec<PathBuf>,
    /// Review only the game with this number, from 1, or a range such as 3-7 or 3-
    #[arg(long, value_name = "N[-M]", value_parser = game_range)]
    game: Option<RangeInclusive<usize>>,
    /// Take only every Nth game or position, starting with the Ith
    #[arg(long, value_name = "I/N", conflicts_with = "game")]
    shard: Option<Shard>,
    /// [default: 14]
    #[arg(long, value_name = "D", group = "limit", value_parser = value_parser!(u32).range(1..))]
    depth: Option<u32>,
    #[arg(long, value_name = "N", group = "limit", value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    #[arg(long, value_name = "MS", group = "limit", value_parser = value_parser!(u64).range(1..))]
    movetime: Option<u64>,
    /// How many of the best moves get a score and a line [default: 1]
    #[arg(long, value_name = "N")]
    multipv: Option<usize>,
    /// How many positions to search at once [default: the cores, divided by the threads]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// How many threads each search has
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// Each job's table [default: 16, or 1 for very short searches]
    #[arg(long, value_name = "MB")]
    hash: Option<usize>,
    #[command(flatten)]
    network: NetworkFlag,
    /// Folders of Syzygy tables, joined as in PATH
    #[arg(long, value_name = "FOLDERS")]
    syzygy: Option<OsString>,
    /// Print one JSON object for each position or move
    #[arg(long)]
    json: bool,
    /// Print the games with scores, glyphs and better lines
    #[arg(long, conflicts_with = "json")]
    pgn: bool,
}

fn game_range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.is_empty() {
        Ok(usize::MAX)
    } else {
        last.parse()
    };
    match (first.parse(), last) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected a number from 1, or a range such as 3-7 or 3-"),
    }
}

/// What is done with one kind of file.
trait Printer: Default + 'static {
    type Subject: Subject;

    /// Each subject of a file, or a message that says where the file is wrong, and how. `file` is its
    /// name if there are several.
    fn read(input: Input, file: Option<String>, flags: &Analyse) -> Readings<Self::Subject>;

    fn print(
        &mut self,
        subject: &Self::Subject,
        findings: &[<Self::Subject as Subject>::Finding],
        flags: &Analyse,
    ) -> io::Result<()>;

    fn summary(&self) -> String;
}

impl Analyse {
    pub fn run(self) -> Outcome {
        // A misspelt name must not wait for its turn to be noticed.
        let is_doubtful = |path: &&PathBuf| *path != "-" && (!path.exists() || path.is_dir());
        for path in self.files.iter().filter(is_doubtful) {
            input::open(path)?;
        }
        let (opened, name) = (input::open(&self.files[0])?, self.files[0].display());
        match opened.0 {
            Format::Epd if self.pgn => {
                Err(format!("--pgn writes games, and {name} is not a PGN file").into())
            }
            Format::Epd if self.game.is_some() => {
                Err(format!("--game picks a game, and {name} is not a PGN file").into())
            }
            Format::Epd => self.report::<Positions>(opened),
            Format::Pgn => self.report::<Games>(opened),
        }
    }

    fn report<R: Printer>(&self, opened: (Format, Input)) -> Outcome {
        if let Some(folders) = &self.syzygy {
            match Tablebases::open(folders) {
                (Some(_), messages) => messages.iter().for_each(warn),
                (None, messages) => return Err(format!("--syzygy: {}", messages.join("; ")).into()),
            }
        }
        let room = (core_count() / usize::from(self.threads)).max(1);
        let jobs = self.jobs.map_or(room, usize::from);
        let engines = (0..jobs).map(|_| self.engine()).collect::<Fallible<_>>()?;
        let subjects = self.clone().subjects::<R>(opened);
        let searches = Searches::start(engines, &self.limits(), subjects)?;
        let (bar, mut report) = (self.progress_bar::<R>()?, R::default());
        let (mut good, mut bad) = (0usize, 0usize);
        for subject in &searches.subjects {
            match subject? {
                Ok(subject) => {
                    let findings: Vec<_> = searches
                        .findings(&subject)
                        .inspect(|_| bar.inc(1))
                        .collect();
                    bar.suspend(|| report.print(&subject, &findings, self))?;
                    good += 1;
                }
                Err(cause) => {
                    bar.suspend(|| warn(cause));
                    bad += 1;
                }
            }
        }
        bar.finish_and_clear();
        // A later shard may well have nothing left for it.
        if good + bad == 0 && self.shard.is_none_or(|it| it.number == 1) {
            let first = self.game.as_ref().map(|it| format!("game {}", it.start()));
            let wanted = first.unwrap_or("positions or games".into());
            return Err(format!("{} holds no {wanted}", self.files[0].display()).into());
        }
        let mut summary = report.summary();
        summary.extend((bad > 0).then(|| format!(", {bad} unreadable")));
        if self.json || self.pgn {
            writeln!(io::stderr(), "{summary}")?;
        } else {
            emit!("{summary}")?;
        }
        Ok(bad == 0)
    }

    /// The engine of each job.
    fn engine(&self) -> Fallible<Engine> {
        // The table is cleared for each task, which would take longer than a very short search.
        let is_short = self.depth.is_some_and(|depth| depth <= 8)
            || self.nodes.is_some_and(|nodes| nodes <= 20_000);
        engine_with(&[
            Setting::Threads(self.threads.into()),
            Setting::Hash(self.hash.unwrap_or(if is_short { 1 } else { 16 })),
            Setting::MoveOverhead(Duration::ZERO),
            Setting::MultiPv(self.multipv.unwrap_or(1)),
            Setting::SyzygyPath(self.syzygy.clone().unwrap_or_default()),
            self.network.setting(),
        ])
    }

    fn limits(&self) -> Limits {
        review::limits(&Limits {
            depth: self.depth,
            nodes: self.nodes,
            move_time: self.movetime.map(Duration::from_millis),
            ..Limits::default()
        })
    }

    /// It only counts, until a second reading of the file has found how many searches there will be.
    /// That has its own thread, so that a huge file does not hold up the first result.
    fn progress_bar<R: Printer>(&self) -> io::Result<ProgressBar> {
        let bar = progress_bar(None);
        if !bar.is_hidden() && self.files.iter().all(|path| path.is_file()) {
            let subjects = self.clone().subjects::<R>(input::open(&self.files[0])?);
            let shown = bar.downgrade();
            std::thread::Builder::new().spawn(move || {
                let wanted = subjects.take_while(|_| shown.upgrade().is_some());
                let searches = wanted
                    .map_while(Result::ok)
                    .flatten()
                    .map(|subject| subject.size());
                let length = searches.sum::<usize>() as u64;
                if let Some(bar) = shown.upgrade() {
                    bar.set_style(progress_bar(Some(length)).style());
                    bar.set_length(length);
                }
            })?;
        }
        Ok(bar)
    }
}
