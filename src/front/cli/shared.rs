//! Flags and helpers that several commands share.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use ratatui::text::Span;
use serde_json::Value;

use crate::chess::{Game, Position};
use crate::engine::{Engine, Setting};
use crate::front::log::warn;
use crate::front::{Fallible, json};
use crate::notation::{fen, pgn, text};
use crate::perft::standard_fen;

/// Prints a line, and returns the error that `println!` would panic with.
macro_rules! emit {
    ($($format:tt)*) => {
        $crate::front::log::Log::default().say(format_args!($($format)*))
    };
}
pub(super) use emit;

/// How wide a terminal shows `text`, in which an accent may take no column and a letter two.
pub fn columns(text: &str) -> usize {
    Span::from(text).width()
}

pub fn padded(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(columns(text)))
}

pub fn emit_json(result: &Value) -> io::Result<()> {
    emit!("{}", json::line(result))
}

#[derive(Args, Clone)]
pub struct NetworkFlag {
    /// The network to use [default: the one that is built in]
    #[arg(long, value_name = "FILE")]
    eval_file: Option<PathBuf>,
}

impl NetworkFlag {
    pub fn setting(&self) -> Setting {
        Setting::EvalFile(self.eval_file.clone().unwrap_or_default())
    }
}

#[derive(Args)]
pub struct Start {
    /// The position: a FEN, or a name such as kiwipete or position3 [default: the start]
    #[arg(long)]
    pub fen: Option<String>,
    /// Moves to play from it first, such as e2e4, Nf3 or "1.e4 e5 2.Nf3"
    #[arg(long, num_args = 1.., value_name = "M")]
    pub moves: Vec<String>,
}

impl Start {
    /// Without `chess960`, the variant is guessed.
    pub fn game(&self, chess960: bool) -> Fallible<Game> {
        let start = read_position(self.fen.as_deref().unwrap_or("startpos"), chess960)?;
        Ok(pgn::read_moves(&start, &self.moves.join(" "))?)
    }
}

/// It says on standard error what it had to drop.
pub fn read_position(text: &str, chess960: bool) -> Result<Position, fen::FenError> {
    let text = standard_fen(text).unwrap_or(text);
    let (position, repair) = fen::read(text, chess960.then_some(true))?;
    repair.inspect(|repair| warn(repair));
    Ok(position)
}

/// An engine with these settings.
pub fn engine_with(settings: &[Setting]) -> Fallible<Engine> {
    let mut engine = Engine::new()?;
    for setting in settings {
        engine.set(setting.clone())?;
    }
    Ok(engine)
}

/// A file whose errors give its name.
struct NamedFile {
    name: String,
    input: Box<dyn Read + Send>,
}

impl Read for NamedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input
            .read(buffer)
            .map_err(|cause| unreadable(&self.name, &cause))
    }
}

fn unreadable(name: &str, cause: &io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot read {name}: {cause}"))
}

/// A file, or standard input for `-`.
pub fn file_or_input(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(path)?),
    })
}

/// The text of [`file_or_input`].
pub fn open(path: &Path) -> io::Result<impl BufRead + Send + use<>> {
    let name = path.display().to_string();
    let input = file_or_input(path).map_err(|cause| unreadable(&name, &cause))?;
    Ok(text::decoded(NamedFile { name, input }))
}

/// A bar on standard error, drawn only if that is a terminal. Without a length it only counts.
pub fn progress_bar(length: Option<u64>) -> ProgressBar {
    let template = if length.is_some() {
        "{wide_bar} {percent}%  {elapsed} gone, {eta} left"
    } else {
        "{spinner} {pos} done in {elapsed}"
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(length, ProgressDrawTarget::stderr()).with_style(style)
}

/// A positive number of seconds.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse().map(Duration::try_from_secs_f64) {
        Ok(Ok(duration)) if !duration.is_zero() => Ok(duration),
        _ => Err("expected a number of seconds above zero"),
    }
}
