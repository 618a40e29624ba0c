//! The standard streams, for a front end that must listen to its client and its engine at once.

use std::ffi::OsString;
use std::io::{self, BufRead};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, TryRecvError, bounded, never, select_biased};

use super::line::Line;
use super::log::Log;

use super::queue::{Input, Queue, Urgency};
use crate::engine::{Engine, Report};
use crate::notation::text::Lines;

/// How many lines the reader may be ahead of the queue by.
const READ_AHEAD: usize = 8;
/// Scripts send `quit` right behind a short perft or bench, and still expect its result.
const PATIENCE: Duration = Duration::from_millis(500);

pub enum Event {
    Line(Input),
    Report(Report),
    /// A waiting command has made the search's answer unwanted.
    Abandon,
    /// Every command has had its turn, and no more will come.
    EndOfInput,
}

pub struct Console {
    /// None once the input has ended.
    input: Option<Receiver<Input>>,
    queue: Queue,
    /// The protocol sets this for the lines still to come.
    pub urgency_of: fn(&str) -> Urgency,
    /// How long a task may run although a later command asks to end it.
    patience: Duration,
}

impl Console {
    /// Reads standard input on a thread of its own.
    pub fn from_stdin() -> io::Result<Self> {
        let (sender, input) = bounded(READ_AHEAD);
        std::thread::Builder::new()
            .name("input".into())
            .spawn(move || lines(io::stdin().lock()).try_for_each(|line| sender.send(line)))?;
        Ok(Self::new(input, PATIENCE))
    }

    /// Takes each argument as a line. OpenBench ends them with `quit`, so that cuts no task short.
    pub fn from_arguments(arguments: &[OsString]) -> Self {
        let bytes = arguments.iter().map(|argument| argument.as_encoded_bytes());
        let lines: Vec<_> = bytes.flat_map(lines).collect();
        let (sender, input) = bounded(lines.len());
        let _ = lines.into_iter().try_for_each(|line| sender.send(line));
        Self::new(input, Duration::MAX)
    }

    fn new(input: Receiver<Input>, patience: Duration) -> Self {
        Self {
            input: Some(input),
            queue: Queue::default(),
            urgency_of: |_| Urgency::Waits,
            patience,
        }
    }

    /// Waits for whatever comes next. While the client is owed an answer, lines are read ahead, and
    /// the search is stopped if one of them asks for that, or if none could end it otherwise.
    pub fn next_event(&mut self, engine: Option<&Engine>, log: &Log, is_searching: bool) -> Event {
        let reports = engine.map_or_else(never, |it| it.reports().clone());
        loop {
            if let Some(event) = self.due_event(engine, is_searching) {
                return event;
            }
            let input = self.input.clone().filter(|_| !self.queue.is_full());
            let input = input.unwrap_or_else(never);
            select_biased! {
                recv(reports) -> report => {
                    return report.map_or(Event::EndOfInput, Event::Report);
                }
                recv(input) -> line => self.receive(line.ok(), log),
            }
        }
    }

    fn due_event(&mut self, engine: Option<&Engine>, is_searching: bool) -> Option<Event> {
        if !is_searching {
            let end = self.input.is_none().then_some(Event::EndOfInput);
            return self.queue.pop().map(Event::Line).or(end);
        } else if let Some(line) = self.queue.pop_concurrent() {
            return Some(Event::Line(line));
        } else if self.is_answer_unwanted() {
            return Some(Event::Abandon);
        }
        let is_cut_off =
            self.input.is_none() || self.queue.is_full() || self.queue.barrier().is_some();
        if let Some(engine) = engine
            && (self.queue.first_ending().is_some() || is_cut_off && engine.needs_release())
        {
            engine.stop();
        }
        None
    }

    /// Whether a search would be abandoned as soon as it began.
    pub fn is_answer_unwanted(&self) -> bool {
        self.queue.first_ending() == Some(Urgency::Abandons)
    }

    /// For a long task that is no search, and starts now, to ask every so often whether to stop.
    pub fn watch(&mut self, log: Log) -> impl FnMut() -> bool {
        let started = Instant::now();
        move || {
            while let Some(input) = self.input.as_ref().filter(|_| !self.queue.is_full()) {
                match input.try_recv() {
                    Err(TryRecvError::Empty) => break,
                    line => self.receive(line.ok(), &log),
                }
            }
            self.queue.pass_to_barrier();
            let ending = self.queue.first_ending();
            let is_overdue = ending.is_some() && started.elapsed() >= self.patience;
            if is_overdue && ending == Some(Urgency::Quits) {
                self.patience = Duration::ZERO;
            }
            is_overdue || self.queue.barrier() == Some(Urgency::Stops)
        }
    }

    fn receive(&mut self, line: Option<Input>, log: &Log) {
        match line {
            Some(Ok(line)) => {
                log.note(">>", &line.text);
                self.queue.push((self.urgency_of)(&line.text), Ok(line));
            }
            Some(Err(cause)) => {
                log.note(">>", cause);
                self.queue.push(Urgency::Waits, Err(cause));
            }
            None => self.input = None,
        }
    }
}

/// The lines that are not blank.
fn lines(input: impl BufRead) -> impl Iterator<Item = Input> {
    let mut input = Lines::conversation(input);
    let lines = std::iter::from_fn(move || input.next_bytes().ok()?);
    lines.filter_map(|line| line.map(|bytes| Line::new(&bytes)).transpose())
}
