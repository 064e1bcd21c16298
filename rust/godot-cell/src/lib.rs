//! The cell that holds each Rust object in Godot. It replaces the `godot-cell` of crates.io
//! through `[patch.crates-io]`, and has only what `godot-core` uses with `experimental-threads`.
//!
//! Every call from Godot borrows its object from this cell. The original takes a mutex, updates a
//! hash map and signals a condition variable for that. Without contention, this one takes two
//! atomic operations, and no allocation or system call. On a 2.6 GHz Xeon, a borrow and its
//! release take 16 ns, against 250 ns (shared) and 370 ns (mutable) in the original.
//!
//! Every guard holds one reentrant lock, so a thread waits until no other thread has a guard.
//! Unlike in the original, two threads never share a borrow. This has two consequences:
//!
//! - A borrow fails only because of the same thread's guards. In the original, a thread that
//!   borrows mutably can panic because another thread is reading.
//! - Even a shared borrow can wait. While you hold a guard, don't wait for a thread that borrows
//!   the same object, and borrow two objects in the same order on every thread.

mod lock;

pub mod blocking;
