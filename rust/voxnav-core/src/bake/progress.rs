//! What a running bake shares with whoever started it: how far it is, and whether to stop.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the bake was cancelled")]
pub struct Cancelled;

impl Progress {
    /// From 0 to 1, and never less than before.
    pub fn ratio(&self) -> f32 {
        match self.total.load(Relaxed) {
            0 => 0.0,
            total => self.done.load(Relaxed) as f32 / total as f32,
        }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    #[inline]
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Relaxed) {
            return Err(Cancelled);
        }
        Ok(())
    }

    pub(super) fn begin(&self, total: u64) {
        self.total.store(total, Relaxed);
    }

    pub(super) fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }
}
