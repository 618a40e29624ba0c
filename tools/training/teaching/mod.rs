//! The `teach` command: makes positions, has the teacher label them, and trains a network on them.

mod course;
mod explorer;
mod lesson;
mod runs;
mod student;
mod teacher;

use std::error::Error;
use std::io::{Write, stdin, stdout};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::Zeroable;
use cavalcade::eval::Network;
use cavalcade::eval::network::checksum;
use cavalcade::eval::network::format::NetworkFile;
use cavalcade::notation::fen;
use cavalcade::platform::{CodePath, Random, dispatch};
use clap::{Args, value_parser};
use course::{Course, Syllabus};
use explorer::Explorer;
use rayon::prelude::*;
use runs::{Block, Run, RunFile};
use student::Loss;
use teacher::{Labeller, Teacher};

use crate::model::{Model, Shape};
use crate::optimiser::{Optimiser, Step};
use crate::{Growth, about, checkpoint, fraction, growth, network};

const EXTENSION: &str = "labels";
const REPORT_INTERVAL: Duration = Duration::from_secs(30);
/// Each thread makes this many blocks between writes.
const BLOCKS_AT_ONCE: usize = 16;
/// The learning rate rises over this many steps, while the optimiser learns the size of the slopes.
const WARM_UP: f32 = 100.0;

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
    growth: Growth,
    #[arg(long, default_value_t = 65_536, value_parser = value_parser!(u32).range(1..=10_000_000))]
    batch: u32,
    /// At the start; it falls in a straight line to nothing
    #[arg(long, default_value_t = 0.003, value_parser = fraction)]
    learning_rate: f32,
    #[arg(long, default_value_t = 0.02, value_parser = fraction)]
    weight_decay: f32,
    /// [default: all cores]
    #[arg(long, value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// The work matters more than its report, so a closed pipe does not stop it.
fn report(line: String) {
    let _ = writeln!(stdout(), "{line}");
}

fn print_scores(teacher: &Teacher) -> Result<(), Box<dyn Error>> {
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
fn label(arguments: &Arguments, teacher: &Teacher, path: &Path) -> Result<(), Box<dyn Error>> {
    let player = Arc::new(Network::new(&network(arguments.player.as_ref())?));
    let labels = |block: &[Run]| block.iter().map(Run::labels).sum::<u64>();
    let mut file = RunFile::resume(path).map_err(about(path))?;
    let (mut block, mut positions) = (Block::zeroed(), 0);
    for _ in 0..file.blocks {
        file.read(&mut block).map_err(about(path))?;
        positions += labels(&block);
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
fn first_model(arguments: &Arguments) -> Result<(Model, [i32; 4]), Box<dyn Error>> {
    let start = network(arguments.start.as_ref())?;
    let model = if let Some(path) = &arguments.start {
        let grown = arguments.growth.grow(&start);
        grown.map_err(about(path))?
    } else {
        let usual = Shape {
            width: 256,
            buckets: 8,
            king_buckets: growth::king_buckets(4).unwrap_or_default(),
        };
        let random = &mut Random::new(arguments.seed);
        Model::random(arguments.growth.shape_or(usual), random)
    };
    Ok((model, start.win_model))
}

fn train(
    arguments: &Arguments,
    model: Model,
    folder: &Path,
    checkpoint: &Path,
) -> Result<Model, Box<dyn Error>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(about(folder))? {
        let path = entry.map_err(about(folder))?.path();
        paths.extend((path.extension() == Some(EXTENSION.as_ref())).then_some(path));
    }
    paths.sort();
    let syllabus = Syllabus::read(&paths)?;
    let Arguments {
        samples,
        batch,
        learning_rate,
        weight_decay,
        ..
    } = *arguments;
    let (positions, start) = (syllabus.positions, model.quantised([0; 4]).to_bytes());
    let settings = format!("teach {positions} {samples} {batch} {learning_rate} {weight_decay}");
    let run = checksum(&[settings.as_bytes(), &start].concat());
    let mut optimiser = Optimiser::new(model);
    checkpoint::load(checkpoint, &mut optimiser, run)?;
    let steps = u32::try_from(samples.div_ceil(batch.into()))
        .map_err(|_| "--samples is too large for this --batch")?;
    report(format!(
        "{positions} positions to train on, from step {} of {steps}",
        optimiser.steps_done
    ));

    let (mut course, size) = (Course::new(optimiser)?, syllabus.runs_for(batch.into()));
    let (mut since, mut loss) = (Instant::now(), Loss::default());
    for done in course.optimiser.steps_done + 1..=steps {
        let left = (steps + 1 - done) as f32 / steps as f32;
        let step = Step {
            learning_rate: learning_rate * left * (done as f32 / WARM_UP).min(1.0),
            weight_decay,
            ..Step::default()
        };
        loss = loss.plus(course.learn(&syllabus, size, step));
        if since.elapsed() >= REPORT_INTERVAL || done == steps {
            let rate = loss.count as f64 / since.elapsed().as_secs_f64();
            checkpoint::save(checkpoint, &course.optimiser, run)?;
            report(format!(
                "step {done} of {steps}: validation loss {:.6}, training loss {:.6}, {rate:.0} positions a second",
                course.examine(&syllabus.held_out).mean(),
                loss.mean()
            ));
            (since, loss) = (Instant::now(), Loss::default());
        }
    }
    Ok(course.optimiser.model)
}

pub fn run(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let teacher = Teacher::open(&arguments.teacher)?;
    let Some(folder) = &arguments.folder else {
        return print_scores(&teacher);
    };
    let threads = arguments.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()?;
    let (model, win_model) = first_model(arguments)?;
    std::fs::create_dir_all(folder).map_err(about(folder))?;
    let stem = folder.join(format!("seed-{}", arguments.seed));
    label(arguments, &teacher, &stem.with_extension(EXTENSION))?;
    if arguments.samples > 0 {
        let [output, checkpoint] = ["nnue", "checkpoint"].map(|it| stem.with_extension(it));
        let model = train(arguments, model, folder, &checkpoint)?;
        let bytes = model.quantised(win_model).to_bytes();
        NetworkFile::from_bytes(&bytes)?;
        checkpoint::write_atomically(&output, &bytes)?;
        std::fs::remove_file(&checkpoint).map_err(about(&checkpoint))?;
        report(format!("wrote {}", output.display()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use cavalcade::chess::Position;
    use cavalcade::eval::Evaluator;
    use cavalcade::platform::Baseline;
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
    fn labelling_carries_on_where_it_stopped_and_the_student_learns() {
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
        let [held_out, studied] = [(); 2].map(|()| {
            let mut block = Block::zeroed();
            file.read(&mut block).unwrap();
            block
        });
        let losses = |model| {
            let mut course = Course::new(Optimiser::new(model)).unwrap();
            [held_out, studied].map(|block| course.examine(&block).mean())
        };
        let untrained = || first_model(&arguments(flags)).unwrap().0;
        let checkpoint = folder.path().join("c");
        let trained = train(&arguments(flags), untrained(), folder.path(), &checkpoint).unwrap();
        let (before, after) = (losses(untrained()), losses(trained));
        assert!(
            after[0] < before[0] && after[1] < before[1] / 4.0,
            "{before:?} {after:?}"
        );
    }

    #[test]
    fn the_student_scores_a_run_as_the_engine_does() {
        let (model, win_model) =
            first_model(&arguments("--start src/eval/network/shipped.nnue")).unwrap();
        let network = Arc::new(Network::new(&model.quantised(win_model)));
        let mut course = Course::new(Optimiser::new(model)).unwrap();
        let mut loss_with = |error: i32| {
            let label = |it: &Position| {
                Some((Evaluator::once(Baseline, it, Some(&network)).0 + error) as i16)
            };
            let (mut random, mut runs) = (Random::new(1), Vec::new());
            for plies in 0..40 {
                let mut position = Position::start().after_random_moves(plies, &mut random);
                let mut run = Run::new(&position, label(&position));
                for step in 0..20 {
                    if let Some(&mv) = random
                        .choose(&position.legal_moves())
                        .filter(|&&mv| runs::Step::can_be(mv))
                    {
                        let (next, is_played) = (position.after(mv), step % 3 == 0);
                        run.push(mv, is_played, label(&next));
                        position = if is_played { next } else { position };
                    }
                }
                runs.push(run);
            }
            course.examine(&runs).mean()
        };
        let (exact, shifted) = (loss_with(0), loss_with(20));
        assert!(exact < shifted / 50.0, "{exact} {shifted}");
    }

    #[test]
    fn labels_of_version_1_are_read() {
        let path = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/fixtures/positions-1.labels"
        );
        let (mut file, mut block) = (RunFile::open(path.as_ref()).unwrap(), Block::zeroed());
        file.read(&mut block).unwrap();
        assert_eq!(
            (file.blocks, block.iter().map(Run::labels).sum::<u64>()),
            (1, 4903)
        );
        assert_eq!((block[0].occupied().len(), block[0].score()), (32, Some(7)));
    }
}
