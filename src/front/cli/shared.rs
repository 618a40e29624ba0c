//! Flags and helpers that several commands share.

use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use ratatui::text::Span;
use serde::Serialize;

use crate::chess::{Game, Position};
use crate::engine::{Engine, Setting};
use crate::front::log::warn;
pub use crate::front::machine::Machine;
use crate::notation::{fen, is_command, pgn, printable_lines, text};
use crate::perft::standard_fen;

pub type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// Prints a line, and returns the error that `println!` would panic with.
macro_rules! emit {
    ($($format:tt)*) => {
        $crate::front::cli::shared::emit_lines(&format!($($format)*))
    };
}
pub(super) use emit;

pub fn emit_lines(text: &str) -> io::Result<()> {
    io::stdout().write_all((printable_lines(text) + "\n").as_bytes())
}

/// How wide a terminal shows `text`, in which an accent may take no column and a letter two.
pub fn columns(text: &str) -> usize {
    Span::from(text).width()
}

pub fn padded(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(columns(text)))
}

/// Prints one line of JSON, whose keys are in alphabetical order.
pub fn emit_json(report: &impl Serialize) -> io::Result<()> {
    let mut line = String::new();
    for letter in serde_json::to_value(report)?.to_string().chars() {
        if is_command(letter) {
            line += &format!("\\u{:04x}", u32::from(letter));
        } else {
            line.push(letter);
        }
    }
    emit!("{line}")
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
    pub fn game(&self) -> Fallible<Game> {
        self.game_of_variant(false)
    }

    pub fn game_of_variant(&self, chess960: bool) -> Fallible<Game> {
        let start = read_variant(self.fen.as_deref().unwrap_or("startpos"), chess960)?;
        Ok(pgn::read_moves(&start, &self.moves.join(" "))?)
    }
}

/// It says on standard error what it had to drop.
pub fn read_position(text: &str) -> Result<Position, fen::FenError> {
    read_variant(text, false)
}

/// Without `chess960`, the variant is guessed.
fn read_variant(text: &str, chess960: bool) -> Result<Position, fen::FenError> {
    let text = standard_fen(text).unwrap_or(text);
    let position = if chess960 {
        fen::parse_variant(text, true)?
    } else {
        fen::parse_guessing_variant(text)?
    };
    if let Some(repair) = fen::repair(text, &position) {
        warn(repair);
    }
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
    length
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(style)
}

/// A positive number of seconds.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a number of seconds above zero")
}
