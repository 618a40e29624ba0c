//! `speedtest`.

use std::error::Error;
use std::io;

use clap::{Parser, value_parser};
use serde::Serialize;

use super::work::{Limit, Report, Speed};
use crate::chess::Game;
use crate::engine::{Engine, Setting, bench};
use crate::platform::core_count;

const SEARCH_DEPTH: u32 = 17;
const PERFT_DEPTH: u32 = 7;
const RUNS: u32 = 3;
/// What Stockfish's form takes for the numbers that are left out.
const MEGABYTES_PER_THREAD: usize = 128;
const SECONDS: u32 = 150;

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// Measure nodes a second and time to depth on 1, 2, 4... threads, to choose Threads by
#[derive(Parser)]
#[command(after_help = "\
Examples:
  cavalcade speedtest
  cavalcade speedtest --depth 20 --hash 1024 --json
  cavalcade speedtest --perft
  cavalcade speedtest 4 512 30    (4 threads and 512 MB, for 30 seconds)")]
pub struct Speedtest {
    /// As Stockfish takes them, THREADS [HASH [SECONDS]], for one timed run
    #[arg(value_name = "NUMBER", num_args = 1..=3, value_parser = value_parser!(u32).range(1..), conflicts_with_all = ["depth", "threads", "hash", "perft"])]
    numbers: Vec<u32>,
    /// [default: 17, or 7 for perft]
    #[arg(long, value_name = "D", value_parser = value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// The most threads to try [default: the machine's cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,
    #[arg(long, value_name = "MB", default_value_t = 64)]
    hash: usize,
    /// Measure perft from the start, with no hash, instead of the search
    #[arg(long, conflicts_with = "hash")]
    perft: bool,
    /// How often to measure each number of threads [default: 3, or 1 for a timed run]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Print one JSON object instead of a table
    #[arg(long)]
    json: bool,
}

/// The runs on one number of threads.
#[derive(Serialize)]
struct Row {
    /// The run with the median speed.
    #[serde(flatten)]
    speed: Speed,
    nps_speedup: f64,
    depth_speedup: f64,
    /// Every run's speed, slowest first.
    nps_samples: Vec<u64>,
    /// The range of those, as a share of their median.
    nps_spread: f64,
}

#[derive(Serialize)]
struct Rows {
    runs: Vec<Row>,
}

impl Row {
    /// `first` is the row that the speed-ups are measured from, unless that is this one.
    fn new(mut speeds: Vec<Speed>, first: Option<&Self>) -> Self {
        speeds.sort_by_key(|speed| speed.nps);
        let speed = speeds[speeds.len() / 2];
        let base = first.map_or(speed, |first| first.speed);
        Self {
            speed,
            nps_speedup: speed.nps as f64 / base.nps as f64,
            depth_speedup: base.seconds / speed.seconds,
            nps_samples: speeds.iter().map(|speed| speed.nps).collect(),
            nps_spread: (speeds[speeds.len() - 1].nps - speeds[0].nps) as f64 / speed.nps as f64,
        }
    }

    fn text(&self, is_timed: bool) -> String {
        let (speed, runs) = (self.speed, self.nps_samples.len());
        let spread = (runs > 1).then(|| format!("  (spread {:.1}%)", 100.0 * self.nps_spread));
        let figures = if is_timed {
            format!(
                "Nodes searched: {}\nNodes/second: {}",
                speed.nodes, speed.nps
            )
        } else {
            format!(
                "{:>7}  {:>14}  {:>8.2}  {:>11.2} s  {:>8.2}",
                speed.threads, speed.nps, self.nps_speedup, speed.seconds, self.depth_speedup
            )
        };
        figures + &spread.unwrap_or_default()
    }
}

impl Speedtest {
    /// It has an engine of its own, so that a client's options and table are left alone.
    pub fn run(
        self,
        say: impl Fn(String) -> io::Result<()>,
        must_stop: &mut dyn FnMut() -> bool,
    ) -> Fallible<()> {
        let timed_threads = self.numbers.first().map(|&threads| threads as usize);
        let is_timed = timed_threads.is_some();
        let (limit, games) = self.work();
        let mut engine = Engine::new()?;
        engine.set(Setting::Threads(timed_threads.unwrap_or(1)))?;
        engine.set(Setting::Hash(self.megabytes()))?;
        let show = |text| if self.json { Ok(()) } else { say(text) };
        show(Report::new(&engine, limit, ()).heading(timed_threads))?;
        if !is_timed {
            show("Threads  Nodes a second  Speed-up  Time to depth  Speed-up".into())?;
        }
        let mut runs = Vec::new();
        for threads in timed_threads.map_or_else(|| self.thread_counts(), |threads| vec![threads]) {
            engine.set(Setting::Threads(threads))?;
            let mut speeds = Vec::new();
            for _ in 0..self.runs.unwrap_or(if is_timed { 1 } else { RUNS }) {
                let totals = limit.run(&mut engine, &games, |_, _| {}, must_stop)?;
                speeds.push(Speed::new(&engine, totals));
            }
            let row = Row::new(speeds, runs.first());
            show(row.text(is_timed))?;
            runs.push(row);
        }
        if self.json {
            say(serde_json::to_value(Report::new(&engine, limit, Rows { runs }))?.to_string())?;
        }
        Ok(())
    }

    fn work(&self) -> (Limit, Vec<Game>) {
        let games = bench::games();
        if self.perft {
            let depth = self.depth.unwrap_or(PERFT_DEPTH);
            (Limit::Perft(depth), vec![Game::default()])
        } else if self.numbers.is_empty() {
            (Limit::Depth(self.depth.unwrap_or(SEARCH_DEPTH)), games)
        } else {
            let millis = 1000 * u64::from(*self.numbers.get(2).unwrap_or(&SECONDS));
            (Limit::MoveTime(millis / games.len() as u64), games)
        }
    }

    fn megabytes(&self) -> usize {
        match self.numbers[..] {
            [] => self.hash,
            [threads] => threads as usize * MEGABYTES_PER_THREAD,
            [_, hash, ..] => hash as usize,
        }
    }

    fn thread_counts(&self) -> Vec<usize> {
        let most = self
            .threads
            .map_or(core_count().min(1024), |most| most as usize);
        let powers = (0..).map(|power| 1 << power);
        powers
            .take_while(|&threads| threads < most)
            .chain([most])
            .collect()
    }
}
