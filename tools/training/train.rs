//! Trains a network, on self-play games or from a teacher.

mod backward;
mod checkpoint;
mod console;
mod dataset;
#[allow(dead_code, reason = "shared with self-play")]
mod games;
mod growth;
mod model;
mod optimiser;
mod passes;
mod refit;
mod runs;
mod targets;
mod teaching;
mod trainer;
mod win_model;

use std::collections::HashSet;
use std::fs::File;
use std::path::PathBuf;
use std::process::ExitCode;

use cavalcade::eval::network::format::{
    KingBuckets, MAX_WIDTH, NetworkFile, Precision, WIDTH_STEP,
};
use cavalcade::eval::network::{FILE, checksum};
use cavalcade::platform::Random;
use clap::{Args, Parser, Subcommand, value_parser};
use console::{Fallible, about, exit_code, report};
use dataset::Dataset;
use games::{GameRecord, Problem};
use model::{Model, Shape};
use optimiser::Step;
use passes::Objective;
use runs::Run;
use targets::Foresight;
use trainer::Plan;
use win_model::{FEWEST_PIECES, Results};

/// One game in this many is held out. Whole games, because neighbouring positions are so alike.
const HELD_OUT: u64 = 50;

/// Trains a network on files of self-play games. Run it again to carry on from its checkpoint.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Oldest first: the win model is fitted to the last
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The network to write. The checkpoint goes beside it
    #[arg(long, required = true, default_value = ".", hide_default_value = true)]
    output: PathBuf,
    /// Start from this network, or from "shipped", rather than from random weights. A larger shape
    /// grows it, without changing its scores
    #[arg(long)]
    start: Option<PathBuf>,
    #[command(flatten)]
    size: Size,
    #[arg(long, default_value_t = 12, value_parser = value_parser!(u32).range(1..))]
    epochs: u32,
    #[arg(long, default_value_t = 8192, value_parser = value_parser!(u32).range(1..=10_000_000))]
    batch: u32,
    /// At the start; it falls in a straight line to nothing
    #[arg(long, default_value_t = 0.012, value_parser = fraction)]
    learning_rate: f32,
    #[arg(long, default_value_t = 0.03, value_parser = fraction)]
    weight_decay: f32,
    /// How strongly a square's weights are drawn towards its neighbours'
    #[arg(long, default_value_t = 0.1, value_parser = fraction)]
    smoothing: f32,
    /// How much each later score of a game counts in a target, against the one before it
    #[arg(long, default_value_t = 0.7, value_parser = fraction)]
    foresight: f32,
    /// The same for small changes of score, which are less noisy than swings [default: the foresight]
    #[arg(long, value_parser = fraction)]
    drift_foresight: Option<f32>,
    /// An error in expected score beyond this pulls no harder [default: no limit]
    #[arg(long, value_parser = fraction)]
    huber: Option<f32>,
    /// How much of the target is the game's result rather than the search's score
    #[arg(long, default_value_t = 0.03, value_parser = fraction)]
    result_weight: f32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Subcommand)]
enum Command {
    Teach(teaching::Arguments),
    Refit(refit::Arguments),
}

impl Arguments {
    /// What a checkpoint knows its run by. Released ones hold this text's checksum, so it must not
    /// change: a later flag adds to it only if it is given.
    fn identity(&self, positions: u64) -> String {
        let Self {
            files,
            output,
            start,
            epochs,
            batch,
            learning_rate,
            weight_decay,
            smoothing,
            foresight,
            result_weight,
            seed,
            size,
            ..
        } = self;
        let (width, buckets) = (size.width.unwrap_or(256), size.buckets.unwrap_or(4));
        let mut text = format!(
            "Arguments {{ files: {files:?}, output: {output:?}, start: {start:?}, width: {width}, \
             buckets: {buckets}, epochs: {epochs}, batch: {batch}, learning_rate: {learning_rate:?}, \
             weight_decay: {weight_decay:?}, smoothing: {smoothing:?}, foresight: {foresight:?}, \
             result_weight: {result_weight:?}, seed: {seed} }} {positions}"
        );
        text.extend(size.king_buckets.map(|layout| format!(" {:?}", layout.0)));
        text.extend(size.revive.then_some(" revive"));
        text.extend(size.bytes.then_some(" bytes"));
        text.extend(self.drift_foresight.map(|drift| format!(" drift {drift}")));
        text.extend(self.huber.map(|huber| format!(" huber {huber}")));
        text
    }

    fn starting_network(&self) -> Result<NetworkFile, String> {
        network(self.start.as_ref().filter(|&path| path != "shipped"))
    }
}

/// The shape of the network to train, and the memory for its data.
#[derive(Args)]
struct Size {
    /// Replace the start's dead units, by splitting its busiest ones
    #[arg(long, requires = "start")]
    revive: bool,
    /// Hidden units for each side: a multiple of 32 [default: 256, or the start's]
    #[arg(long, value_parser = width)]
    width: Option<usize>,
    /// Output layers, chosen among by the number of pieces [default: 4, or the start's]
    #[arg(long, value_parser = value_parser!(u8).range(1..=32))]
    buckets: Option<u8>,
    /// Sets of inputs, chosen among by the king's square: 1, 2, 4 or 8 [default: 1, or the start's]
    #[arg(long, value_parser = king_buckets)]
    king_buckets: Option<KingBuckets>,
    /// Keep the hidden weights as bytes, which is faster for a wide network [default: as the start does]
    #[arg(long)]
    bytes: bool,
    /// For training positions. If there are more, they are read a part at a time
    #[arg(long, value_name = "MB", default_value_t = 6000, value_parser = value_parser!(u32).range(1..))]
    memory: u32,
}

impl Size {
    /// How many runs the memory holds.
    fn room(&self) -> usize {
        ((self.memory as usize) << 20) / size_of::<Run>()
    }

    fn shape_or(&self, usual: Shape) -> Shape {
        Shape {
            width: self.width.unwrap_or(usual.width),
            buckets: self.buckets.map_or(usual.buckets, usize::from),
            king_buckets: self.king_buckets.unwrap_or(usual.king_buckets),
            precision: if self.bytes {
                Precision::Bytes
            } else {
                usual.precision
            },
        }
    }

    fn random(&self, usual: Shape, seed: u64) -> Model {
        Model::random(self.shape_or(usual), &mut Random::new(seed))
    }

    fn grow(&self, start: &NetworkFile) -> Result<Model, String> {
        let mut start = Model::from_file(start);
        if self.revive {
            report(format!("{} dead units", growth::revive(&mut start)));
        }
        growth::grow(&start, self.shape_or(start.shape))
    }
}

fn width(text: &str) -> Result<usize, String> {
    let is_usable =
        |width: &usize| (1..=MAX_WIDTH).contains(width) && width.is_multiple_of(WIDTH_STEP);
    text.parse().ok().filter(is_usable).ok_or(format!(
        "expected a multiple of {WIDTH_STEP}, up to {MAX_WIDTH}"
    ))
}

fn king_buckets(text: &str) -> Result<KingBuckets, &'static str> {
    text.parse()
        .ok()
        .and_then(growth::king_buckets)
        .ok_or("expected 1, 2, 4 or 8")
}

fn fraction(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("expected a number from 0 to 1")
}

/// The network at `path`, or else the one that is built in.
fn network(path: Option<&PathBuf>) -> Result<NetworkFile, String> {
    match path {
        Some(path) => NetworkFile::read(path).map_err(about(path)),
        None => NetworkFile::from_bytes(FILE).map_err(|cause| cause.to_string()),
    }
}

/// Games of small endings alone have nothing to fit a win model to, so the earlier one stays.
fn win_model_for(results: &Results, arguments: &Arguments) -> Fallible<[i32; 4]> {
    if results.count() > 0 {
        return Ok(results.fit());
    }
    report(format!(
        "the win model is kept: the last file has no undecided position of {FEWEST_PIECES} pieces or more"
    ));
    Ok(arguments.starting_network()?.win_model)
}

/// Shows `visit` each game once, with the index of its file. Returns where files were cut short.
fn read_games(
    files: &[PathBuf],
    mut visit: impl FnMut(usize, &GameRecord),
) -> Fallible<Vec<String>> {
    let (mut seen, mut cuts) = (HashSet::new(), Vec::new());
    for (index, path) in files.iter().enumerate() {
        let read = games::read(File::open(path).map_err(about(path))?, |game| {
            if seen.insert((game.id, game.start.key(), game.moves.len() as u32)) {
                visit(index, &game);
            }
        });
        match read {
            Err(cut @ Problem::Truncated(_)) => cuts.push(about(path)(cut)),
            other => other.map_err(about(path))?,
        }
    }
    Ok(cuts)
}

fn run(arguments: &Arguments) -> Fallible {
    let (size, start) = (&arguments.size, arguments.starting_network()?);
    let model = match &arguments.start {
        Some(path) => size.grow(&start).map_err(about(path))?,
        None => size.random(Shape::new(256, 4, KingBuckets::default()), arguments.seed),
    };
    let (files, mut results) = (&arguments.files, Results::default());
    let cuts = read_games(files, |file, game| {
        let mut position = game.start;
        for &(mv, score) in game.moves.iter().filter(|_| file + 1 == files.len()) {
            if targets::is_sample(&position, mv, score) {
                results.add(&position, score, game.winner);
            }
            position = position.after(mv);
        }
    })?;
    cuts.iter()
        .for_each(|cut| eprintln!("warning: {cut}; using the games before that"));

    let foresight = Foresight {
        drift: arguments.drift_foresight.unwrap_or(arguments.foresight),
        swing: arguments.foresight,
        result: arguments.result_weight,
    };
    let source = |visit: &mut dyn FnMut(&Run, bool)| {
        let read = read_games(files, |_, game| {
            let is_held_out = Random::scramble(game.start.key()).is_multiple_of(HELD_OUT);
            targets::runs(game, foresight)
                .iter()
                .for_each(|run| visit(run, is_held_out));
        });
        read.map(drop)
    };
    let data = Dataset::open(&source, size.room())?;
    let plan = Plan {
        samples: data.positions.saturating_mul(arguments.epochs.into()),
        batch: arguments.batch,
        step: Step {
            learning_rate: arguments.learning_rate,
            weight_decay: arguments.weight_decay,
            smoothing: arguments.smoothing,
        },
        objective: Objective {
            huber: arguments.huber,
            ..Objective::default()
        },
        identity: checksum(arguments.identity(data.positions).as_bytes()),
        checkpoint: &arguments.output.with_added_extension("checkpoint"),
        output: &arguments.output,
        win_model: win_model_for(&results, arguments)?,
    };
    trainer::train(model, data, &plan)
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    exit_code(match &arguments.command {
        Some(Command::Teach(arguments)) => teaching::run(arguments),
        Some(Command::Refit(arguments)) => refit::run(arguments),
        None => run(&arguments),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_nothing_to_fit_the_win_model_is_the_starting_networks() {
        let path = "tests/fixtures/network-1.nnue";
        let [own, shipped] = [Some(&path.into()), None].map(|it| network(it).unwrap().win_model);
        assert_ne!(own, shipped);
        for (start, kept) in [(&["--start", path][..], own), (&[], shipped)] {
            let arguments =
                Arguments::parse_from([&["train", "a", "--output", "b"], start].concat());
            assert_eq!(
                win_model_for(&Results::default(), &arguments).unwrap(),
                kept
            );
        }
    }

    #[test]
    fn a_run_keeps_the_identity_that_released_checkpoints_hold() {
        let arguments = Arguments::parse_from(
            "train a b --output c --start shipped --smoothing 0 --memory 9".split(' '),
        );
        assert_eq!(
            arguments.identity(5),
            "Arguments { files: [\"a\", \"b\"], output: \"c\", start: Some(\"shipped\"), width: 256, \
             buckets: 4, epochs: 12, batch: 8192, learning_rate: 0.012, weight_decay: 0.03, \
             smoothing: 0.0, foresight: 0.7, result_weight: 0.03, seed: 1 } 5"
        );
    }
}
