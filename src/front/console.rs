//! The standard streams, for a front end that must listen to its client and its engine at once.

use std::fmt::Display;
use std::io::{self, Write};

use crossbeam::channel::{Receiver, bounded, never, select_biased};

use crate::engine::Report;
use crate::front::options::ProtocolEngine;
use crate::notation::text::{Lines, TextLine, TooLong};

/// How many lines the reader may be ahead by, which bounds the memory that input can take.
const READ_AHEAD: usize = 8;

pub enum Event {
    Line(Result<String, TooLong>),
    EndOfInput,
    Report(Report),
}

pub struct Console {
    input: Receiver<Result<String, TooLong>>,
}

impl Console {
    /// Reads standard input on a thread of its own.
    pub fn from_stdin() -> io::Result<Self> {
        let (sender, input) = bounded(READ_AHEAD);
        std::thread::Builder::new()
            .name("input".into())
            .spawn(move || {
                let lines = Lines::conversation(io::stdin().lock()).map_while(Result::ok);
                lines
                    .map(|TextLine { text, .. }| text)
                    .try_for_each(|line| sender.send(line))
            })?;
        Ok(Self { input })
    }

    /// Takes `lines` as all the input.
    pub fn from_lines(lines: Vec<String>) -> Self {
        let (sender, input) = bounded(lines.len());
        let _ = lines.into_iter().try_for_each(|line| sender.send(Ok(line)));
        Self { input }
    }

    /// Waits for whatever comes next. The end of input comes once.
    pub fn next_event(&mut self, engine: &ProtocolEngine) -> Event {
        select_biased! {
            recv(engine.reports()) -> report => report.map_or(Event::EndOfInput, Event::Report),
            recv(self.input) -> line => {
                match &line {
                    Ok(Ok(text)) => log(engine, ">>", text),
                    Ok(Err(TooLong)) => log(engine, ">>", TooLong),
                    Err(_) => self.input = never(),
                }
                line.map_or(Event::EndOfInput, Event::Line)
            }
        }
    }
}

/// Sends `text` and a newline to the client, in one write.
pub fn say(engine: &ProtocolEngine, text: impl Display) -> io::Result<()> {
    let text = format!("{text}\n");
    io::stdout().write_all(text.as_bytes())?;
    text.lines().for_each(|line| log(engine, "<<", line));
    Ok(())
}

fn log(engine: &ProtocolEngine, direction: &str, line: impl Display) {
    if let Some(mut file) = engine.options().log.as_ref() {
        // A full disk is no reason to lose the game.
        let _ = file.write_all(format!("{direction} {line}\n").as_bytes());
    }
}
