//! A thread pool whose threads are joined when it is dropped, so the library can be unloaded.

use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// Parallel iterators. They run on the pool of the enclosing [`Workers::run`], or else on rayon's
/// global pool.
pub mod parallel {
    pub use rayon::prelude::{
        IndexedParallelIterator, IntoParallelIterator, IntoParallelRefIterator, ParallelIterator,
        ParallelSlice, ParallelSliceMut,
    };
    pub use rayon::{current_num_threads, current_thread_index};
}

/// The threads that bake, build views and search in the background.
pub struct Workers {
    // Fields drop in order: the pool tells its threads to end before they are joined.
    pool: Arc<ThreadPool>,
    _threads: JoinOnDrop,
}

/// A weak reference to a pool, for starting background jobs. The default handle has no pool.
#[derive(Clone, Default)]
pub struct WorkersHandle(Weak<ThreadPool>);

impl WorkersHandle {
    /// How many threads can work while leaving one core to the caller. It is at least 1 if there is
    /// a pool, and otherwise 0.
    pub fn spare_threads(&self) -> usize {
        self.0
            .upgrade()
            .map_or(0, |pool| pool.current_num_threads().max(2) - 1)
    }

    /// As [`Workers::run`]. With no pool, or a pool of one thread, `job` runs on the calling thread.
    pub fn run<R: Send>(&self, job: impl FnOnce() -> R + Send) -> R {
        match self
            .0
            .upgrade()
            .filter(|pool| pool.current_num_threads() > 1)
        {
            Some(pool) => pool.install(job),
            None => job(),
        }
    }

    /// Runs `copies` of `job` in the background.
    pub fn spawn_copies(&self, copies: usize, job: impl Fn() + Clone + Send + 'static) {
        if let Some(pool) = self.0.upgrade() {
            (0..copies).for_each(|_| pool.spawn(job.clone()));
        }
    }
}

struct JoinOnDrop(Vec<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            // The panic hook has already reported any panic.
            let _ = thread.join();
        }
    }
}

impl Workers {
    /// Starts `threads` threads, or one per core for 0.
    pub fn new(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        let mut handles = JoinOnDrop(Vec::new());
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            // Without a handler, a panic in a spawned job aborts the process.
            .panic_handler(drop)
            .spawn_handler(|worker| {
                let name = format!("voxnav-{}", worker.index());
                let handle = thread::Builder::new().name(name).spawn(|| worker.run())?;
                handles.0.push(handle);
                Ok(())
            })
            .build()?;
        Ok(Self {
            pool: Arc::new(pool),
            _threads: handles,
        })
    }

    pub fn handle(&self) -> WorkersHandle {
        WorkersHandle(Arc::downgrade(&self.pool))
    }

    /// Runs `job` in the background. Dropping the pool waits for it.
    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        self.pool.spawn(job);
    }

    /// Has each thread run `job` in the background.
    pub fn spawn_on_each(&self, job: fn()) {
        self.pool.spawn_broadcast(move |_| job());
    }

    /// Runs `job` on the pool and waits for it. Parallel iterators inside `job` use this pool.
    pub fn run<R: Send>(&self, job: impl FnOnce() -> R + Send) -> R {
        self.pool.install(job)
    }
}
