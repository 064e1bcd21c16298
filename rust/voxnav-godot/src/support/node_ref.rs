//! A reference to a node that may be freed at any time.

use godot::prelude::*;

/// Keeps the `Gd`, because making one from an id compares class names, which is slow.
pub struct NodeRef<T: GodotClass>(Option<Gd<T>>);

// SAFETY: it only names an object, and its count of references, if it has one, is atomic. The engine itself refuses
// calls to a node in the tree from other threads.
unsafe impl<T: GodotClass> Send for NodeRef<T> {}
// SAFETY: as above. Only `Gd::bind` writes to a shared `Gd`, and that is called on clones.
unsafe impl<T: GodotClass> Sync for NodeRef<T> {}

impl<T: GodotClass> Default for NodeRef<T> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<T: GodotClass> NodeRef<T> {
    pub const NONE: Self = Self(None);

    pub fn to(node: &Gd<T>) -> Self {
        Self(node.is_instance_valid().then(|| node.clone()))
    }

    /// `None` if it was never set, or has been freed.
    pub fn get(&self) -> Option<Gd<T>> {
        self.peek().cloned()
    }

    /// As [`Self::get`], for a use during which nothing can free the node.
    pub fn peek(&self) -> Option<&Gd<T>> {
        self.0.as_ref().filter(|node| node.is_instance_valid())
    }

    /// Returns whether that changed anything.
    pub fn set(&mut self, node: Option<&Gd<T>>) -> bool {
        let before = std::mem::replace(self, node.map_or(Self::NONE, Self::to));
        before.id() != node.map(Gd::instance_id_unchecked)
    }

    /// The node's id, which stays the same after the node has been freed.
    pub fn id(&self) -> Option<InstanceId> {
        self.0.as_ref().map(Gd::instance_id_unchecked)
    }

    pub fn is_set(&self) -> bool {
        self.peek().is_some()
    }

    pub fn was_freed(&self) -> bool {
        self.0.is_some() && !self.is_set()
    }
}

// A `Gd` whose node has been freed can't be cloned.
impl<T: GodotClass> Clone for NodeRef<T> {
    fn clone(&self) -> Self {
        Self(self.get())
    }
}
