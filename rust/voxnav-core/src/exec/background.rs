//! One piece of work on the worker threads, whose result is collected later.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};

use super::WorkersHandle;

pub struct Background<T>(Receiver<T>);

/// The work panicked. The panic hook has reported that.
pub struct Failed;

impl<T: Send + 'static> Background<T> {
    /// With no pool, the work is done here and now.
    pub fn spawn(workers: &WorkersHandle, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        let job = Arc::new(Mutex::new(Some((work, sender))));
        let run = move || {
            let job = job.lock().unwrap_or_else(PoisonError::into_inner).take();
            if let Some((work, sender)) = job {
                // Sending fails if nobody needs the result any more.
                let _ = sender.send(work());
            }
        };
        match workers.spare_threads() {
            0 => run(),
            _ => workers.spawn_copies(1, run),
        }
        Self(receiver)
    }

    /// The result, if the work has ended. It is given only once.
    pub fn result(&self, waits: bool) -> Option<Result<T, Failed>> {
        let received = match waits {
            true => self.0.recv().map_err(TryRecvError::from),
            false => self.0.try_recv(),
        };
        match received {
            Err(TryRecvError::Empty) => None,
            ended => Some(ended.map_err(|_| Failed)),
        }
    }
}
