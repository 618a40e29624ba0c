//! The command line.

mod analyse;
mod bench;
mod choose;
mod perft;
mod play;
mod shared;
mod show;

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use super::console::{Console, Event};
use super::options::ProtocolEngine;
use super::uci::{self, command::Verb};
use super::xboard;
use crate::platform::{CodePath, is_closed_pipe};

/// Whether everything went well, or what stopped the command.
type Outcome = Result<bool, Box<dyn Error + Send + Sync>>;

/// A fast chess engine. With no command it speaks UCI, or XBoard if it is first sent "xboard".
#[derive(Parser)]
#[command(
    name = "cavalcade",
    version,
    after_help = "\
Examples:
  cavalcade play
  cavalcade perft 6 --threads 2
  cavalcade \"position startpos moves e2e4\" \"go depth 12\"    (each argument is a UCI command)"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Play(play::Play),
    Show(show::Show),
    Choose(choose::Choose),
    Analyse(analyse::Analyse),
    Bench(bench::Bench),
    Speedtest(bench::Speedtest),
    Perft(perft::Arguments),
    Perftree(perft::Perftree),
}

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    match dispatch(arguments) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        // The reader has gone, as `head` does. There is nobody left to tell.
        Err(cause) if cause.downcast_ref().is_some_and(is_closed_pipe) => ExitCode::SUCCESS,
        Err(cause) => {
            // clap has its own way to print, and counts `--help` as an error of code 0.
            if let Some(usage) = cause.downcast_ref::<clap::Error>() {
                let _ = usage.print();
                return ExitCode::from(usage.exit_code() as u8);
            }
            let _ = writeln!(io::stderr(), "error: {cause}");
            ExitCode::from(2)
        }
    }
}

fn dispatch(arguments: Vec<OsString>) -> Outcome {
    if let Some(cause) = CodePath::override_error() {
        return Err(cause.into());
    }
    match arguments.get(1) {
        None => return converse(Console::from_stdin()?),
        Some(first) if is_uci_command(&first.to_string_lossy()) => {
            return converse(Console::from_arguments(&arguments[1..]));
        }
        Some(_) => {}
    }
    match Arguments::try_parse_from(arguments)?.command {
        Command::Play(command) => command.run(),
        Command::Show(command) => command.run(),
        Command::Choose(command) => command.run(),
        Command::Analyse(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Speedtest(command) => command.run(),
        Command::Perft(command) => command.run(),
        Command::Perftree(command) => command.run(),
    }
}

/// Bare `bench` is the subcommand, which takes flags.
fn is_uci_command(argument: &str) -> bool {
    argument != "bench"
        && argument
            .split_whitespace()
            .next()
            .and_then(Verb::named)
            .is_some()
}

fn converse(mut console: Console) -> Outcome {
    let engine = ProtocolEngine::new()?;
    match console.next_event(&engine, false) {
        Event::Line(Ok(line)) if line == "xboard" => xboard::serve(engine, console)?,
        first => uci::serve(engine, console, first)?,
    }
    Ok(true)
}
