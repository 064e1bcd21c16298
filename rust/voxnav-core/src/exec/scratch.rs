//! Bounds the total scratch memory of the running searches.
//!
//! Below the total limit, all searches run. Above it, small searches still run, but only one large
//! search at a time. That search runs to its end, which frees its memory for the others.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

#[derive(Debug)]
pub struct ScratchMemory {
    total_limit: usize,
    free_allowance: usize,
    held: AtomicUsize,
    is_overdrawn: AtomicBool,
}

impl Default for ScratchMemory {
    fn default() -> Self {
        Self::new(384 << 20, 128 << 10)
    }
}

impl ScratchMemory {
    /// `total_limit` is for all searches together, and each search may always hold
    /// `free_allowance`. Both are in bytes.
    pub fn new(total_limit: usize, free_allowance: usize) -> Self {
        Self {
            total_limit,
            free_allowance,
            held: AtomicUsize::new(0),
            is_overdrawn: AtomicBool::new(false),
        }
    }

    pub fn held(&self) -> usize {
        self.held.load(Relaxed)
    }
}

/// One search's share of the scratch memory.
#[derive(Debug)]
pub(crate) struct MemoryClaim {
    memory: Arc<ScratchMemory>,
    bytes: AtomicUsize,
    has_overdraft: AtomicBool,
}

impl MemoryClaim {
    pub fn new(memory: Arc<ScratchMemory>) -> Self {
        Self {
            memory,
            bytes: AtomicUsize::new(0),
            has_overdraft: AtomicBool::new(false),
        }
    }

    /// Records how many bytes the search holds now, and returns whether it may continue.
    pub fn hold(&self, bytes: usize) -> bool {
        let memory = &*self.memory;
        memory
            .held
            .fetch_add(bytes.wrapping_sub(self.bytes.swap(bytes, Relaxed)), Relaxed);
        if bytes == 0 && self.has_overdraft.swap(false, Relaxed) {
            memory.is_overdrawn.store(false, Relaxed);
        }
        if bytes <= memory.free_allowance
            || memory.held() <= memory.total_limit
            || self.has_overdraft.load(Relaxed)
        {
            return true;
        }
        let is_granted = !memory.is_overdrawn.swap(true, Relaxed);
        self.has_overdraft.store(is_granted, Relaxed);
        is_granted
    }
}

impl Drop for MemoryClaim {
    fn drop(&mut self) {
        self.hold(0);
    }
}
