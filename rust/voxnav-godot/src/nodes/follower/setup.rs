//! Finds a follower's body and navigator, and says what is wrong with them.

use godot::classes::RigidBody3D;
use godot::prelude::*;

use super::NavFollower3D;
use crate::nodes::navigator::Navigator3D;

impl NavFollower3D {
    pub(super) fn body(&self) -> Option<Gd<Node3D>> {
        self.base().get_parent()?.try_cast().ok()
    }

    pub(in crate::nodes) fn find_navigator(&self) -> Option<Gd<Navigator3D>> {
        (self.chosen_navigator.get()).or_else(|| self.siblings().next())
    }

    /// Whether the navigator moves when the body does.
    pub(super) fn is_aboard(&self, navigator: &Gd<Navigator3D>) -> bool {
        let parent = self.base().get_parent();
        parent.is_some_and(|parent| parent.is_ancestor_of(navigator))
    }

    fn siblings<T: Inherits<Node>>(&self) -> impl Iterator<Item = Gd<T>> {
        let children = self.base().get_parent().map(|parent| parent.get_children());
        let children: Vec<_> = children.iter().flat_map(Array::iter_shared).collect();
        children
            .into_iter()
            .filter_map(|child| child.try_cast().ok())
    }

    pub(super) fn problems(&self) -> Vec<&'static str> {
        let Some(body) = self.body() else {
            return vec![
                "This follower moves its parent, which must be a Node3D. Make the follower a child of the agent's body.",
            ];
        };
        let mut problems = Vec::new();
        match self.find_navigator() {
            None => problems.push("This follower has no path to follow. Add a Navigator3D as its sibling, or set \
             its navigator property."),
            Some(navigator) if !self.is_aboard(&navigator) => problems.push(
                "This follower's navigator doesn't move with the body, and would be left behind. Put the navigator \
                 under the node that the follower moves.",
            ),
            Some(_) => {}
        }
        let id = self.base().instance_id();
        let is_rival = |other: Gd<Self>| other.instance_id() != id && other.bind().enabled;
        if self.enabled && self.siblings().any(is_rival) {
            problems
                .push("Another NavFollower3D moves the same node. Remove or disable one of them.");
        }
        if body
            .try_cast::<RigidBody3D>()
            .is_ok_and(|body| body.is_using_custom_integrator())
        {
            problems.push("The parent RigidBody3D ignores forces, so this follower can't move it. Turn off the \
             body's custom_integrator.");
        }
        problems
    }
}
