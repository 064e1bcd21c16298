//! Work that can stop after any step and go on later.
//!
//! Every stage of a query is an `async fn` that awaits [`StepCounter::step`] after each small piece of
//! work. There is no executor and nothing is woken: `async` only has the compiler write the state
//! machine. So one piece of code serves immediate, sliced and threaded callers, and where it was
//! paused can't change its answer.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Waker};

use super::scratch::{MemoryClaim, ScratchMemory};

/// Counts a task's steps. One thread uses it at a time; it is atomic so the task can change threads.
#[derive(Debug, Default)]
pub struct StepCounter {
    taken: AtomicU64,
    pause_at: AtomicU64,
    waiting: AtomicBool,
    needs_main_thread: AtomicBool,
    is_on_worker: AtomicBool,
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

    /// Pauses after a piece of work that took far longer than a step, so that the caller sees the clock.
    pub async fn yield_now(&self) {
        let mut paused = self.is_immediate();
        poll_fn(|_| match std::mem::replace(&mut paused, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
        .await;
    }

    /// Goes on on the main thread, and stays there until [`Self::leave_main_thread`].
    pub async fn go_to_main_thread(&self) {
        self.needs_main_thread.store(true, Relaxed);
        if self.is_on_worker.load(Relaxed) {
            self.wait().await;
        }
    }

    /// Goes to the main thread, and waits there for `is_ready`. Immediate work can't wait, and may get false.
    pub async fn until_ready(&self, is_ready: impl Fn() -> bool) -> bool {
        self.go_to_main_thread().await;
        // Before the test, as a pause can last until it fails again.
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

    /// Says how much scratch memory the work holds, and waits while it may not take more.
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

    /// Whether the work paused before its steps were used up, as it does after something slow.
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

    #[inline]
    pub fn taken(&self) -> u64 {
        self.taken.load(Relaxed)
    }
}

/// Runs `work` to its end, here and now.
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

    /// Takes up to `steps` steps, at least one. Once it has given its value, don't call it again.
    pub fn advance(&mut self, steps: u32) -> Option<T> {
        let pause_at = self.counter.taken() + u64::from(steps.max(1));
        self.counter.pause_at.store(pause_at, Relaxed);
        self.counter.waiting.store(false, Relaxed);
        match poll(self.work.as_mut()) {
            Poll::Ready(value) => Some(value),
            Poll::Pending => None,
        }
    }

    /// Makes it share `memory` with other tasks.
    pub fn share_memory(&self, memory: &Arc<ScratchMemory>) {
        self.counter
            .memory
            .get_or_init(|| MemoryClaim::new(memory.clone()));
    }

    /// Tells it which kind of thread will advance it.
    pub fn set_on_worker(&self, is_on_worker: bool) {
        self.counter.is_on_worker.store(is_on_worker, Relaxed);
    }

    pub fn counter(&self) -> &StepCounter {
        &self.counter
    }
}
