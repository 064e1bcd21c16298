//! Keeps a game's own threads off the mappers while a game that quits frees them.
//!
//! The engine frees the scene tree first, and waits for its tasks only afterwards.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Time for a task that is between two queries to begin the next.
const GRACE: Duration = Duration::from_millis(5);

/// The longest that tasks are held. A script that waits for one as it is freed would otherwise wait for ever.
const LONGEST_HOLD: Duration = Duration::from_secs(2);

struct Tasks {
    /// The queries that other threads are in.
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

    /// Runs a query on another thread than the main one. Once the game quits, it gives `None` instead.
    pub fn pass<T>(&self, query: impl FnOnce() -> T) -> Option<T> {
        let mut before = self.tasks();
        before.has_tasks = true;
        let running = (!before.is_quitting).then(|| {
            before.running += 1;
            RunningQuery(self)
        });
        drop(before);
        let answer = running.map(|_running| query());
        // Back in its script, the task could call a mapper that is half freed.
        let waited = self
            .changed
            .wait_timeout_while(self.tasks(), LONGEST_HOLD, |tasks| tasks.is_holding);
        waited.unwrap_or_else(PoisonError::into_inner).0.is_holding = false;
        answer
    }

    /// Comes before the tree is freed. It waits for the queries that are running.
    pub fn close(&self) {
        let mut tasks = self.tasks();
        (tasks.is_quitting, tasks.is_holding) = (true, true);
        if tasks.has_tasks {
            drop(self.changed.wait_while(tasks, |tasks| tasks.running > 0));
            std::thread::sleep(GRACE);
        }
    }

    /// Comes once the tree is freed.
    pub fn release(&self) {
        self.tasks().is_holding = false;
        self.changed.notify_all();
    }
}
