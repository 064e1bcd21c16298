//! Records the static colliders that enter and leave the tree, for the mappers to check in their
//! next tick.

use godot::classes::{
    CollisionPolygon3D, CollisionShape3D, CsgShape3D, GridMap, RigidBody3D, StaticBody3D,
};
use godot::prelude::*;
use voxnav_core::bake::Bounds;

use super::terrain3d;

#[derive(Default)]
pub struct TreeChanges {
    pub entered: Vec<InstanceId>,
    pub left: Vec<InstanceId>,
    /// The boxes of the maps that have left, whose levels may have been baked into others too.
    pub vacated: Vec<Bounds>,
}

impl TreeChanges {
    pub fn note_entered(&mut self, node: Gd<Node>) {
        self.entered.extend(static_body_of(node));
    }

    pub fn note_left(&mut self, node: Gd<Node>) {
        self.left.extend(static_body_of(node));
    }
}

/// The static body, GridMap, CSG root or Terrain3D that a node is or belongs to, if a bake may include it.
fn static_body_of(node: Gd<Node>) -> Option<InstanceId> {
    match_class! { node.clone(),
           _ @ CollisionShape3D => static_body_of(node.get_parent()?),
           _ @ CollisionPolygon3D => static_body_of(node.get_parent()?),
           _ @ StaticBody3D => Some(node.instance_id()),
           _ @ GridMap => Some(node.instance_id()),
           body @ RigidBody3D => body.is_freeze_enabled().then(|| node.instance_id()),
           csg @ CsgShape3D => match csg.is_root_shape() {
               true => csg.is_using_collision().then(|| node.instance_id()),
               false => static_body_of(node.get_parent()?),
           }, _ @ Node3D => terrain3d::is_terrain(&node).then(|| node.instance_id()),
    _ => None,
       }
}

/// Whether a node is under a character or a rigid body, as a shield is. A body that also carries
/// the mapper doesn't count.
pub fn is_carried(node: InstanceId, mapper: &Node) -> bool {
    let parent = Gd::<Node>::try_from_instance_id(node)
        .ok()
        .and_then(|node| node.get_parent());
    std::iter::successors(parent, |node| node.get_parent()).any(|it| {
        (it.is_class("CharacterBody3D") || it.is_class("RigidBody3D"))
            && mapper
                .get_parent()
                .is_none_or(|own| it != own && !it.is_ancestor_of(&own))
    })
}
