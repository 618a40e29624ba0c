//! Plays the engine against itself, to make training data.

mod console;
#[allow(dead_code, reason = "shared with the trainer")]
mod games;
mod player;
mod standings;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use cavalcade::eval::Network;
use cavalcade::platform::core_count;
use cavalcade::search::Limits;
use clap::Parser;
use console::{Fallible, about, exit_code, report};
use crossbeam::channel::bounded;
use player::{Player, Recipe};
use standings::Standings;

const REPORT_INTERVAL: Duration = Duration::from_secs(10);

/// Plays self-play games into FILE. Run it again to carry on from where it stopped.
#[derive(Parser)]
struct Arguments {
    file: PathBuf,
    /// Stop once FILE holds this many positions
    #[arg(long, default_value_t = 10_000_000)]
    positions: u64,
    /// Give each file, and each machine, its own seed
    #[arg(long)]
    seed: u64,
    /// Each move begins no new iteration after this many nodes
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..))]
    nodes: u64,
    /// Search each move to this depth instead, in one iteration, which sees more for its nodes
    #[arg(long, conflicts_with = "nodes", value_parser = clap::value_parser!(u32).range(1..=20))]
    depth: Option<u32>,
    /// [default: all cores]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// The percentage of games from a Chess960 start
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u8).range(0..=100))]
    chess960: u8,
    /// Play with the classical evaluation instead of the network
    #[arg(long)]
    classical: bool,
    /// Play with this network [default: the one that is built in]
    #[arg(long, value_name = "FILE", conflicts_with = "classical")]
    eval_file: Option<PathBuf>,
    /// Give one side of each game to this network, and report the score against it
    #[arg(long, value_name = "FILE")]
    rival: Option<PathBuf>,
}

impl Arguments {
    fn limits(&self) -> Limits {
        match self.depth {
            Some(depth) => Limits {
                skipped_depths: depth - 1,
                ..Limits::to_depth(depth)
            },
            None => Limits {
                soft_nodes: Some(self.nodes),
                nodes: Some(self.nodes.saturating_mul(20)),
                ..Limits::default()
            },
        }
    }
}

fn run(arguments: &Arguments) -> Fallible {
    let open = |path: &PathBuf| Network::open(path).map_err(about(path));
    let network = arguments.eval_file.as_ref().map(open).transpose()?;
    let rival = arguments.rival.as_ref().map(open).transpose()?;
    let (mut played, mut resumed_at, mut standings) = (HashSet::new(), 0, Standings::default());
    let file = games::resume(&arguments.file, |game| {
        resumed_at += game.moves.len() as u64;
        played.insert(game.id);
        if game.id.0 == arguments.seed {
            standings.add(&game);
        }
    });
    let mut file = file.map_err(about(&arguments.file))?;
    let recipe = Recipe {
        seed: arguments.seed,
        limits: arguments.limits(),
        chess960_percent: arguments.chess960.into(),
        network: (!arguments.classical).then(|| network.unwrap_or_else(Network::embedded)),
        rival,
    };
    let threads = arguments.threads.map_or_else(core_count, usize::from);
    let players: Vec<_> = (0..threads)
        .map(|_| Player::new(recipe.clone()))
        .collect::<Result<_, _>>()?;
    let (next_number, positions) = (AtomicU32::new(0), AtomicU64::new(resumed_at));
    let started = Instant::now();
    let report = |standings: Standings| {
        let total = positions.load(Relaxed);
        let rate = (total - resumed_at) as f64 / started.elapsed().as_secs_f64();
        let score = match arguments.rival {
            Some(_) => format!("; against the rival {standings}"),
            None => String::new(),
        };
        let wanted = arguments.positions;
        report(format!(
            "{total} of {wanted} positions, {rate:.0} positions a second{score}"
        ));
    };

    std::thread::scope(|scope| {
        let (sender, finished) = bounded(1024);
        for mut player in players {
            let (sender, played, next_number, positions) =
                (sender.clone(), &played, &next_number, &positions);
            scope.spawn(move || {
                while positions.load(Relaxed) < arguments.positions {
                    let number = next_number.fetch_add(1, Relaxed);
                    if played.contains(&(arguments.seed, number)) {
                        continue;
                    }
                    let game = player.play(number);
                    positions.fetch_add(game.moves.len() as u64, Relaxed);
                    if sender.send(game).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);
        let mut last_report = Instant::now();
        finished.into_iter().try_for_each(|game| {
            standings.add(&game);
            if last_report.elapsed() >= REPORT_INTERVAL {
                last_report = Instant::now();
                report(standings);
            }
            file.write_all(&game.encode())
                .map_err(about(&arguments.file))
        })
    })?;
    report(standings);
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(&Arguments::parse()))
}
