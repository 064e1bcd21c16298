//! Runs jobs in turns on worker threads.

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
    /// Numbers submissions and turns across all threads, to put them in order.
    sequence: AtomicU64,
}

struct PoolState<T> {
    queue: JobQueue<T>,
    /// The jobs that can't continue on a worker. The main thread collects them.
    returned: Vec<Box<Job<T>>>,
    /// The jobs that a worker is running now, without those that were cancelled during their turn.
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

    /// Takes the jobs that the workers have returned. Unless `stays_open` is set, every job is
    /// returned: queued jobs now, and running jobs at the end of their turns.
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

    /// Takes a job out of the queue. A running job is returned through [`Self::collect`] after its
    /// turn instead.
    pub fn remove(&self, ticket: Ticket) -> Option<Box<Job<T>>> {
        let mut state = self.lock();
        state.running.retain(|other| *other != ticket);
        state.queue.remove(ticket)
    }

    /// Runs turns until the queue is empty.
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
                next = job.stride(self.frame.load(Relaxed), false, &mut now, &clock);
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
    /// Queues jobs, and starts as many spare threads as the queue can keep busy.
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
