//! The state that a running bake shares with its caller: progress, cancellation and the memory
//! limit.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::limits::{Cancelled, MAX_MEMORY, RasteriseError};

#[derive(Debug)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
    /// The memory in use, in bytes.
    claimed: AtomicU64,
    allowance: u64,
}

impl Default for Progress {
    fn default() -> Self {
        Self::allowing(MAX_MEMORY)
    }
}

impl Progress {
    /// The progress of a bake that may use `allowance` bytes.
    pub fn allowing(allowance: u64) -> Self {
        Self {
            done: AtomicU64::new(0),
            total: AtomicU64::new(0),
            cancelled: AtomicBool::new(false),
            claimed: AtomicU64::new(0),
            allowance,
        }
    }

    /// The completed share of the bake, from 0 to 1. It never decreases.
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

    /// Records memory that the bake has allocated. Exceeding the allowance stops all the bake's
    /// threads.
    pub(super) fn claim(&self, bytes: usize) -> Result<(), Cancelled> {
        if self.claimed.fetch_add(bytes as u64, Relaxed) + bytes as u64 > self.allowance {
            self.cancel();
        }
        self.check()
    }

    /// Why the bake has stopped.
    pub(super) fn reason(&self) -> RasteriseError {
        match self.claimed.load(Relaxed) > self.allowance {
            true => RasteriseError::Memory(self.allowance),
            false => Cancelled.into(),
        }
    }

    /// Ends the planning stage. The count of memory restarts, so rasterising gets the whole
    /// allowance.
    pub(super) fn begin(&self, total: u64) {
        self.claimed.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    pub(super) fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }
}
