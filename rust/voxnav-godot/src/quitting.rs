//! Keeps a game's own threads off the mappers while a game that quits frees them.
//!
//! The engine frees the scene tree first, and waits for its tasks only afterwards.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::threads;

/// Time for a task that is between two queries to begin the next.
const GRACE: Duration = Duration::from_millis(5);

/// The longest that tasks are held. A script that waits for one as it is freed would otherwise wait for ever.
const LONGEST_HOLD: Duration = Duration::from_secs(2);

struct State {
    /// The queries that other threads are in.
    running: usize,
    has_tasks: bool,
    is_quitting: bool,
    is_holding: bool,
}

static STATE: Mutex<State> = Mutex::new(State {
    running: 0,
    has_tasks: false,
    is_quitting: false,
    is_holding: false,
});
static CHANGED: Condvar = Condvar::new();

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Counts a query as running until it is dropped.
struct Running;

impl Drop for Running {
    fn drop(&mut self) {
        state().running -= 1;
        CHANGED.notify_all();
    }
}

/// Runs a query that uses a mapper. On another thread, once the game quits, it gives `None` instead.
pub fn guarded<T>(query: impl FnOnce() -> T) -> Option<T> {
    if threads::is_main() {
        return Some(query());
    }
    let mut before = state();
    before.has_tasks = true;
    let running = (!before.is_quitting).then(|| {
        before.running += 1;
        Running
    });
    drop(before);
    let answer = running.map(|_running| query());
    // Back in its script, the task could call a mapper that is half freed.
    let waited = CHANGED.wait_timeout_while(state(), LONGEST_HOLD, |state| state.is_holding);
    waited.unwrap_or_else(PoisonError::into_inner).0.is_holding = false;
    answer
}

/// Comes before the tree is freed. It waits for the queries that are running.
pub fn hold_tasks() {
    let mut state = state();
    (state.is_quitting, state.is_holding) = (true, true);
    if state.has_tasks {
        drop(CHANGED.wait_while(state, |state| state.running > 0));
        std::thread::sleep(GRACE);
    }
}

/// Comes once the tree is freed.
pub fn release_tasks() {
    state().is_holding = false;
    CHANGED.notify_all();
}
