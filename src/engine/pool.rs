//! The search threads, which live from search to search and sleep in between.

use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use parking_lot::{Condvar, Mutex};

use super::ResourceError;
use super::running::RunningSearch;
use crate::platform::{CodePath, Pages};
use crate::search::Worker;

const STACK_BYTES: usize = if cfg!(debug_assertions) {
    16 << 20
} else {
    4 << 20
};

#[derive(Clone)]
enum ThreadCommand {
    Search(Arc<RunningSearch>),
    Forget,
    Quit,
}

/// Holds a thread's command until it has been carried out.
#[derive(Default)]
struct Desk {
    command: Mutex<Option<ThreadCommand>>,
    changed: Condvar,
}

impl Desk {
    /// Waits for the last command to be carried out, and gives the next, if any.
    fn give(&self, next: Option<ThreadCommand>) {
        let mut command = self.command.lock();
        self.changed
            .wait_while(&mut command, |command| command.is_some());
        if next.is_some() {
            *command = next;
            self.changed.notify_all();
        }
    }

    fn serve(&self, mut worker: Worker, index: usize) {
        loop {
            let mut guard = self.command.lock();
            self.changed
                .wait_while(&mut guard, |command| command.is_none());
            let command = guard.clone();
            drop(guard);
            match command {
                Some(ThreadCommand::Search(running)) => running.run(&mut worker, index),
                Some(ThreadCommand::Forget) => worker.forget(),
                _ => return,
            }
            *self.command.lock() = None;
            self.changed.notify_all();
        }
    }
}

pub struct Pool {
    path: CodePath,
    threads: Vec<(Arc<Desk>, JoinHandle<()>)>,
}

impl Pool {
    pub fn new(path: CodePath) -> Self {
        Self {
            path,
            threads: Vec::new(),
        }
    }

    /// If the system refuses, the pool keeps its old size. The threads are ready on return.
    pub fn resize(&mut self, count: usize) -> Result<(), ResourceError> {
        let old_count = self.threads.len();
        let grown = (old_count..count).try_for_each(|allowed| {
            self.spawn().map_err(|cause| ResourceError::Threads {
                allowed,
                wanted: count,
                cause,
            })
        });
        self.truncate(if grown.is_ok() { count } else { old_count });
        grown
    }

    fn spawn(&mut self) -> io::Result<()> {
        let no_memory = |_| io::ErrorKind::OutOfMemory;
        let (worker, index, desk) = (
            Worker::new(self.path).map_err(no_memory)?,
            self.threads.len(),
            Arc::new(Desk::default()),
        );
        // A thread that gets its stack but not the little more it needs would abort the process.
        drop(Pages::<u8>::zeroed(2 * STACK_BYTES).map_err(no_memory)?);
        let own_desk = desk.clone();
        let builder = thread::Builder::new()
            .name(format!("search-{index}"))
            .stack_size(STACK_BYTES);
        let handle = builder.spawn(move || own_desk.serve(worker, index))?;
        // The thread's first command maps its memory from its own core, and shows that it runs.
        desk.give(Some(ThreadCommand::Forget));
        desk.give(None);
        self.threads.push((desk, handle));
        Ok(())
    }

    fn truncate(&mut self, count: usize) {
        for (desk, handle) in self.threads.drain(count..) {
            desk.give(Some(ThreadCommand::Quit));
            let _ = handle.join();
        }
    }

    pub fn launch(&self, running: &Arc<RunningSearch>) {
        self.give_all(Some(ThreadCommand::Search(running.clone())));
    }

    pub fn forget(&self) {
        self.give_all(Some(ThreadCommand::Forget));
    }

    pub fn wait_until_idle(&self) {
        self.give_all(None);
    }

    fn give_all(&self, command: Option<ThreadCommand>) {
        for (desk, _) in &self.threads {
            desk.give(command.clone());
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.truncate(0);
    }
}
