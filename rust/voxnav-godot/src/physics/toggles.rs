//! Nodes whose colliders come or go with no node entering or leaving the tree.

use godot::classes::RigidBody3D;
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use voxnav_core::bake::Collider;

pub enum Toggle {
    /// A rigid body that was baked because it was frozen, with its colliders.
    Frozen(InstanceId, Vec<Collider>),
    /// A node whose process mode takes the bodies under it out of physics.
    Disabled(InstanceId),
}

impl Toggle {
    /// Identifies the same toggle across readings.
    pub fn key(&self) -> (InstanceId, bool) {
        match *self {
            Self::Frozen(id, _) => (id, true),
            Self::Disabled(id) => (id, false),
        }
    }

    /// Whether the node is still frozen or disabled. `None` once the node has been freed.
    pub fn is_off(&self) -> Option<bool> {
        Some(match *self {
            Self::Frozen(id, _) => Gd::<RigidBody3D>::try_from_instance_id(id)
                .ok()?
                .is_freeze_enabled(),
            Self::Disabled(id) => {
                Gd::<Node>::try_from_instance_id(id)
                    .ok()?
                    .get_process_mode()
                    == ProcessMode::DISABLED
            }
        })
    }
}

/// The node, or its ancestor, whose process mode disables `node`.
pub fn disabled_by(node: Gd<Node>) -> Option<Gd<Node>> {
    std::iter::successors(Some(node), |node| node.get_parent())
        .find(|node| node.get_process_mode() != ProcessMode::INHERIT)
        .filter(|node| node.get_process_mode() == ProcessMode::DISABLED)
}
