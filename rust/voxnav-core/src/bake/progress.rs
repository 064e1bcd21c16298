//! What a running bake shares with whoever started it: how far it is, whether to stop, and how much memory it may take.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::limits::{Cancelled, MAX_MEMORY, RasteriseError};

#[derive(Debug)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
    /// In bytes.
    claimed: AtomicU64,
    allowance: u64,
}

impl Default for Progress {
    fn default() -> Self {
        Self::allowing(MAX_MEMORY)
    }
}

impl Progress {
    /// For a bake that may take this many bytes.
    pub fn allowing(allowance: u64) -> Self {
        Self {
            done: AtomicU64::new(0),
            total: AtomicU64::new(0),
            cancelled: AtomicBool::new(false),
            claimed: AtomicU64::new(0),
            allowance,
        }
    }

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

    /// Counts memory that the bake has taken. Past its allowance, all its threads stop.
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

    /// Ends the planning. Drawing has an allowance of its own.
    pub(super) fn begin(&self, total: u64) {
        self.claimed.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    pub(super) fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }
}
