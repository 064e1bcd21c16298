//! A reentrant lock that uses no thread-local storage.
//!
//! Godot can unload the library while its threads live on, so no thread may be left with a
//! destructor to run. `parking_lot`'s mutex registers one in each thread that waits, so only its
//! reentrant layer, from `lock_api`, is used here.

use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::sync::atomic::{self, AtomicU8, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

use lock_api::{GetThreadId, GuardNoSend, RawMutex, RawReentrantMutex};

pub struct Lock(RawReentrantMutex<ByteMutex, SystemThreadId>);

/// Proof that this thread holds the lock. The pointer keeps it from moving to another thread.
pub struct Held<'a>(&'a Lock, PhantomData<*const ()>);

impl Lock {
    pub const fn new() -> Self {
        Self(RawReentrantMutex::INIT)
    }

    #[inline]
    pub fn hold(&self) -> Held<'_> {
        self.0.lock();
        Held(self, PhantomData)
    }

    /// Never waits. After `false`, the caller sees everything that the last holder wrote.
    #[inline]
    pub fn is_held(&self) -> bool {
        let is_held = self.0.is_locked();
        atomic::fence(Ordering::Acquire);
        is_held
    }
}

impl Drop for Held<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `hold` locked once for this value, on this thread.
        unsafe { self.0.0.unlock() }
    }
}

const FREE: u8 = 0;
const LOCKED: u8 = 1;
/// Locked, and a thread may be asleep waiting for it.
const CONTENDED: u8 = 2;

// Contention is rare, so the waiters of all locks share one condition variable. Unlocking then
// doesn't touch a lock after it is free, when another thread may destroy it.
static WAITERS: Mutex<()> = Mutex::new(());
static UNLOCKED: Condvar = Condvar::new();

struct ByteMutex(AtomicU8);

impl ByteMutex {
    #[cold]
    fn wait_and_lock(&self) {
        let waiters = WAITERS.lock().unwrap_or_else(PoisonError::into_inner);
        let is_taken = |_: &mut ()| self.0.swap(CONTENDED, Ordering::Acquire) != FREE;
        drop(UNLOCKED.wait_while(waiters, is_taken));
    }

    #[cold]
    fn wake_waiters() {
        // A waiter holds this mutex from its test until it sleeps, so it can't miss the signal.
        drop(WAITERS.lock());
        UNLOCKED.notify_all();
    }
}

// SAFETY: only the thread that atomically replaces `FREE` has the lock, until it stores `FREE`.
unsafe impl RawMutex for ByteMutex {
    const INIT: Self = Self(AtomicU8::new(FREE));
    type GuardMarker = GuardNoSend;

    #[inline]
    fn lock(&self) {
        if !self.try_lock() {
            self.wait_and_lock();
        }
    }

    #[inline]
    fn try_lock(&self) -> bool {
        self.0
            .compare_exchange(FREE, LOCKED, Ordering::Acquire, Ordering::Relaxed)
            .is_ok()
    }

    // SAFETY: the trait requires the caller to hold the lock.
    #[inline]
    unsafe fn unlock(&self) {
        if self.0.swap(FREE, Ordering::Release) == CONTENDED {
            Self::wake_waiters();
        }
    }

    #[inline]
    fn is_locked(&self) -> bool {
        self.0.load(Ordering::Relaxed) != FREE
    }
}

/// The system's own id, which it reads from a register. The address of a `thread_local!` would
/// cost a look-up in a dynamic library, and a destructor on MinGW and Android.
struct SystemThreadId;

// SAFETY: the system gives no two running threads the same id.
unsafe impl GetThreadId for SystemThreadId {
    const INIT: Self = Self;

    #[inline]
    fn nonzero_thread_id(&self) -> NonZeroUsize {
        NonZeroUsize::new(current_thread() as _).expect("no thread has the id 0")
    }
}

// SAFETY: the function has no precondition, and `pthread_t` has the size of a pointer.
#[cfg(unix)]
unsafe extern "C" {
    #[link_name = "pthread_self"]
    safe fn current_thread() -> usize;
}

// SAFETY: the function has no precondition, and returns a `DWORD`.
#[cfg(windows)]
#[link(name = "kernel32")]
unsafe extern "system" {
    #[link_name = "GetCurrentThreadId"]
    safe fn current_thread() -> u32;
}
