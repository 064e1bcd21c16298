//! Work that can stop after any step and go on later.
//!
//! Every stage of a query is an `async fn` that awaits [`Meter::step`] after each small piece of
//! work. There is no executor and nothing is woken: `async` only has the compiler write the state
//! machine. So one piece of code serves immediate, sliced and threaded callers, and where it was
//! paused can't change its answer.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};

/// Counts a task's steps. One thread uses it at a time; it is atomic so the task can change threads.
#[derive(Debug, Default)]
pub struct Meter {
    taken: AtomicU64,
    pause_at: AtomicU64,
    waiting: AtomicBool,
}

impl Meter {
    /// Counts a step, and pauses if it was the last one allowed.
    #[inline]
    pub fn step(&self) -> impl Future<Output = ()> {
        self.taken.store(self.taken() + 1, Relaxed);
        poll_fn(|_| match self.taken() < self.pause_at.load(Relaxed) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
    }

    /// Counts a step that took far longer than most, and pauses, so that the caller sees the clock.
    pub async fn long_step(&self) {
        if !self.is_immediate() {
            self.pause_at.store(0, Relaxed);
        }
        self.step().await;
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
pub fn finish<T>(work: impl AsyncFnOnce(&Meter) -> T) -> T {
    let meter = Meter::default();
    meter.pause_at.store(u64::MAX, Relaxed);
    let work = pin!(work(&meter));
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
    meter: Arc<Meter>,
    work: Pin<Box<dyn Future<Output = T> + Send>>,
}

impl<T> Task<T> {
    pub fn new<F>(work: impl FnOnce(Arc<Meter>) -> F) -> Self
    where
        F: Future<Output = T> + Send + 'static,
    {
        let meter = Arc::<Meter>::default();
        let work = Box::pin(work(meter.clone()));
        Self { meter, work }
    }

    /// Takes up to `steps` steps, at least one. Once it has given its value, don't call it again.
    pub fn advance(&mut self, steps: u32) -> Option<T> {
        let pause_at = self.meter.taken() + u64::from(steps.max(1));
        self.meter.pause_at.store(pause_at, Relaxed);
        self.meter.waiting.store(false, Relaxed);
        match poll(self.work.as_mut()) {
            Poll::Ready(value) => Some(value),
            Poll::Pending => None,
        }
    }

    pub fn meter(&self) -> &Meter {
        &self.meter
    }
}
