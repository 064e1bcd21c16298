//! Keeps the scratch memory of many open searches within bounds.
//!
//! While they hold little between them, all go on. Past that, small ones still do, but of the
//! large ones only one at a time, to its end, which frees its memory for the others.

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
    /// In bytes: what all may hold between them, and what each may hold in any case.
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

/// One search's share.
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

    /// Notes what the search holds now, and returns whether it may go on.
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
