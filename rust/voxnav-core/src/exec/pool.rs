//! Gives tasks their turns on worker threads.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::job::{Job, JobStatus, Ticket};
use super::queue::JobQueue;
use crate::exec::WorkersHandle;

pub(super) struct Pool<T> {
    state: Mutex<PoolState<T>>,
    pub frame: AtomicU64,
    /// Counts submissions and turns, on any thread, to put them in order.
    sequence: AtomicU64,
}

struct PoolState<T> {
    queue: JobQueue<T>,
    /// The jobs that can't go on here, for the main thread to collect.
    returned: Vec<Box<Job<T>>>,
    /// The jobs whose turn it is, unless they were cancelled since it began.
    running: Vec<Ticket>,
    is_open: bool,
    threads: usize,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        let state = PoolState {
            queue: JobQueue::default(),
            returned: Vec::new(),
            running: Vec::new(),
            is_open: false,
            threads: 0,
        };
        Self {
            state: Mutex::new(state),
            frame: AtomicU64::new(0),
            sequence: AtomicU64::new(0),
        }
    }
}

impl<T> Pool<T> {
    fn lock(&self) -> MutexGuard<'_, PoolState<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn next_in_sequence(&self) -> u64 {
        self.sequence.fetch_add(1, Relaxed)
    }

    /// Takes the jobs that came back. Unless the pool stays open, all do, at the end of their turns.
    pub fn collect(&self, stays_open: bool) -> Vec<Box<Job<T>>> {
        let state = &mut *self.lock();
        state.is_open = stays_open;
        if !stays_open {
            state.returned.extend(state.queue.take_all());
        }
        std::mem::take(&mut state.returned)
    }

    pub fn is_open(&self) -> bool {
        self.lock().is_open
    }

    /// Takes a job out of the queue. One that is having its turn comes back after that.
    pub fn remove(&self, ticket: Ticket) -> Option<Box<Job<T>>> {
        let mut state = self.lock();
        state.running.retain(|other| *other != ticket);
        state.queue.remove(ticket)
    }

    /// Runs turns until none is left.
    fn work(&self) {
        let clock = Instant::now();
        let mut state = self.lock();
        while let Some(mut job) = state.queue.pop() {
            state.running.push(job.ticket);
            drop(state);
            job.task.set_on_worker(true);
            let mut now = clock.elapsed();
            let mut next = JobStatus::RestOfTurn;
            while next == JobStatus::RestOfTurn {
                next = job.stride(self.frame.load(Relaxed), &mut now, &clock);
            }
            job.task.set_on_worker(false);
            job.last_turn = self.next_in_sequence();
            state = self.lock();
            let is_wanted = state
                .running
                .extract_if(.., |ticket| *ticket == job.ticket)
                .count()
                > 0;
            match next == JobStatus::AnotherTurn && state.is_open && is_wanted {
                true => state.queue.push(job),
                false => state.returned.push(job),
            }
        }
        state.threads -= 1;
    }
}

impl<T: Send + 'static> Pool<T> {
    /// Hands jobs over, and sets as many threads to work as they can use.
    pub fn send(
        self: &Arc<Self>,
        jobs: impl Iterator<Item = Box<Job<T>>>,
        workers: &WorkersHandle,
    ) {
        let state = &mut *self.lock();
        jobs.for_each(|job| state.queue.push(job));
        let more = workers
            .spare_threads()
            .saturating_sub(state.threads)
            .min(state.queue.len());
        state.threads += more;
        let pool = self.clone();
        workers.spawn_copies(more, move || pool.work());
    }
}
