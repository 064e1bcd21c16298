//! The nodes that can be drawn.

use godot::prelude::*;

use crate::server::Registry;

/// Every node in the tree that can be drawn.
pub const NODES: Registry<Node3D> = Registry::new("drawable");

/// The nodes whose `debug_enabled` is on.
pub const DEBUGGED: Registry<Node3D> = Registry::new("debugged");

pub fn register(node: &Gd<Node3D>, is_debugged: bool) {
    unregister(node);
    if node.is_inside_tree() {
        let id = node.instance_id();
        NODES.add(id);
        if is_debugged {
            DEBUGGED.add(id);
        }
    }
}

pub fn unregister(node: &Gd<Node3D>) {
    [&NODES, &DEBUGGED]
        .into_iter()
        .for_each(|registry| registry.remove(node.instance_id()));
}
