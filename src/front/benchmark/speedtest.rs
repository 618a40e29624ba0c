//! `speedtest`.

use std::io::{self, Read};
use std::path::Path;

use clap::{Parser, value_parser};
use serde::Serialize;
use serde_json::json;

use super::runs::Runs;
use super::trial::TrialFlags;
use super::work::{Conditions, Limit, Speed};
use crate::chess::Game;
use crate::engine::{Engine, Setting, Settings, bench};
use crate::front::Fallible;
use crate::front::json::joined;
use crate::front::log::Log;
use crate::platform::core_count;

const SEARCH_DEPTH: u32 = 17;
const PERFT_DEPTH: u32 = 7;
const RUNS: usize = 3;
/// What Stockfish's form takes for the numbers that are left out.
const MEGABYTES_PER_THREAD: usize = 128;
const SECONDS: u32 = 150;

/// Measure nodes a second and time to depth on 1, 2, 4... threads, to choose Threads by
#[derive(Parser)]
#[command(after_help = "\
Examples:
  cavalcade speedtest
  cavalcade speedtest --depth 20 --hash 1024 --json
  cavalcade speedtest --threads 1,2,6 --movetime 500 --compare old.json
  cavalcade speedtest --perft
  cavalcade speedtest 4 512 30    (4 threads and 512 MB, for 30 seconds)")]
pub struct Speedtest {
    /// As Stockfish takes them, THREADS [HASH [SECONDS]], for one timed run
    #[arg(value_name = "NUMBER", num_args = 1..=3, value_parser = value_parser!(u32).range(1..), conflicts_with_all = ["depth", "movetime", "threads", "hash", "perft"])]
    numbers: Vec<u32>,
    /// [default: 17, or 7 for perft]
    #[arg(long, value_name = "D", value_parser = value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// Search each position for this long, instead of to a depth
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..), conflicts_with_all = ["depth", "perft"])]
    movetime: Option<u32>,
    /// The most threads to try, or a list such as 1,2,6 [default: the machine's cores]
    #[arg(long, value_name = "N", value_parser = ThreadCounts::parse)]
    threads: Option<ThreadCounts>,
    #[arg(long, value_name = "MB", default_value_t = 64)]
    hash: usize,
    /// Measure perft from the start, with no hash, instead of the search
    #[arg(long, conflicts_with = "hash")]
    perft: bool,
    #[command(flatten)]
    trial: TrialFlags,
    /// Print one JSON object instead of a table
    #[arg(long)]
    json: bool,
}

#[derive(Clone)]
struct ThreadCounts(Vec<usize>);

impl ThreadCounts {
    fn up_to(most: usize) -> Self {
        let powers = (0..).map(|power| 1 << power);
        Self(powers.take_while(|&it| it < most).chain([most]).collect())
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (mut counts, range) = (Vec::new(), Settings::THREADS);
        for word in text.strip_suffix(',').unwrap_or(text).split(',') {
            let count = word.trim().parse().ok().filter(|it| range.contains(it));
            let count = count.ok_or(format!("expected numbers from 1 to {}", range.end()))?;
            if counts.contains(&count) {
                return Err(format!("{count} is listed twice"));
            }
            counts.push(count);
        }
        Ok(if text.contains(',') {
            Self(counts)
        } else {
            Self::up_to(counts[0])
        })
    }
}

/// The runs on one number of threads.
#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    runs: Runs<Speed>,
    nps_speedup: f64,
    depth_speedup: Option<f64>,
}

impl Row {
    /// `first` is the row that the speed-ups are measured from, unless that is this one.
    fn new(runs: Runs<Speed>, first: Option<&Self>, is_timed: bool) -> Self {
        let speed = runs.median;
        let base = first.map_or(speed, |first| first.runs.median);
        Self {
            runs,
            nps_speedup: speed.nps as f64 / base.nps as f64,
            depth_speedup: (!is_timed || first.is_none()).then(|| base.seconds / speed.seconds),
        }
    }

    fn text(&self, is_table: bool, is_timed: bool) -> String {
        let Speed {
            threads,
            nodes,
            nps,
            seconds,
        } = self.runs.median;
        let mut text = if is_table {
            format!("{threads:>7}  {nps:>14}  {:>8.2}", self.nps_speedup)
        } else {
            format!("Nodes searched: {nodes}\nNodes/second: {nps}")
        };
        let speedup = self.depth_speedup.filter(|_| !is_timed);
        text.extend(speedup.map(|speedup| format!("  {seconds:>11.2} s  {speedup:>8.2}")));
        text.extend(self.runs.spread().map(|spread| format!("  {spread}")));
        text
    }
}

impl Speedtest {
    /// It has an engine of its own, so that a client's options and table are left alone.
    pub fn run<R: Read>(
        self,
        open: impl FnOnce(&Path) -> io::Result<R>,
        out: &Log,
        must_stop: &mut dyn FnMut() -> bool,
    ) -> Fallible<()> {
        let only_threads = self.numbers.first().map(|&threads| threads as usize);
        let ((limit, games), (counts, megabytes)) = (self.work(), self.resources());
        let (is_table, is_timed) = (only_threads.is_none(), matches!(limit, Limit::MoveTime(_)));
        let trial = self.trial.begin(open, "speedtest", &json!(limit))?;
        if let Some(old) = &trial.baseline
            && counts.iter().all(|&threads| old.row(threads).is_none())
        {
            return Err(
                format!("the result to compare with has no run on threads {counts:?}").into(),
            );
        }
        let mut engine = Engine::new()?;
        engine.set(Setting::Threads(only_threads.unwrap_or(1)))?;
        engine.set(Setting::Hash(megabytes))?;
        let show = |text| if self.json { Ok(()) } else { out.say(text) };
        show(Conditions::new(&engine, limit).heading(only_threads))?;
        if is_table {
            let more = if is_timed {
                ""
            } else {
                "  Time to depth  Speed-up"
            };
            show(format!("Threads  Nodes a second  Speed-up{more}"))?;
        }
        let repeats = trial.runs.unwrap_or(if is_table { RUNS } else { 1 });
        let mut rows = Vec::new();
        for threads in counts {
            engine.set(Setting::Threads(threads))?;
            let run = |_| limit.run(&mut engine, &games, |_, _| {}, must_stop);
            let runs = Runs::measure(repeats, run, |speed| speed.nps.into())?;
            let row = Row::new(runs, rows.first(), is_timed);
            show(row.text(is_table, is_timed))?;
            rows.push(row);
        }
        let conditions = Conditions::new(&engine, limit);
        let result = joined(&[json!(conditions), json!({ "runs": rows })]);
        Ok(trial.conclude(result, self.json, out)?)
    }

    fn work(&self) -> (Limit, Vec<Game>) {
        let games = bench::games();
        if self.perft {
            let depth = self.depth.unwrap_or(PERFT_DEPTH);
            (Limit::Perft(depth), vec![Game::default()])
        } else if let Some(millis) = self.movetime {
            (Limit::MoveTime(millis.into()), games)
        } else if self.numbers.is_empty() {
            (Limit::Depth(self.depth.unwrap_or(SEARCH_DEPTH)), games)
        } else {
            let millis = 1000 * u64::from(*self.numbers.get(2).unwrap_or(&SECONDS));
            (Limit::MoveTime(millis / games.len() as u64), games)
        }
    }

    /// The counts of threads, and the megabytes of hash.
    fn resources(&self) -> (Vec<usize>, usize) {
        let cores = || ThreadCounts::up_to(core_count().min(*Settings::THREADS.end()));
        match Vec::from_iter(self.numbers.iter().map(|&it| it as usize))[..] {
            [] => (self.threads.clone().unwrap_or_else(cores).0, self.hash),
            [threads] => (vec![threads], threads * MEGABYTES_PER_THREAD),
            [threads, hash, ..] => (vec![threads], hash),
        }
    }
}
