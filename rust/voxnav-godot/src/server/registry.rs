//! A named set of objects of one class, which the server keeps for the nodes.
//!
//! Nodes are not ticked by their own notifications: those stop while the tree is paused, and they
//! borrow the node, so that a signal handler that freed it would crash.

use std::marker::PhantomData;

use godot::prelude::*;

use super::instance::{Members, SERVER, lock};
use crate::support::node_ref::NodeRef;
use crate::support::threads;

pub struct Registry<T>(&'static str, PhantomData<T>);

impl<T: GodotClass> Registry<T> {
    /// Registries with the same name are the same set.
    pub const fn new(name: &'static str) -> Self {
        Self(name, PhantomData)
    }

    fn with<R>(&self, work: impl FnOnce(&mut Members) -> R) -> R {
        work(lock(&SERVER.registries).entry(self.0).or_default())
    }

    pub fn add(&self, id: InstanceId) {
        self.with(|members| {
            members.entry(id).or_default();
        });
    }

    pub fn remove(&self, id: InstanceId) {
        self.with(|members| members.remove(&id));
    }

    pub fn clear(&self) {
        self.with(Members::clear);
    }

    pub fn len(&self) -> usize {
        self.with(|members| members.len())
    }

    /// Each node is looked up only when its turn comes, as a handler may have freed it by then.
    pub fn nodes(&self) -> impl Iterator<Item = Gd<T>> + use<T> {
        let (ids, this): (Vec<_>, _) = (
            self.with(|members| members.keys().copied().collect()),
            Self::new(self.0),
        );
        ids.into_iter().filter_map(move |id| this.object(id))
    }

    /// A node is cached, as a lookup by id is slow. A reference-counted object is not cached: that
    /// would keep it alive.
    fn object(&self, id: InstanceId) -> Option<Gd<T>> {
        let look_up = || Gd::try_from_instance_id(id).ok();
        if id.is_ref_counted() || !threads::is_main() {
            return look_up();
        }
        self.with(|members| {
            let known = members.get_mut(&id)?;
            if known.is_none() {
                *known = Some(Box::new(NodeRef::<T>::to(&look_up()?)));
            }
            known.as_ref()?.downcast_ref::<NodeRef<T>>()?.get()
        })
    }
}
