//! Trains a network on self-play games.

#[allow(dead_code, reason = "shared with self-play")]
mod games;
mod model;
mod optimiser;
mod samples;
mod win_model;

use std::error::Error;
use std::fmt::Display;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use cavalcade::eval::network::format::{MAX_WIDTH, NetworkFile, SCORE_ONE, WIDTH_STEP};
use cavalcade::eval::network::{self, checksum};
use cavalcade::platform::Random;
use clap::{Parser, value_parser};
use model::Model;
use optimiser::{Optimiser, Step, mean_loss, outputs, write_atomically};
use samples::{Dataset, Sample};

/// The most that rounding the weights may move the average score.
const ROUNDING_TOLERANCE: f32 = 15.0;

/// Trains a network on files of self-play games. Run it again to carry on from its checkpoint.
#[derive(Debug, Parser)]
struct Arguments {
    /// Oldest first: the win model is fitted to the last
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The network to write. The checkpoint goes beside it
    #[arg(long)]
    output: PathBuf,
    /// Start from this network, or from "shipped", rather than from random weights
    #[arg(long, conflicts_with_all = ["width", "buckets"])]
    start: Option<PathBuf>,
    /// Hidden units for each side: a multiple of 32
    #[arg(long, default_value_t = network::WIDTH)]
    width: usize,
    /// Output layers, chosen among by the number of pieces
    #[arg(long, default_value_t = 4, value_parser = value_parser!(u8).range(1..=32))]
    buckets: u8,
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
    /// How much of the target is the game's result rather than the search's score
    #[arg(long, default_value_t = 0.03, value_parser = fraction)]
    result_weight: f32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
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

fn first_model(arguments: &Arguments) -> Result<Model, String> {
    let Some(path) = &arguments.start else {
        if !(1..=MAX_WIDTH).contains(&arguments.width)
            || !arguments.width.is_multiple_of(WIDTH_STEP)
        {
            return Err(format!(
                "--width must be a multiple of {WIDTH_STEP}, up to {MAX_WIDTH}"
            ));
        }
        return Ok(Model::random(
            arguments.width,
            arguments.buckets.into(),
            &mut Random::new(arguments.seed),
        ));
    };
    let bytes = if path == "shipped" {
        network::FILE.to_vec()
    } else {
        std::fs::read(path).map_err(about(path))?
    };
    Ok(Model::from_file(
        &NetworkFile::from_bytes(&bytes).map_err(about(path))?,
    ))
}

fn train_epoch(optimiser: &mut Optimiser, samples: &[Sample], arguments: &Arguments) -> f64 {
    let (batches, mut loss) = (samples.chunks(arguments.batch as usize), 0.0);
    let batch_count = batches.len() as f32;
    for (index, batch) in batches.enumerate() {
        let progress =
            (optimiser.epochs_done as f32 + index as f32 / batch_count) / arguments.epochs as f32;
        let learning_rate =
            arguments.learning_rate * (0.505 + 0.495 * (progress * std::f32::consts::PI).cos());
        loss += optimiser.learn(
            batch,
            Step {
                learning_rate,
                weight_decay: arguments.weight_decay,
                smoothing: arguments.smoothing,
                result_weight: arguments.result_weight,
            },
        );
    }
    optimiser.epochs_done += 1;
    loss / samples.len() as f64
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
    write_atomically(path, &bytes).map_err(about(path))?;
    println!(
        "wrote {}: quantisation moves scores by {drift:.1}, win model {win_model:?}",
        path.display()
    );
    Ok(())
}

fn run(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let mut optimiser = Optimiser::new(first_model(arguments)?);
    let mut data = Dataset::load(&arguments.files, arguments.foresight)?;
    println!(
        "{} positions to train on, {} held out",
        data.training.len(),
        data.validation.len()
    );
    if data.training.is_empty() || data.validation.is_empty() {
        return Err("too few games to train on and to hold some out".into());
    }
    let win_model = win_model::fit(&data.training[data.newest..]);

    let checkpoint = arguments.output.with_added_extension("checkpoint");
    let run = checksum(format!("{arguments:?} {}", data.training.len()).as_bytes());
    match std::fs::read(&checkpoint) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => {}
        bytes => optimiser
            .restore(&bytes.map_err(about(&checkpoint))?, run)
            .map_err(about(&checkpoint))?,
    }
    let validation_loss =
        |model: &Model, samples: &[Sample]| mean_loss(model, samples, arguments.result_weight);
    println!(
        "epoch {}: validation loss {:.6}",
        optimiser.epochs_done,
        validation_loss(&optimiser.model, &data.validation)
    );

    let mut random = Random::new(arguments.seed);
    for epoch in 1..=arguments.epochs {
        let started = Instant::now();
        // Finished epochs are shuffled too, so that a resumed run sees the same order.
        data.shuffle(&mut random);
        if epoch > optimiser.epochs_done {
            let training = train_epoch(&mut optimiser, &data.training, arguments);
            let rate = data.training.len() as f64 / started.elapsed().as_secs_f64();
            let validation = validation_loss(&optimiser.model, &data.validation);
            println!(
                "epoch {epoch}: validation loss {validation:.6}, training loss {training:.6}, {rate:.0} positions a second"
            );
            optimiser
                .save(&checkpoint, run)
                .map_err(about(&checkpoint))?;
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
    if let Err(cause) = run(&Arguments::parse()) {
        eprintln!("error: {cause}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
