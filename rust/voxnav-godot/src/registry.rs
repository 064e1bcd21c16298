//! The objects of one class that the runtime ticks or counts.
//!
//! Nodes are not ticked by their own notifications: those stop while the tree is paused, and they
//! borrow the node, so that a signal handler that freed it would crash.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use godot::prelude::*;

use crate::node_ref::NodeRef;
use crate::threads;

pub struct Registry<T: GodotClass>(Mutex<BTreeMap<InstanceId, Known<T>>>);

/// A node that has been looked up once. Looking one up takes as long as the rest of a navigator's tick.
struct Known<T: GodotClass>(NodeRef<T>);

// SAFETY: it only ever holds a node, which is not counted, so dropping it on another thread touches
// nothing. It is filled and read only by `Registry::object`, on the main thread.
unsafe impl<T: GodotClass> Send for Known<T> {}

/// Objects between looks at the clock.
const STRIDE: usize = 16;

impl<T: GodotClass> Registry<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    fn ids(&self) -> MutexGuard<'_, BTreeMap<InstanceId, Known<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, id: InstanceId) {
        self.ids().entry(id).or_insert(Known(NodeRef::NONE));
    }

    pub fn remove(&self, id: InstanceId) {
        self.ids().remove(&id);
    }

    pub fn len(&self) -> usize {
        self.ids().len()
    }

    fn object(&self, id: InstanceId) -> Option<Gd<T>> {
        if !id.is_ref_counted()
            && threads::is_main()
            && let Some(Known(node)) = self.ids().get_mut(&id)
        {
            return node.get().or_else(|| {
                Gd::try_from_instance_id(id)
                    .ok()
                    .inspect(|found| *node = NodeRef::to(found))
            });
        }
        Gd::try_from_instance_id(id).ok()
    }

    /// Each is looked up only when its turn comes, as a handler may have freed it by then.
    pub fn nodes(&self) -> impl Iterator<Item = Gd<T>> {
        let ids: Vec<_> = self.ids().keys().copied().collect();
        ids.into_iter().filter_map(|id| self.object(id))
    }

    pub fn first(&self) -> Option<Gd<T>> {
        let id = *self.ids().first_key_value()?.0;
        self.object(id)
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
                batch.extend(self.ids().range((from, to)).map(|(id, _)| id).take(STRIDE));
                let Some(&last) = batch.last() else {
                    break;
                };
                batch
                    .drain(..)
                    .filter_map(|id| self.object(id))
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
