//! Trains a network, on self-play games or from a teacher.

mod checkpoint;
mod dataset;
#[allow(dead_code, reason = "shared with self-play")]
mod games;
mod growth;
mod model;
mod optimiser;
mod passes;
mod refit;
mod samples;
mod teaching;
mod win_model;

use std::error::Error;
use std::fmt::Display;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use cavalcade::eval::network::format::{
    KingBuckets, MAX_WIDTH, NetworkFile, SCORE_ONE, WIDTH_STEP,
};
use cavalcade::eval::network::{FILE, checksum};
use cavalcade::platform::Random;
use checkpoint::write_atomically;
use clap::{Args, Parser, Subcommand, value_parser};
use dataset::Dataset;
use games::FileError;
use model::{Model, Shape};
use optimiser::{Optimiser, Step, mean_loss, outputs};
use samples::{Foresight, Sample};
use win_model::{FEWEST_PIECES, Results};

const DEFAULT_WIDTH: usize = 256;
const DEFAULT_BUCKETS: usize = 4;
/// The most that rounding the weights may move the average score.
const ROUNDING_TOLERANCE: f32 = 15.0;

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
    growth: Growth,
    /// For training positions, at 32 bytes each. If there are more, they are read a part at a time
    #[arg(long, value_name = "MB", default_value_t = 6000, value_parser = value_parser!(u32).range(1..))]
    memory: u32,
    #[arg(long, default_value_t = 12, value_parser = value_parser!(u32).range(1..))]
    epochs: u32,
    #[arg(long, default_value_t = 8192, value_parser = value_parser!(u32).range(1..))]
    batch: u32,
    /// At the start; it falls along a cosine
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
    fn identity(&self, positions: usize) -> String {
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
            growth,
            ..
        } = self;
        let (width, buckets) = (growth.width.unwrap_or(256), growth.buckets.unwrap_or(4));
        let mut text = format!(
            "Arguments {{ files: {files:?}, output: {output:?}, start: {start:?}, width: {width}, \
             buckets: {buckets}, epochs: {epochs}, batch: {batch}, learning_rate: {learning_rate:?}, \
             weight_decay: {weight_decay:?}, smoothing: {smoothing:?}, foresight: {foresight:?}, \
             result_weight: {result_weight:?}, seed: {seed} }} {positions}"
        );
        text.extend(growth.king_buckets.map(|layout| format!(" {:?}", layout.0)));
        text.extend(growth.revive.then_some(" revive"));
        text.extend(self.drift_foresight.map(|drift| format!(" drift {drift}")));
        text.extend(self.huber.map(|huber| format!(" huber {huber}")));
        text
    }
}

/// The shape of the network to train.
#[derive(Args)]
struct Growth {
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
}

impl Growth {
    fn shape_or(&self, usual: Shape) -> Shape {
        Shape {
            width: self.width.unwrap_or(usual.width),
            buckets: self.buckets.map_or(usual.buckets, usize::from),
            king_buckets: self.king_buckets.unwrap_or(usual.king_buckets),
        }
    }

    fn grow(&self, start: &NetworkFile) -> Result<Model, Box<dyn Error>> {
        let mut start = Model::from_file(start);
        if self.revive {
            writeln!(stdout(), "{} dead units", growth::revive(&mut start))?;
        }
        Ok(growth::grow(&start, self.shape_or(start.shape))?)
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

fn about<E: Display>(path: &Path) -> impl Fn(E) -> String {
    move |cause| format!("{}: {cause}", path.display())
}

/// The network at `path`, or else the one that is built in.
fn network(path: Option<&PathBuf>) -> Result<NetworkFile, String> {
    match path {
        Some(path) => NetworkFile::read(path).map_err(about(path)),
        None => NetworkFile::from_bytes(FILE).map_err(|cause| cause.to_string()),
    }
}

fn first_model(arguments: &Arguments) -> Result<Model, Box<dyn Error>> {
    let Some(path) = &arguments.start else {
        let usual = Shape {
            width: DEFAULT_WIDTH,
            buckets: DEFAULT_BUCKETS,
            king_buckets: KingBuckets::default(),
        };
        let mut random = Random::new(arguments.seed);
        return Ok(Model::random(arguments.growth.shape_or(usual), &mut random));
    };
    let file = network(Some(path).filter(|&path| path != "shipped"))?;
    Ok(arguments.growth.grow(&file).map_err(about(path))?)
}

/// Games of small endings alone have nothing to fit a win model to, so the earlier one stays.
fn win_model_for(results: &Results, arguments: &Arguments) -> Result<[i32; 4], Box<dyn Error>> {
    if results.count() > 0 {
        return Ok(win_model::fit(results));
    }
    writeln!(
        stdout(),
        "the win model is kept: the last file has no undecided position of {FEWEST_PIECES} pieces or more"
    )?;
    let start = arguments.start.as_ref().filter(|&path| path != "shipped");
    Ok(network(start)?.win_model)
}

fn train_epoch(
    optimiser: &mut Optimiser,
    data: &mut Dataset,
    random: &mut Random,
    arguments: &Arguments,
) -> Result<f64, FileError> {
    let (total, mut done, mut loss) = (data.positions as f64, 0, 0.0);
    data.epoch(random, |part| {
        for batch in part.chunks(arguments.batch as usize) {
            let progress = (optimiser.epochs_done as f32 + (done as f64 / total) as f32)
                / arguments.epochs as f32;
            let step = Step {
                learning_rate: arguments.learning_rate
                    * (0.505 + 0.495 * (progress * std::f32::consts::PI).cos()),
                weight_decay: arguments.weight_decay,
                smoothing: arguments.smoothing,
                result_weight: arguments.result_weight,
                huber: arguments.huber.unwrap_or(1.0),
            };
            loss += optimiser.learn(batch, step);
            done += batch.len();
        }
    })?;
    optimiser.epochs_done += 1;
    Ok(loss / total)
}

/// Writes the network, once it has read back and agrees with the trained model.
fn export(
    model: &Model,
    win_model: [i32; 4],
    validation: &[Sample],
    path: &Path,
) -> Result<(), Box<dyn Error>> {
    let bytes = model.quantised(win_model).to_bytes();
    let rounded = outputs(
        &Model::from_file(&NetworkFile::from_bytes(&bytes)?),
        validation,
    );
    let drift = outputs(model, validation)
        .iter()
        .zip(rounded)
        .map(|(exact, rounded)| (exact - rounded).abs())
        .sum::<f32>();
    let drift = drift * SCORE_ONE as f32 / validation.len() as f32;
    if drift.is_nan() || drift > ROUNDING_TOLERANCE {
        return Err(format!(
            "the quantised network differs from the trained one by {drift:.1} on average"
        )
        .into());
    }
    write_atomically(path, &bytes)?;
    writeln!(
        stdout(),
        "wrote {}: quantisation moves scores by {drift:.1}, win model {win_model:?}",
        path.display()
    )?;
    Ok(())
}

fn run(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let mut optimiser = Optimiser::new(first_model(arguments)?);
    let room = ((arguments.memory as usize) << 20) / size_of::<Sample>();
    let foresight = Foresight {
        drift: arguments.drift_foresight.unwrap_or(arguments.foresight),
        swing: arguments.foresight,
    };
    let mut data = Dataset::open(&arguments.files, foresight, room)?;
    writeln!(
        stdout(),
        "{} positions to train on, {} held out",
        data.positions,
        data.validation.len()
    )?;
    if data.positions == 0 || data.validation.is_empty() {
        return Err("too few games to train on and to hold some out".into());
    }
    let win_model = win_model_for(&data.results, arguments)?;

    let checkpoint = arguments.output.with_added_extension("checkpoint");
    let run = checksum(arguments.identity(data.positions).as_bytes());
    checkpoint::load(&checkpoint, &mut optimiser, run)?;
    let validation_loss =
        |model: &Model, samples: &[Sample]| mean_loss(model, samples, arguments.result_weight);
    writeln!(
        stdout(),
        "epoch {}: validation loss {:.6}",
        optimiser.epochs_done,
        validation_loss(&optimiser.model, &data.validation)
    )?;

    let mut random = Random::new(arguments.seed);
    for epoch in 1..=arguments.epochs {
        let started = Instant::now();
        if epoch <= optimiser.epochs_done {
            // Finished epochs are shuffled too, so that a resumed run sees the same order.
            data.epoch(&mut random, |_| {})?;
        } else {
            let training = train_epoch(&mut optimiser, &mut data, &mut random, arguments)?;
            let rate = data.positions as f64 / started.elapsed().as_secs_f64();
            checkpoint::save(&checkpoint, &optimiser, run)?;
            let validation = validation_loss(&optimiser.model, &data.validation);
            writeln!(
                stdout(),
                "epoch {epoch}: validation loss {validation:.6}, training loss {training:.6}, {rate:.0} positions a second"
            )?;
        }
    }
    export(
        &optimiser.model,
        win_model,
        &data.validation,
        &arguments.output,
    )?;
    Ok(std::fs::remove_file(&checkpoint).map_err(about(&checkpoint))?)
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match &arguments.command {
        Some(Command::Teach(arguments)) => teaching::run(arguments),
        Some(Command::Refit(arguments)) => refit::run(arguments),
        None => run(&arguments),
    };
    if let Err(cause) = outcome {
        eprintln!("error: {cause}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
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
