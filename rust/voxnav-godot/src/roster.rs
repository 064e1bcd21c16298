//! The objects of one class that the runtime ticks or counts.
//!
//! Nodes are not ticked by their own notifications: those stop while the tree is paused, and they
//! borrow the node, so that a signal handler that freed it would crash.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use godot::prelude::*;

pub struct Roster<T>(Mutex<BTreeSet<InstanceId>>, PhantomData<fn() -> T>);

/// Objects between looks at the clock.
const STRIDE: usize = 16;

impl<T: GodotClass> Roster<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeSet::new()), PhantomData)
    }

    fn ids(&self) -> MutexGuard<'_, BTreeSet<InstanceId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, id: InstanceId) {
        self.ids().insert(id);
    }

    pub fn remove(&self, id: InstanceId) {
        self.ids().remove(&id);
    }

    pub fn len(&self) -> usize {
        self.ids().len()
    }

    /// Each is looked up only when its turn comes, as a handler may have freed it by then.
    pub fn nodes(&self) -> impl Iterator<Item = Gd<T>> + use<T> {
        let ids: Vec<_> = self.ids().iter().copied().collect();
        ids.into_iter()
            .filter_map(|id| Gd::try_from_instance_id(id).ok())
    }

    pub fn first(&self) -> Option<Gd<T>> {
        let id = *self.ids().first()?;
        Gd::try_from_instance_id(id).ok()
    }

    /// Visits each once, from where `cursor` says that the last round ran out of time.
    pub fn round(&self, cursor: &Cursor, deadline: Option<Instant>, mut visit: impl FnMut(Gd<T>)) {
        let last = InstanceId::try_from_i64(cursor.0.swap(0, Relaxed));
        let rest = last.map(|last| (Unbounded, Included(last)));
        let mut batch = Vec::with_capacity(STRIDE);
        for (mut from, to) in [(last.map_or(Unbounded, Excluded), Unbounded)]
            .into_iter()
            .chain(rest)
        {
            loop {
                batch.extend(self.ids().range((from, to)).take(STRIDE));
                let Some(&last) = batch.last() else {
                    break;
                };
                batch
                    .drain(..)
                    .filter_map(|id| Gd::try_from_instance_id(id).ok())
                    .for_each(&mut visit);
                if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    return cursor.0.store(last.to_i64(), Relaxed);
                }
                from = Excluded(last);
            }
        }
    }
}

/// The last object that an unfinished round visited.
pub struct Cursor(AtomicI64);

impl Cursor {
    pub const fn new() -> Self {
        Self(AtomicI64::new(0))
    }
}
