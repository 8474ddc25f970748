//! The threads of one job. The library never uses rayon's global pool, which would outlive the job
//! in a program that embeds it, and hang in one that forks.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

pub(crate) struct Threads {
    /// 0 for one a core.
    count: usize,
    /// Started when it is first needed.
    pool: OnceLock<Option<ThreadPool>>,
}

impl Threads {
    pub fn new(count: usize) -> Threads {
        Threads { count, pool: OnceLock::new() }
    }

    /// `None` if the caller's thread does all the work: by choice, or since the system gives no more.
    fn pool(&self) -> Option<&ThreadPool> {
        let start = || ThreadPoolBuilder::new().num_threads(self.count).build().ok();
        if self.count == 1 { None } else { self.pool.get_or_init(start).as_ref() }
    }

    /// Runs `work` once on each thread.
    pub fn on_each<T: Send>(&self, work: impl Fn() -> T + Sync) -> Vec<T> {
        match self.pool() {
            Some(pool) => pool.broadcast(|_| work()),
            None => vec![work()],
        }
    }

    /// Runs both, side by side if there is a thread to spare.
    pub fn join<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match self.pool() {
            Some(pool) => pool.join(a, b),
            None => (a(), b()),
        }
    }
}
