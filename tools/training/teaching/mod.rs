//! The `teach` command: makes positions, has the teacher label them, and trains a network on them.

mod explorer;
mod teacher;

use std::io::{Write, stdin, stdout};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use cavalcade::eval::Network;
use cavalcade::eval::network::checksum;
use cavalcade::notation::fen;
use cavalcade::platform::{CodePath, dispatch};
use clap::{Args, value_parser};
use explorer::Explorer;
use rayon::prelude::*;
use teacher::{Labeller, Teacher};

use crate::dataset::Dataset;
use crate::model::{Model, Shape};
use crate::optimiser::Step;
use crate::passes::Objective;
use crate::runs::{Run, RunFile};
use crate::trainer::{self, Plan, REPORT_INTERVAL};
use crate::{Fallible, Size, about, fraction, growth, network, report};

const EXTENSION: &str = "labels";
/// Each thread makes this many blocks between writes.
const BLOCKS_AT_ONCE: usize = 16;
/// The first blocks of each file are held out: one, and one more for each of this many.
const HELD_OUT: usize = 1000;

/// Makes positions, has the teacher label them, and trains on them. Run it again to carry on
#[derive(Args)]
pub struct Arguments {
    /// Where the positions and the network are kept. It trains on every file of positions there
    #[arg(required_unless_present = "score")]
    folder: Option<PathBuf>,
    /// Stockfish 15.1's network, which its command `export_net` writes
    #[arg(long, value_name = "FILE", default_value = "nn-ad9b42354671.nnue")]
    teacher: PathBuf,
    /// Only print the teacher's score for each FEN of the standard input, in its own units
    #[arg(long, conflicts_with = "folder")]
    score: bool,
    /// Names this run's positions and network. Give each run, and each machine, its own
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many to label, at about 8 bytes each on disk and in memory
    #[arg(long, default_value_t = 210_000_000)]
    positions: u64,
    /// The network that plays the games [default: the one that is built in]
    #[arg(long, value_name = "FILE")]
    player: Option<PathBuf>,
    /// Of the player's search
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..=7))]
    depth: u8,
    /// How many positions to train on, counting each as often as it comes. With 0, it only labels
    #[arg(long, default_value_t = 5_000_000_000)]
    samples: u64,
    /// Start from this network, rather than from random weights of width 256, with 8 output layers
    /// and 4 king buckets. A larger shape grows it
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    #[command(flatten)]
    size: Size,
    #[arg(long, default_value_t = 65_536, value_parser = value_parser!(u32).range(1..=10_000_000))]
    batch: u32,
    /// At the start; it falls in a straight line to nothing
    #[arg(long, default_value_t = 0.003, value_parser = fraction)]
    learning_rate: f32,
    #[arg(long, default_value_t = 0.02, value_parser = fraction)]
    weight_decay: f32,
    /// The share of the mean error of eight neighbouring positions that is forgiven each
    #[arg(long, default_value_t = 0.0, value_parser = fraction)]
    sibling: f32,
    /// Take a smaller gradient only now and then, at this size, which is faster
    #[arg(long, default_value_t = 0.0, value_parser = fraction)]
    least_gradient: f32,
    /// [default: all cores]
    #[arg(long, value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

fn print_scores(teacher: &Teacher) -> Fallible {
    let mut labeller = Labeller::new(teacher);
    for (index, line) in stdin().lines().enumerate() {
        let position = fen::parse_guessing_variant(&line?)
            .map_err(|cause| format!("line {}: {cause}", index + 1))?;
        let score = dispatch!(CodePath::chosen(), |cpu| labeller.score(cpu, &position));
        writeln!(stdout(), "{score}")?;
    }
    Ok(())
}

/// Adds to the file at `path` until it holds enough positions.
fn label(arguments: &Arguments, teacher: &Teacher, path: &Path) -> Fallible {
    let player = Arc::new(Network::new(&network(arguments.player.as_ref())?));
    let labels = |block: &[Run]| block.iter().map(Run::labels).sum::<u64>();
    let mut file = RunFile::resume(path).map_err(about(path))?;
    let mut positions = 0;
    for _ in 0..file.blocks {
        positions += labels(&file.read().map_err(about(path))?);
    }
    let (mut since, mut reported) = (Instant::now(), positions);
    while positions < arguments.positions {
        let each = BLOCKS_AT_ONCE.min(((arguments.positions - positions) as usize).div_ceil(5000));
        let blocks: Vec<_> = (file.blocks..file.blocks + each * rayon::current_num_threads())
            .into_par_iter()
            .map_init(
                || Explorer::new(teacher, &player, arguments.depth),
                |explorer, number| {
                    dispatch!(CodePath::chosen(), |cpu| explorer.block(
                        cpu,
                        arguments.seed,
                        number
                    ))
                },
            )
            .collect();
        for block in blocks {
            if positions < arguments.positions {
                file.append(&block).map_err(about(path))?;
                positions += labels(&block);
            }
        }
        if since.elapsed() >= REPORT_INTERVAL || positions >= arguments.positions {
            let rate = (positions - reported) as f64 / since.elapsed().as_secs_f64();
            let wanted = arguments.positions;
            report(format!(
                "labelled {positions} of {wanted} positions, {rate:.0} a second"
            ));
            (since, reported) = (Instant::now(), positions);
        }
    }
    Ok(())
}

/// The model to start from, and the win model that goes with it.
fn first_model(arguments: &Arguments) -> Fallible<(Model, [i32; 4])> {
    let start = network(arguments.start.as_ref())?;
    let usual = Shape::new(256, 8, growth::king_buckets(4).unwrap_or_default());
    let model = match &arguments.start {
        Some(path) => arguments.size.grow(&start).map_err(about(path))?,
        None => arguments.size.random(usual, arguments.seed),
    };
    Ok((model, start.win_model))
}

/// Shows `visit` the runs of some files, and whether each is held out.
fn read_runs(paths: &[PathBuf], visit: &mut dyn FnMut(&Run, bool)) -> Fallible {
    for path in paths {
        let mut file = RunFile::open(path).map_err(about(path))?;
        for number in 0..file.blocks {
            for run in &file.read().map_err(about(path))? {
                visit(run, number < file.blocks.div_ceil(HELD_OUT));
            }
        }
    }
    Ok(())
}

/// Trains on every file of positions in `folder`. The network and the checkpoint are named by `stem`.
fn train(
    arguments: &Arguments,
    (model, win_model): (Model, [i32; 4]),
    folder: &Path,
    stem: &Path,
) -> Fallible {
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(about(folder))? {
        let path = entry.map_err(about(folder))?.path();
        paths.extend((path.extension() == Some(EXTENSION.as_ref())).then_some(path));
    }
    paths.sort();
    let source = |visit: &mut dyn FnMut(&Run, bool)| read_runs(&paths, visit);
    let data = Dataset::open(&source, arguments.size.room())?;
    let Arguments {
        samples,
        batch,
        learning_rate,
        weight_decay,
        sibling,
        least_gradient,
        ..
    } = *arguments;
    // Released checkpoints hold this text's checksum, so a later flag adds to it only if it is given.
    let mut settings = format!(
        "teach {} {samples} {batch} {learning_rate} {weight_decay}",
        data.positions
    );
    if sibling > 0.0 {
        settings += &format!(" {sibling}");
    }
    if least_gradient > 0.0 {
        settings += &format!(" least {least_gradient}");
    }
    let plan = Plan {
        samples,
        batch,
        step: Step {
            learning_rate,
            weight_decay,
            smoothing: 0.0,
        },
        objective: Objective {
            sibling,
            huber: None,
            least_gradient,
        },
        identity: checksum(&[settings.as_bytes(), &model.quantised([0; 4]).to_bytes()].concat()),
        checkpoint: &stem.with_extension("checkpoint"),
        output: &stem.with_extension("nnue"),
        win_model,
    };
    trainer::train(model, data, &plan)
}

pub fn run(arguments: &Arguments) -> Fallible {
    let teacher = Teacher::open(&arguments.teacher)?;
    let Some(folder) = &arguments.folder else {
        return print_scores(&teacher);
    };
    let threads = arguments.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()?;
    let start = first_model(arguments)?;
    std::fs::create_dir_all(folder).map_err(about(folder))?;
    let stem = folder.join(format!("seed-{}", arguments.seed));
    label(arguments, &teacher, &stem.with_extension(EXTENSION))?;
    if arguments.samples > 0 {
        train(arguments, start, folder, &stem)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Parser;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        arguments: Arguments,
    }

    fn arguments(flags: &str) -> Arguments {
        Command::parse_from(format!("teach folder {flags}").split(' ')).arguments
    }

    #[test]
    fn labelling_carries_on_where_it_stopped_and_the_model_learns() {
        let teacher = Teacher::from_bytes(&teacher::made_up()).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.labels");
        let flags = "--positions 80000 --samples 300000 --batch 200 --width 128 --buckets 1 --king-buckets 2";
        label(&arguments(flags), &teacher, &path).unwrap();
        let whole = std::fs::read(&path).unwrap();
        std::fs::write(&path, &whole[..whole.len() / 2]).unwrap();
        label(&arguments(flags), &teacher, &path).unwrap();
        assert!(std::fs::read(&path).unwrap() == whole);

        let mut file = RunFile::open(&path).unwrap();
        let [held_out, studied] = [(); 2].map(|()| file.read().unwrap());
        let plain = Objective::default();
        let losses = |model| {
            [held_out, studied].map(|block| trainer::examine(&model, &block, plain).0.mean())
        };
        let untrained = || first_model(&arguments(flags)).unwrap();
        train(&arguments(flags), untrained(), folder.path(), &path).unwrap();
        let trained = Model::from_file(&network(Some(&path.with_extension("nnue"))).unwrap());
        let (before, after) = (losses(untrained().0), losses(trained));
        assert!(
            after[0] < before[0] && after[1] < before[1] / 4.0,
            "{before:?} {after:?}"
        );
    }

    #[test]
    fn labels_of_version_1_are_read() {
        let path = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/fixtures/positions-1.labels"
        );
        let mut file = RunFile::open(path.as_ref()).unwrap();
        let block = file.read().unwrap();
        assert_eq!(
            (file.blocks, block.iter().map(Run::labels).sum::<u64>()),
            (1, 4903)
        );
        assert_eq!(
            (block[0].position().occupied().len(), block[0].score()),
            (32, Some(7))
        );
    }
}
