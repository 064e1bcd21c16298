//! Keeps a game's own threads from using the mappers while the game quits and frees them.
//!
//! The engine frees the scene tree first, and waits for its tasks only afterwards.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Time for a task that is between two queries to begin the next.
const GRACE: Duration = Duration::from_millis(5);

/// The longest time that tasks are held. A script that waits for a task while it is freed would
/// otherwise wait for ever.
const LONGEST_HOLD: Duration = Duration::from_secs(2);

struct Tasks {
    /// The number of queries running on other threads.
    running: usize,
    has_tasks: bool,
    is_quitting: bool,
    is_holding: bool,
}

pub struct TaskGate {
    tasks: Mutex<Tasks>,
    changed: Condvar,
}

/// Counts a query as running until it is dropped.
struct RunningQuery<'a>(&'a TaskGate);

impl Drop for RunningQuery<'_> {
    fn drop(&mut self) {
        let mut tasks = self.0.tasks();
        tasks.running -= 1;
        if tasks.is_quitting {
            self.0.changed.notify_all();
        }
    }
}

impl TaskGate {
    pub const fn new() -> Self {
        Self {
            tasks: Mutex::new(Tasks {
                running: 0,
                has_tasks: false,
                is_quitting: false,
                is_holding: false,
            }),
            changed: Condvar::new(),
        }
    }

    fn tasks(&self) -> MutexGuard<'_, Tasks> {
        self.tasks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a query from a thread other than the main thread. Returns `None` instead once the game
    /// is quitting.
    pub fn pass<T>(&self, query: impl FnOnce() -> T) -> Option<T> {
        let mut before = self.tasks();
        before.has_tasks = true;
        let running = (!before.is_quitting).then(|| {
            before.running += 1;
            RunningQuery(self)
        });
        drop(before);
        let answer = running.map(|_running| query());
        // Hold the task here: back in its script, it could call a mapper that is half freed.
        let waited = self
            .changed
            .wait_timeout_while(self.tasks(), LONGEST_HOLD, |tasks| tasks.is_holding);
        waited.unwrap_or_else(PoisonError::into_inner).0.is_holding = false;
        answer
    }

    /// Call this before the tree is freed. It waits for the running queries.
    pub fn close(&self) {
        let mut tasks = self.tasks();
        (tasks.is_quitting, tasks.is_holding) = (true, true);
        if tasks.has_tasks {
            drop(self.changed.wait_while(tasks, |tasks| tasks.running > 0));
            std::thread::sleep(GRACE);
        }
    }

    /// Call this after the tree is freed.
    pub fn release(&self) {
        self.tasks().is_holding = false;
        self.changed.notify_all();
    }
}
