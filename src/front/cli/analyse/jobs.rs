//! Many searches at once, whose findings come back in the order of the input.

use std::io;
use std::sync::Arc;
use std::thread;

use crossbeam::channel::{Receiver, Sender, bounded};

use crate::engine::Engine;
use crate::front::log::warn;
use crate::search::Limits;

/// How many tasks each job may be ahead of the output. This is what keeps memory flat.
const BACKLOG_PER_JOB: usize = 16;

/// A line of EPD, or a game.
pub trait Subject: Send + Sync + 'static {
    type Task: Send;
    type Finding: Send;

    /// How many findings there will be.
    fn size(&self) -> usize;

    fn tasks(&self) -> impl Iterator<Item = Self::Task>;

    /// It must start from an empty table, so that it does not matter which job takes it.
    fn perform(task: &Self::Task, engine: &mut Engine, limits: &Limits) -> Vec<Self::Finding>;
}

/// A subject, or what is wrong with it, unless the file could not be read.
pub type Reading<S> = io::Result<Result<S, String>>;

pub type Readings<S> = Box<dyn Iterator<Item = Reading<S>> + Send>;

pub struct Searches<S: Subject> {
    pub subjects: Receiver<Reading<Arc<S>>>,
    /// Each task's findings have a channel of their own, and those channels queue in input order.
    findings: Receiver<Receiver<Vec<S::Finding>>>,
}

impl<S: Subject> Searches<S> {
    pub fn start(
        engines: Vec<Engine>,
        limits: &Limits,
        mut input: impl Iterator<Item = Reading<S>> + Send + 'static,
    ) -> io::Result<Self> {
        let (assign, assignments) = bounded::<(S::Task, Sender<_>)>(engines.len());
        let (announce, subjects) = bounded(engines.len() * BACKLOG_PER_JOB);
        let (expect, findings) = bounded(engines.len() * BACKLOG_PER_JOB);
        // A send fails only once the output has ended.
        for mut engine in engines {
            let (assignments, limits) = (assignments.clone(), limits.clone());
            thread::Builder::new().spawn(move || {
                assignments.iter().try_for_each(|(task, deliver)| {
                    let findings = S::perform(&task, &mut engine, &limits);
                    engine.take_messages().iter().for_each(warn);
                    deliver.send(findings).ok()
                })
            })?;
        }
        let hand_out = move |reading: Reading<S>| {
            let reading = reading.map(|subject| subject.map(Arc::new));
            let subject = reading.iter().flatten().next().cloned();
            announce.send(reading).ok()?;
            for task in subject.iter().flat_map(|subject| subject.tasks()) {
                let (deliver, finding) = bounded(1);
                expect.send(finding).ok()?;
                assign.send((task, deliver)).ok()?;
            }
            Some(())
        };
        thread::Builder::new().spawn(move || input.try_for_each(hand_out))?;
        Ok(Self { subjects, findings })
    }

    /// Waits for each finding of the subject that was given last.
    pub fn findings(&self, subject: &S) -> impl Iterator<Item = S::Finding> {
        let tasks = self.findings.iter().flat_map(|task| task.recv());
        tasks.flatten().take(subject.size())
    }
}
