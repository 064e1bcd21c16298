//! Work that can pause after any step and resume later.
//!
//! Every stage of a query is an `async fn` that awaits [`StepCounter::step`] after each small piece
//! of work. There is no executor and nothing is woken: `async` only makes the compiler write the
//! state machine. So the same code serves immediate, sliced and threaded callers, and the pauses
//! can't change its answer.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Waker};

use super::scratch::{MemoryClaim, ScratchMemory};

/// Counts a task's steps. Only one thread uses the counter at a time; its fields are atomic so that
/// the task can move between threads.
#[derive(Debug, Default)]
pub struct StepCounter {
    taken: AtomicU64,
    pause_at: AtomicU64,
    waiting: AtomicBool,
    needs_main_thread: AtomicBool,
    is_on_worker: AtomicBool,
    is_unlimited: AtomicBool,
    memory: OnceLock<MemoryClaim>,
}

impl StepCounter {
    /// Counts a step, and pauses if it was the last one allowed.
    #[inline]
    pub fn step(&self) -> impl Future<Output = ()> {
        self.taken.store(self.taken() + 1, Relaxed);
        poll_fn(|_| match self.taken() < self.pause_at.load(Relaxed) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
    }

    /// Pauses once, so that the scheduler reads the clock. Call it after work that took far longer
    /// than a step.
    pub async fn yield_now(&self) {
        let mut paused = self.is_immediate();
        poll_fn(|_| match std::mem::replace(&mut paused, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
        .await;
    }

    /// Moves the task to the main thread, where it stays until [`Self::leave_main_thread`].
    pub async fn go_to_main_thread(&self) {
        self.needs_main_thread.store(true, Relaxed);
        if self.is_on_worker.load(Relaxed) {
            self.wait().await;
        }
    }

    /// Moves the task to the main thread, and waits there until `is_ready` holds. Immediate work
    /// can't wait, and returns false instead.
    pub async fn until_ready(&self, is_ready: impl Fn() -> bool) -> bool {
        self.go_to_main_thread().await;
        // Yield before the test: after a later pause, the condition might no longer hold.
        self.yield_now().await;
        while !is_ready() {
            if self.is_immediate() {
                return false;
            }
            self.wait().await;
        }
        true
    }

    pub fn leave_main_thread(&self) {
        self.needs_main_thread.store(false, Relaxed);
    }

    pub fn needs_main_thread(&self) -> bool {
        self.needs_main_thread.load(Relaxed)
    }

    /// Reports how many bytes of scratch memory the task holds, and waits while that is over the
    /// limit.
    pub async fn hold_memory(&self, bytes: usize) {
        while self.memory.get().is_some_and(|claim| !claim.hold(bytes)) {
            self.wait().await;
        }
    }

    /// Pauses because nothing can be done for now. Immediate work can't wait, and must not call this.
    pub async fn wait(&self) {
        self.waiting.store(true, Relaxed);
        poll_fn(|_| match self.is_waiting() {
            true => Poll::Pending,
            false => Poll::Ready(()),
        })
        .await;
    }

    /// Whether the task paused before its steps were used up, as it does after slow work.
    pub fn has_paused_early(&self) -> bool {
        self.taken() < self.pause_at.load(Relaxed)
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting.load(Relaxed)
    }

    /// Whether the work is being run by [`finish`].
    pub fn is_immediate(&self) -> bool {
        self.pause_at.load(Relaxed) == u64::MAX
    }

    /// Whether nothing limits the work's time. It should then do a worker's job itself, and not
    /// [`Self::wait`] for it, so that the frame in which it ends doesn't depend on the threads.
    pub fn may_block(&self) -> bool {
        self.is_immediate() || self.is_unlimited.load(Relaxed)
    }

    #[inline]
    pub fn taken(&self) -> u64 {
        self.taken.load(Relaxed)
    }
}

/// Runs `work` to its end on the calling thread, without pauses.
pub fn finish<T>(work: impl AsyncFnOnce(&StepCounter) -> T) -> T {
    let counter = StepCounter::default();
    counter.pause_at.store(u64::MAX, Relaxed);
    let work = pin!(work(&counter));
    match poll(work) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("immediate work has no limit and never waits"),
    }
}

fn poll<F: Future + ?Sized>(work: Pin<&mut F>) -> Poll<F::Output> {
    work.poll(&mut Context::from_waker(Waker::noop()))
}

/// Work that runs a given number of steps at a time.
pub struct Task<T> {
    counter: Arc<StepCounter>,
    work: Pin<Box<dyn Future<Output = T> + Send>>,
}

impl<T> Task<T> {
    pub fn new<F>(work: impl FnOnce(Arc<StepCounter>) -> F) -> Self
    where
        F: Future<Output = T> + Send + 'static,
    {
        let counter = Arc::<StepCounter>::default();
        let work = Box::pin(work(counter.clone()));
        Self { counter, work }
    }

    /// Runs up to `steps` steps, and at least one. Don't call it again after it has returned a
    /// value.
    pub fn advance(&mut self, steps: u32) -> Option<T> {
        let pause_at = self.counter.taken() + u64::from(steps.max(1));
        self.counter.pause_at.store(pause_at, Relaxed);
        self.counter.waiting.store(false, Relaxed);
        match poll(self.work.as_mut()) {
            Poll::Ready(value) => Some(value),
            Poll::Pending => None,
        }
    }

    /// Makes the task count its scratch memory against `memory`, which other tasks share.
    pub fn share_memory(&self, memory: &Arc<ScratchMemory>) {
        self.counter
            .memory
            .get_or_init(|| MemoryClaim::new(memory.clone()));
    }

    /// Tells the task whether a worker thread or the main thread will advance it.
    pub fn set_on_worker(&self, is_on_worker: bool) {
        self.counter.is_on_worker.store(is_on_worker, Relaxed);
    }

    /// Tells the task whether it [may block](StepCounter::may_block) when it is next advanced.
    pub fn set_unlimited(&self, is_unlimited: bool) {
        self.counter.is_unlimited.store(is_unlimited, Relaxed);
    }

    pub fn counter(&self) -> &StepCounter {
        &self.counter
    }
}
