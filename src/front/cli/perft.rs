//! `perft` of one position, and `perftree`.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use crossbeam::channel::{RecvTimeoutError, bounded};
use serde_json::{Map, Value, json};

use super::shared::{Start, emit, progress_bar};
use super::{Outcome, suite};
use crate::chess::Move;
use crate::notation::{coordinate, fen};
use crate::perft::{Counts, MAX_DEPTH, Method, Perft, Progress, Shard, Statistics};

/// How long a count runs before its progress is shown, and between updates.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

/// Count the move sequences of a given length, or check a suite of such counts
#[derive(Args)]
#[command(after_help = "\
Examples:
  cavalcade perft 6
  cavalcade perft 3 --moves e2e4 e7e5 --divide
  cavalcade perft 8 --method reuse --hash 256 --threads 2
  cavalcade perft --suite perft-suites/standard.epd --max-depth 5")]
pub struct Arguments {
    #[arg(required_unless_present = "suite", value_parser = value_parser!(u32).range(0..=i64::from(MAX_DEPTH)))]
    depth: Option<u32>,
    #[command(flatten)]
    start: Start,
    /// Give each first move's count
    #[arg(long)]
    divide: bool,
    /// Check the counts in an EPD file, such as ";D1 20 ;D2 400". "-" is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["depth", "fen", "moves", "divide", "stats", "shard"])]
    suite: Option<PathBuf>,
    /// Leave out a suite's deeper counts
    #[arg(long, value_name = "D", conflicts_with = "depth")]
    max_depth: Option<u32>,
    #[arg(long, default_value_t, value_parser = method_parser())]
    method: Method,
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// The size of the hash table, or 0 for none
    #[arg(long, value_name = "MB", default_value_t = 0)]
    hash: usize,
    /// Count only part I of N. The parts add up to the whole
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Also count captures, en passant, castles, promotions, checks and mates. Uses make, and no hash
    #[arg(long)]
    stats: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn method_parser() -> impl TypedValueParser<Value = Method> {
    const METHODS: [(Method, &str); 3] = [
        (Method::Bulk, "Count the last ply without playing it"),
        (
            Method::Make,
            "Play every leaf with the search's own moves and make-move",
        ),
        (
            Method::Reuse,
            "As bulk, and count the replies once for all the moves that cannot change them",
        ),
    ];
    let names = METHODS.map(|(method, help)| PossibleValue::new(method.name()).help(help));
    PossibleValuesParser::new(names).try_map(|name| {
        let mut methods = METHODS.into_iter().map(|(method, _)| method);
        methods
            .find(|method| method.name() == name)
            .ok_or("no such method")
    })
}

/// How a count was made, which goes with every figure.
pub struct Conditions {
    pub text: String,
    pub json: Map<String, Value>,
}

impl Arguments {
    pub fn run(mut self) -> Outcome {
        if self.stats {
            (self.method, self.hash) = (Method::Make, 0);
        }
        let position = *self.start.game()?.position();
        let mut perft = Perft::new(self.method, self.threads.into(), self.hash)?;
        perft.shard = self.shard.unwrap_or(Shard::WHOLE);
        let conditions = self.conditions(&perft);
        if let Some(path) = &self.suite {
            return suite::run(
                &perft,
                path,
                self.max_depth.unwrap_or(u32::MAX),
                conditions,
                self.json,
            );
        }

        let (depth, started) = (self.depth.unwrap_or_default(), Instant::now());
        let (counts, statistics) = if self.stats {
            let Counts { total, by_move } =
                watched(|progress| perft.statistics(&position, depth, progress))?;
            let by_move = by_move
                .into_iter()
                .map(|(mv, part)| (mv, part.0[0]))
                .collect();
            (
                Counts {
                    total: total.0[0],
                    by_move,
                },
                Statistics::NAMES.into_iter().zip(total.0).skip(1).collect(),
            )
        } else {
            (
                watched(|progress| perft.count(&position, depth, progress))?,
                Vec::new(),
            )
        };
        let seconds = started.elapsed().as_secs_f64();
        let speed = (counts.total as f64 / seconds.max(1e-9)) as u128;
        let divided = named(&counts.by_move, position.needs_chess960());

        if self.json {
            let mut report = conditions.json;
            let figures = [
                ("fen", json!(fen::write(&position))),
                ("depth", json!(depth)),
                ("nodes", json!(counts.total)),
                ("seconds", json!(seconds)),
                ("nps", json!(speed)),
            ];
            report.extend(figures.map(|(name, value)| (name.into(), value)));
            report.extend(self.divide.then(|| {
                (
                    "divide".into(),
                    divided
                        .into_iter()
                        .map(|(mv, count)| (mv, json!(count)))
                        .collect(),
                )
            }));
            report.extend(self.stats.then(|| {
                (
                    "stats".into(),
                    statistics
                        .into_iter()
                        .map(|(name, count)| (name, json!(count)))
                        .collect(),
                )
            }));
            emit!("{}", Value::Object(report))?;
            return Ok(true);
        }
        if self.divide {
            divided
                .iter()
                .try_for_each(|(mv, count)| emit!("{mv}: {count}"))?;
            emit!("")?;
        }
        emit!("{}\nNodes searched: {}", conditions.text, counts.total)?;
        for (name, count) in statistics {
            emit!(
                "{}{}: {count}",
                name[..1].to_uppercase(),
                name[1..].replace('_', " ")
            )?;
        }
        emit!("Time: {seconds:.3} s\nSpeed: {speed} nps")?;
        Ok(true)
    }

    fn conditions(&self, perft: &Perft) -> Conditions {
        let (method, threads, hash, path) = (
            self.method.to_string(),
            self.threads,
            self.hash,
            perft.path.name(),
        );
        let shard = self
            .shard
            .map(|shard| format!("{}/{}", shard.number, shard.count));
        let shard_text = shard
            .as_ref()
            .map_or(String::new(), |shard| format!(", shard {shard}"));
        let fields = [
            ("method", json!(method)),
            ("threads", json!(threads)),
            ("hash_mb", json!(hash)),
            ("code_path", json!(path)),
            ("shard", json!(shard)),
        ];
        Conditions {
            text: format!(
                "Method {method}, threads {threads}, hash {hash} MB, code path {path}{shard_text}"
            ),
            json: fields
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect(),
        }
    }
}

/// Each move's name with its count, in alphabetical order.
fn named(by_move: &[(Move, u128)], chess960: bool) -> Vec<(String, u128)> {
    let mut named: Vec<_> = by_move
        .iter()
        .map(|&(mv, count)| (coordinate::write(mv, chess960), count))
        .collect();
    named.sort();
    named
}

/// Runs `count`, with a progress bar if it takes long and a terminal is there to show it.
pub fn watched<T>(count: impl FnOnce(&Progress) -> T) -> T {
    let (progress, bar) = (Progress::default(), progress_bar(Some(1)));
    if bar.is_hidden() {
        return count(&progress);
    }
    let (still_counting, finished) = bounded::<()>(0);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while finished.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                bar.update(|state| {
                    state.set_len(progress.total.load(Relaxed));
                    state.set_pos(progress.done.load(Relaxed));
                });
            }
            bar.finish_and_clear();
        });
        let result = count(&progress);
        drop(still_counting);
        result
    })
}

/// Print a divided perft in the form that the perftree debugger expects of a script
#[derive(Args)]
#[command(
    after_help = "Example:\n  cavalcade perftree 2 \"4k3/8/8/8/8/8/4P3/4K3 w - - 0 1\" \"e2e4 e8e7\""
)]
pub struct Perftree {
    depth: u32,
    fen: String,
    /// Moves to play first, separated by spaces
    moves: Vec<String>,
}

impl Perftree {
    pub fn run(self) -> Outcome {
        let game = Start {
            fen: Some(self.fen),
            moves: self.moves,
        }
        .game()?;
        let counts = Perft::new(Method::Bulk, 1, 0)?.count(
            game.position(),
            self.depth,
            &Progress::default(),
        )?;
        named(&counts.by_move, game.start().needs_chess960())
            .iter()
            .try_for_each(|(mv, count)| emit!("{mv} {count}"))?;
        emit!("\n{}", counts.total)?;
        Ok(true)
    }
}
