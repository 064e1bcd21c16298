//! The cell and its guards, under the names that `godot-core` imports.

use std::cell::{Cell, UnsafeCell};
use std::error::Error;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

use crate::lock::{Held, Lock};

const WRONG_ORDER: &str = "the guards of this object were dropped in the wrong order";

/// A `RefCell` behind a reentrant lock, whose mutable borrow can be suspended.
///
/// A method suspends its `&mut self` while it calls Godot, so that Godot can call back.
pub struct GdCell<T> {
    lock: Lock,
    // Only the thread that holds the lock touches the fields below.
    /// The live shared guards.
    readers: Cell<usize>,
    /// Whether there is a mutable guard that isn't suspended.
    has_writer: Cell<bool>,
    /// The number of suspended mutable guards.
    depth: Cell<usize>,
    /// The latest suspended reference. New borrows derive from it, because a pointer taken from
    /// `value` would invalidate that reference.
    suspended: Cell<Option<NonNull<T>>>,
    /// Set for good by a wrong order of drops, after which the fields above can't be trusted.
    is_poisoned: Cell<bool>,
    value: UnsafeCell<T>,
}

// SAFETY: the only pointer in the cell leads to its own value, and only while a guard borrows it.
unsafe impl<T: Send> Send for GdCell<T> {}
// SAFETY: the lock admits one thread at a time to the state and the value, and no guard is `Send`.
unsafe impl<T: Send> Sync for GdCell<T> {}

impl<T> GdCell<T> {
    pub fn new(value: T) -> Self {
        Self {
            lock: Lock::new(),
            readers: Cell::new(0),
            has_writer: Cell::new(false),
            depth: Cell::new(0),
            suspended: Cell::new(None),
            is_poisoned: Cell::new(false),
            value: UnsafeCell::new(value),
        }
    }

    /// Waits for other threads' guards. Fails if this thread has a mutable one, unless suspended.
    #[inline]
    pub fn borrow(&self) -> Result<RefGuard<'_, T>, Box<dyn Error>> {
        let held = self.hold()?;
        if self.has_writer.get() {
            return Err(error("this thread has already borrowed it mutably"));
        }
        // This can't overflow: the lock counts every guard too, and panics first.
        self.readers.set(self.readers.get() + 1);
        Ok(RefGuard {
            cell: self,
            value: self.pointer(),
            _held: held,
        })
    }

    /// Waits for other threads' guards. Fails if this thread has any that isn't suspended.
    #[inline]
    pub fn borrow_mut(&self) -> Result<MutGuard<'_, T>, Box<dyn Error>> {
        let held = self.hold()?;
        if !self.is_available() {
            return Err(error("this thread has already borrowed it"));
        }
        self.has_writer.set(true);
        Ok(MutGuard {
            cell: self,
            value: self.pointer(),
            depth: self.depth.get(),
            _held: held,
        })
    }

    /// Suspends the mutable borrow that `current` comes from, so that this thread can borrow again.
    /// Other threads still wait.
    ///
    /// Drop the returned guard after every guard that was made since, and never leak it: `current`
    /// becomes usable again either way. `godot-core` fixes this signature, so the compiler can't
    /// enforce that. A wrong order panics, and makes every later borrow fail.
    #[inline]
    pub fn make_inaccessible<'a>(
        &'a self,
        current: &'a mut T,
    ) -> Result<InaccessibleGuard<'a, T>, Box<dyn Error>> {
        let held = self.hold()?;
        if !self.has_writer.get() {
            return Err(error("it has no mutable borrow to suspend"));
        }
        let current = NonNull::from(current);
        if !ptr::addr_eq(current.as_ptr(), self.value.get()) {
            return Err(error("the reference is to another object"));
        }
        self.has_writer.set(false);
        self.depth.set(self.depth.get() + 1);
        Ok(InaccessibleGuard {
            cell: self,
            previous: self.suspended.replace(Some(current)),
            depth: self.depth.get(),
            _held: held,
        })
    }

    /// Whether any thread has a guard, even a suspended one. Never waits.
    #[inline]
    pub fn is_currently_bound(&self) -> bool {
        self.lock.is_held()
    }

    #[inline]
    fn hold(&self) -> Result<Held<'_>, Box<dyn Error>> {
        let held = self.lock.hold();
        if self.is_poisoned.get() {
            return Err(error(WRONG_ORDER));
        }
        Ok(held)
    }

    #[inline]
    fn is_available(&self) -> bool {
        !self.has_writer.get() && self.readers.get() == 0
    }

    #[inline]
    fn pointer(&self) -> *mut T {
        self.suspended
            .get()
            .map_or(self.value.get(), NonNull::as_ptr)
    }

    #[cold]
    fn poison(&self) {
        // One panic is enough: a second one, while unwinding, would abort the game.
        if !self.is_poisoned.replace(true) && !std::thread::panicking() {
            panic!("{WRONG_ORDER}; drop each bind() before the base_mut() that came before it");
        }
    }
}

#[cold]
fn error(reason: &str) -> Box<dyn Error> {
    reason.into()
}

/// A shared borrow.
pub struct RefGuard<'a, T> {
    cell: &'a GdCell<T>,
    value: *const T,
    _held: Held<'a>,
}

impl<T> Deref for RefGuard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this guard counts as a reader, so every mutable borrow is suspended or refused.
        unsafe { &*self.value }
    }
}

impl<T> Drop for RefGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.cell.readers.set(self.cell.readers.get() - 1);
    }
}

impl<T: fmt::Debug> fmt::Debug for RefGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        T::fmt(self, f)
    }
}

/// A mutable borrow.
pub struct MutGuard<'a, T> {
    cell: &'a GdCell<T>,
    value: *mut T,
    /// The cell's depth whenever this guard is not suspended.
    depth: usize,
    _held: Held<'a>,
}

impl<T> MutGuard<'_, T> {
    /// Catches the use of this guard after its suspension was leaked or ended too early.
    #[inline]
    fn pointer(&self) -> *mut T {
        assert!(self.cell.depth.get() == self.depth, "{WRONG_ORDER}");
        self.value
    }
}

impl<T> Deref for MutGuard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this guard is not suspended, so it is the only one that can reach the value.
        unsafe { &*self.pointer() }
    }
}

impl<T> DerefMut for MutGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard is not suspended, so it is the only one that can reach the value.
        unsafe { &mut *self.pointer() }
    }
}

impl<T> Drop for MutGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if self.cell.depth.get() == self.depth {
            self.cell.has_writer.set(false);
        } else {
            self.cell.poison();
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for MutGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        T::fmt(self, f)
    }
}

/// Keeps a mutable borrow suspended. See [`GdCell::make_inaccessible`].
pub struct InaccessibleGuard<'a, T> {
    cell: &'a GdCell<T>,
    previous: Option<NonNull<T>>,
    /// The cell's depth while this is the latest suspension.
    depth: usize,
    _held: Held<'a>,
}

impl<T> Drop for InaccessibleGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        let cell = self.cell;
        if cell.depth.get() == self.depth && cell.is_available() {
            cell.suspended.set(self.previous);
            cell.depth.set(self.depth - 1);
            cell.has_writer.set(true);
        } else {
            cell.poison();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::mpsc;
    use std::thread;
    use std::time::Duration;

    use super::*;

    fn panics(action: impl FnOnce()) -> bool {
        catch_unwind(AssertUnwindSafe(action)).is_err()
    }

    #[test]
    fn shared_borrows_nest_and_exclude_a_mutable_one() {
        let cell = GdCell::new(7);
        let (first, second) = (cell.borrow().unwrap(), cell.borrow().unwrap());
        assert_eq!(*first + *second, 14);
        drop(first);
        assert!(cell.borrow_mut().is_err());
        assert!(cell.is_currently_bound());
        drop(second);
        assert!(!cell.is_currently_bound());
        assert!(cell.borrow_mut().is_ok());
    }

    #[test]
    fn a_mutable_borrow_excludes_all_others() {
        let cell = GdCell::new(7);
        let mut guard = cell.borrow_mut().unwrap();
        assert!(cell.borrow().is_err() && cell.borrow_mut().is_err());
        *guard = 8;
        drop(guard);
        assert!(!cell.is_currently_bound());
        assert_eq!(*cell.borrow().unwrap(), 8);
    }

    #[test]
    fn a_suspended_borrow_admits_new_ones_and_then_resumes() {
        fn descend(cell: &GdCell<Vec<u8>>, level: u8) {
            let mut guard = cell.borrow_mut().unwrap();
            let list = &mut *guard;
            list.push(level);
            let suspension = cell.make_inaccessible(list).unwrap();
            assert!(cell.is_currently_bound());
            assert_eq!(cell.borrow().unwrap().last(), Some(&level));
            if level < 3 {
                descend(cell, level + 1);
            }
            drop(suspension);
            assert!(cell.borrow().is_err());
            list.push(level);
        }
        let cell = GdCell::new(Vec::new());
        descend(&cell, 1);
        assert!(!cell.is_currently_bound());
        let moved = Box::new(cell);
        assert_eq!(*moved.borrow().unwrap(), [1, 2, 3, 3, 2, 1]);
    }

    #[test]
    fn only_the_current_mutable_borrow_can_be_suspended() {
        let (cell, mut other) = (GdCell::new(7), 7);
        assert!(cell.make_inaccessible(&mut other).is_err());
        let _guard = cell.borrow_mut().unwrap();
        assert!(cell.make_inaccessible(&mut other).is_err());
        assert!(cell.borrow().is_err());
    }

    #[test]
    fn ending_a_suspension_before_a_later_guard_panics_and_poisons() {
        type Misuse = fn(&GdCell<u8>, InaccessibleGuard<u8>);
        let misuses: [Misuse; 3] = [
            |cell, suspension| {
                let _reader = cell.borrow();
                drop(suspension);
            },
            |cell, suspension| {
                let _writer = cell.borrow_mut();
                drop(suspension);
            },
            |cell, suspension| {
                let mut writer = cell.borrow_mut().unwrap();
                let _inner = cell.make_inaccessible(&mut writer);
                drop(suspension);
            },
        ];
        for misuse in misuses {
            let cell = GdCell::new(7);
            let mut guard = cell.borrow_mut().unwrap();
            let suspension = cell.make_inaccessible(&mut guard).unwrap();
            assert!(panics(|| misuse(&cell, suspension)));
            assert!(panics(|| *guard = 8));
            drop(guard);
            assert!(!cell.is_currently_bound());
            assert_eq!(cell.borrow().unwrap_err().to_string(), WRONG_ORDER);
        }
    }

    #[test]
    fn a_leaked_suspension_is_detected() {
        let cell = GdCell::new(7);
        let mut guard = cell.borrow_mut().unwrap();
        std::mem::forget(cell.make_inaccessible(&mut guard));
        assert!(panics(|| drop(guard)));
        assert!(cell.borrow().is_err());
    }

    #[test]
    fn a_panic_under_guards_leaves_the_cell_usable() {
        let cell = GdCell::new(7);
        assert!(panics(|| {
            let mut guard = cell.borrow_mut().unwrap();
            let _suspension = cell.make_inaccessible(&mut guard).unwrap();
            let _reader = cell.borrow().unwrap();
            panic!("a method failed");
        }));
        assert!(!cell.is_currently_bound());
        assert!(cell.borrow_mut().is_ok());
    }

    #[test]
    fn another_thread_sees_a_suspended_borrow_at_once_and_waits_for_its_end() {
        let cell = GdCell::new(0);
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            let mut guard = cell.borrow_mut().unwrap();
            let suspension = cell.make_inaccessible(&mut guard).unwrap();
            let reader = scope.spawn(|| {
                sender.send(cell.is_currently_bound()).unwrap();
                *cell.borrow().unwrap()
            });
            assert!(receiver.recv().unwrap());
            thread::sleep(Duration::from_millis(20));
            drop(suspension);
            *guard = 1;
            drop(guard);
            assert_eq!(reader.join().unwrap(), 1);
        });
    }

    #[test]
    fn threads_that_read_and_then_write_never_fail_or_lose_a_write() {
        let cells = [GdCell::new(0), GdCell::new(0)];
        thread::scope(|scope| {
            for cell in cells.iter().cycle().take(6) {
                scope.spawn(move || {
                    for round in 0..5_000 {
                        drop((cell.borrow().unwrap(), cell.borrow().unwrap()));
                        let mut guard = cell.borrow_mut().unwrap();
                        let before = *guard;
                        if round % 500 == 0 {
                            thread::sleep(Duration::from_micros(100));
                        }
                        *guard = before + 1;
                    }
                });
            }
        });
        assert_eq!(cells.map(|it| *it.borrow().unwrap()), [15_000; 2]);
    }
}
