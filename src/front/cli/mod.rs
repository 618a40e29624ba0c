//! The command line.

mod analyse;
mod bench;
mod choose;
mod perft;
mod play;
mod shared;
mod show;

use std::ffi::{OsStr, OsString};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use super::benchmark::Speedtest;
use super::console::{Console, Event};
use super::log::{Log, warn};
use super::uci::{self, command::Verb};
use super::{Fallible, xboard};
use crate::engine::Engine;
use crate::platform::{CodePath, is_closed_pipe};

/// Whether everything went well, or what stopped the command.
type Outcome = Fallible<bool>;

/// A fast chess engine. With no command it speaks UCI, or XBoard if it is first sent "xboard".
#[derive(Parser)]
#[command(
    name = "cavalcade",
    version,
    after_help = "\
Examples:
  cavalcade play
  cavalcade perft 6 --threads 2
  cavalcade go depth 12
  cavalcade \"position startpos moves e2e4\" \"go depth 12\"    (UCI commands, in turn)"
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
    Speedtest(Speedtest),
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
            // clap counts `--help` as an error of code 0, and quotes arguments as they came.
            if let Some(usage) = cause.downcast_ref::<clap::Error>() {
                if usage.use_stderr() {
                    usage.to_string().lines().for_each(warn);
                } else {
                    let _ = usage.print();
                }
                return ExitCode::from(usage.exit_code() as u8);
            }
            warn(format_args!("error: {cause}"));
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
        Some(first) if is_uci_command(first) => {
            return converse(Console::from_arguments(&uci_commands(&arguments[1..])));
        }
        Some(_) => {}
    }
    match Arguments::try_parse_from(arguments)?.command {
        Command::Play(command) => command.run(),
        Command::Show(command) => command.run(),
        Command::Choose(command) => command.run(),
        Command::Analyse(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Speedtest(command) => {
            command.run(shared::open, &Log::default(), &mut || false)?;
            Ok(true)
        }
        Command::Perft(command) => command.run(),
        Command::Perftree(command) => command.run(),
    }
}

fn verb_of(argument: &OsStr) -> Option<Verb> {
    let text = argument.to_string_lossy();
    text.split_whitespace().next()?.parse().ok()
}

/// These three, when bare, are subcommands.
fn is_uci_command(argument: &OsStr) -> bool {
    !["bench", "speedtest", "help"]
        .map(OsStr::new)
        .contains(&argument)
        && verb_of(argument).is_some()
}

/// An argument that starts with a UCI word starts a command, and others carry on the one before.
fn uci_commands(arguments: &[OsString]) -> Vec<OsString> {
    let (mut commands, mut is_in_option) = (Vec::<OsString>::new(), false);
    for (index, argument) in arguments.iter().enumerate() {
        // An option's name or value may be a UCI word, as in `Debug Log File`.
        let is_word = !argument.as_encoded_bytes().contains(&b' ');
        let follows_value = index > 0 && arguments[index - 1] == "value";
        let continues = follows_value || is_in_option && is_word || verb_of(argument).is_none();
        let takes_more = |last: &&mut OsString| verb_of(last).is_some_and(Verb::takes_arguments);
        match commands.last_mut().filter(takes_more) {
            Some(last) if continues => last.extend([OsStr::new(" "), argument]),
            _ => commands.push(argument.clone()),
        }
        is_in_option = argument == "setoption" || is_in_option && continues && !follows_value;
    }
    commands
}

fn converse(mut console: Console) -> Outcome {
    match console.next_event(None, &Log::default(), false) {
        Event::Line(Ok(line)) if line.text == "xboard" => xboard::serve(Engine::new()?, console)?,
        first => uci::serve(console, first)?,
    }
    Ok(true)
}
