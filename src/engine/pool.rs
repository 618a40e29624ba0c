//! The search threads, which live from search to search and sleep in between.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};

use super::ResourceError;
use crate::eval::Network;
use crate::platform::numa::{Replica, Topology};
use crate::platform::{CodePath, Pages};
use crate::search::Worker;

const STACK_BYTES: usize = if cfg!(debug_assertions) {
    16 << 20
} else {
    4 << 20
};

/// What every thread is to do, given its worker and its number.
type Work = Arc<dyn Fn(&mut Worker, usize) + Send + Sync>;

#[derive(Default)]
struct State {
    /// Held until every thread has done it.
    work: Option<Work>,
    /// How many pieces of work have been given.
    given: u64,
    busy: usize,
    /// Threads from this number on must end.
    size: usize,
}

/// These are the standard library's: `parking_lot` would wake the threads one after another.
#[derive(Default)]
struct Signals {
    state: Mutex<State>,
    wake: Condvar,
    idle: Condvar,
}

impl Signals {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait(&self, signal: &Condvar, until: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let state = signal.wait_while(self.lock(), |state| !until(state));
        state.unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, mut worker: Worker, number: usize, mut done: u64) {
        loop {
            let state = self.wait(&self.wake, |state| {
                state.given > done || number >= state.size
            });
            let Some(work) = state.work.clone() else {
                return;
            };
            drop(state);
            work(&mut worker, number);
            drop(work);
            let mut state = self.lock();
            (done, state.busy) = (done + 1, state.busy - 1);
            if state.busy == 0 {
                state.work = None;
                self.idle.notify_all();
            }
        }
    }
}

pub struct Pool {
    pub path: CodePath,
    /// The nodes that the threads are bound to, if they are.
    pub binding: Option<Topology>,
    replicas: Vec<Arc<Replica<Network>>>,
    signals: Arc<Signals>,
    threads: Vec<JoinHandle<()>>,
}

impl Pool {
    pub fn new(
        path: CodePath,
        binding: Option<Topology>,
        count: usize,
    ) -> Result<Self, ResourceError> {
        let nodes = binding.iter().flat_map(|topology| &topology.0);
        let mut pool = Self {
            path,
            replicas: nodes.map(|_| Arc::default()).collect(),
            binding,
            signals: Arc::default(),
            threads: Vec::new(),
        };
        pool.resize(count)?;
        Ok(pool)
    }

    /// If the system refuses, the pool keeps its old size. The threads are ready on return.
    pub fn resize(&mut self, count: usize) -> Result<(), ResourceError> {
        let old_count = self.threads.len();
        self.when_idle().size = count.max(old_count);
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
        let (path, number, signals) = (self.path, self.threads.len(), self.signals.clone());
        let home = self.binding.as_ref().map(|topology| {
            let node = topology.node_of(number);
            (topology.0[node].clone(), self.replicas[node].clone())
        });
        // A thread that gets its stack but not the little more it needs would abort the process.
        drop(Pages::<u8>::zeroed(2 * STACK_BYTES).map_err(|_| io::ErrorKind::OutOfMemory)?);
        let (ready, is_ready) = mpsc::channel();
        let builder = thread::Builder::new().name(format!("search-{number}"));
        let handle = builder.stack_size(STACK_BYTES).spawn(move || {
            // Memory lies near the thread that first touches it, so binding comes first.
            let replica = home.map(|(node, replica)| {
                node.bind_this_thread();
                replica
            });
            if let Ok(mut worker) = Worker::new(path) {
                worker.forget();
                worker.replica = replica;
                let done = signals.lock().given;
                let _ = ready.send(());
                signals.serve(worker, number, done);
            }
        })?;
        is_ready.recv().map_err(|_| io::ErrorKind::OutOfMemory)?;
        self.threads.push(handle);
        Ok(())
    }

    fn truncate(&mut self, count: usize) {
        self.when_idle().size = count;
        self.signals.wake.notify_all();
        for handle in self.threads.drain(count..) {
            let _ = handle.join();
        }
    }

    /// Wakes all the threads at once to do `work`, as soon as they have done the last.
    pub fn start(&self, work: impl Fn(&mut Worker, usize) + Send + Sync + 'static) {
        let mut state = self.when_idle();
        state.work = Some(Arc::new(work));
        state.busy = self.threads.len();
        state.given += 1;
        drop(state);
        self.signals.wake.notify_all();
    }

    pub fn wait_until_idle(&self) {
        drop(self.when_idle());
    }

    fn when_idle(&self) -> MutexGuard<'_, State> {
        self.signals
            .wait(&self.signals.idle, |state| state.busy == 0)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.truncate(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::numa::Node;
    use itertools::Itertools;

    /// What `look` sees on each thread.
    fn on_each_thread<T: Send + 'static>(pool: &Pool, look: fn(&Worker) -> T) -> Vec<T> {
        let (sender, seen) = mpsc::channel();
        pool.start(move |worker, number| sender.send((number, look(worker))).unwrap());
        let seen = seen.iter().sorted_by_key(|&(number, _)| number);
        seen.map(|(_, sight)| sight).collect()
    }

    #[test]
    fn every_thread_does_each_piece_of_work_once_as_the_pool_grows_and_shrinks() {
        let mut pool = Pool::new(CodePath::chosen(), None, 1).unwrap();
        for size in [1, 5, 2, 9, 9, 1] {
            pool.resize(size).unwrap();
            assert_eq!(
                on_each_thread(&pool, |worker| worker.replica.is_none()),
                vec![true; size]
            );
        }
    }

    #[test]
    fn each_made_up_node_has_its_own_threads_and_its_own_network() {
        let processors = || Topology::detect().0.into_iter().map(|node| node.0).concat();
        let all = processors();
        let nodes = [all.first(), all.last()].map(|one| Node(vec![one.copied().unwrap_or(0)]));
        let pool = Pool::new(CodePath::chosen(), Some(Topology(nodes.to_vec())), 4).unwrap();
        let copies = on_each_thread(&pool, |worker| {
            worker.replica.as_ref().unwrap().of(&Network::embedded())
        });
        let [a, b, c, d] = [0, 1, 2, 3].map(|thread| Arc::as_ptr(&copies[thread]));
        assert!(a == c && b == d && a != b && a != Arc::as_ptr(&Network::embedded()));
        if cfg!(target_os = "linux") {
            let own = on_each_thread(&pool, |_| Topology::detect().0);
            assert_eq!(own, [0, 1, 0, 1].map(|node| vec![nodes[node].clone()]));
            assert_eq!(processors(), all);
        }
    }
}
