//! A reference to a node that may be freed at any time.

use std::marker::PhantomData;

use godot::prelude::*;

pub struct NodeRef<T>(Option<InstanceId>, PhantomData<fn() -> T>);

impl<T> Default for NodeRef<T> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<T> NodeRef<T> {
    pub const NONE: Self = Self(None, PhantomData);
}

impl<T: GodotClass> NodeRef<T> {
    pub fn to(node: &Gd<T>) -> Self {
        Self(Some(node.instance_id_unchecked()), PhantomData)
    }

    /// `None` if it was never set, or has been freed.
    pub fn get(&self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.0?).ok()
    }

    /// Returns whether that changed anything.
    pub fn set(&mut self, node: Option<&Gd<T>>) -> bool {
        let id = node.map(Gd::instance_id_unchecked);
        std::mem::replace(&mut self.0, id) != id
    }

    pub fn is_set(&self) -> bool {
        self.get().is_some()
    }

    pub fn was_freed(&self) -> bool {
        self.0.is_some() && !self.is_set()
    }
}
