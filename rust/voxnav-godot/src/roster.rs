//! The objects of one class that the runtime ticks or counts.
//!
//! Nodes are not ticked by their own notifications: those stop while the tree is paused, and they
//! borrow the node, so that a signal handler that freed it would crash.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::prelude::*;

pub struct Roster<T>(Mutex<BTreeSet<InstanceId>>, PhantomData<fn() -> T>);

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
}
