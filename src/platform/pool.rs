//! A rayon pool that leaves no thread behind.

use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

const STACK_BYTES: usize = 8 << 20;

/// Rayon lets a dropped pool's threads end in their own time. Wine can kill a process that exits
/// while they do, so these are waited for.
pub struct JoinedPool {
    pool: Option<ThreadPool>,
    threads: Vec<JoinHandle<()>>,
}

impl JoinedPool {
    pub fn new(count: usize) -> Result<Self, ThreadPoolBuildError> {
        let mut threads = Vec::new();
        let builder = ThreadPoolBuilder::new().num_threads(count);
        let builder = builder.spawn_handler(|worker| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            threads.push(builder.spawn(|| worker.run())?);
            Ok(())
        });
        let pool = Some(builder.build()?);
        Ok(Self { pool, threads })
    }

    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        let pool = self.pool.as_ref().expect("only `drop` takes the pool");
        pool.install(work)
    }
}

impl Drop for JoinedPool {
    fn drop(&mut self) {
        self.pool = None;
        for handle in self.threads.drain(..) {
            let _ = handle.join();
        }
    }
}
