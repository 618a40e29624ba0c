//! Many searches at once, whose findings come back in the order of the file.

use std::io;
use std::sync::Arc;
use std::thread;

use crossbeam::channel::{Receiver, RecvError, Sender, bounded};

use super::finding::Finding;
use crate::chess::Game;
use crate::engine::Engine;
use crate::search::Limits;

/// How many searches each job may be ahead of the output. This is what keeps memory flat.
const BACKLOG_PER_JOB: usize = 16;

/// A line of EPD, or a game.
pub trait Subject: Send + Sync + 'static {
    /// Each position to search, with the moves that matter to it.
    fn positions(&self) -> impl Iterator<Item = Game>;

    /// How many of those there are.
    fn searches(&self) -> usize;
}

/// A subject, or what is wrong with it, unless the file could not be read.
type Reading<S> = io::Result<Result<S, String>>;

pub struct Searches<S> {
    subjects: Receiver<Reading<Arc<S>>>,
    /// Each finding has a channel of its own, and those channels queue in input order.
    findings: Receiver<Receiver<Finding>>,
}

impl<S: Subject> Searches<S> {
    pub fn start(
        engines: Vec<Engine>,
        limits: &Limits,
        mut input: impl Iterator<Item = Reading<S>> + Send + 'static,
    ) -> io::Result<Self> {
        let (assign, assignments) = bounded(engines.len());
        let (announce, subjects) = bounded(engines.len() * BACKLOG_PER_JOB);
        let (expect, findings) = bounded(engines.len() * BACKLOG_PER_JOB);
        for engine in engines {
            let (assignments, limits) = (assignments.clone(), limits.clone());
            thread::Builder::new().spawn(move || work(engine, &assignments, &limits))?;
        }
        // A send fails only once the output has ended.
        let hand_out = move |reading: Reading<S>| {
            let reading = reading.map(|subject| subject.map(Arc::new));
            let subject = reading.iter().flatten().next().cloned();
            announce.send(reading).ok()?;
            for game in subject.iter().flat_map(|subject| subject.positions()) {
                let (deliver, finding) = bounded(1);
                expect.send(finding).ok()?;
                assign.send((game, deliver)).ok()?;
            }
            Some(())
        };
        thread::Builder::new().spawn(move || input.try_for_each(hand_out))?;
        Ok(Self { subjects, findings })
    }

    pub fn next_subject(&self) -> Option<Reading<Arc<S>>> {
        self.subjects.recv().ok()
    }

    /// Waits for each finding of the subject that was given last.
    pub fn findings(&self, subject: &S) -> impl Iterator<Item = Result<Finding, RecvError>> {
        (0..subject.searches()).map(|_| self.findings.recv()?.recv())
    }
}

/// Each search starts clean, so that results do not depend on which job took which position.
fn work(mut engine: Engine, assignments: &Receiver<(Game, Sender<Finding>)>, limits: &Limits) {
    for (game, deliver) in assignments {
        engine.new_game();
        let answer = engine.search(&game, limits.clone());
        if deliver.send(Finding::new(&game, &answer)).is_err() {
            break;
        }
    }
}
