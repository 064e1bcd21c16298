//! What an agent's body is in contact with.

use godot::classes::{
    KinematicCollision3D, PhysicsBody3D, PhysicsRayQueryParameters3D, PhysicsServer3D,
};
use godot::prelude::*;

/// A body that is this near counts as touched, in metres.
const GAP: real = 0.1;

/// Whether a body stands on something.
pub fn is_supported(body: Gd<PhysicsBody3D>) -> bool {
    contact(body, Vector3::DOWN).is_some()
}

/// Whether a body is against another in a direction.
pub fn touches(body: Gd<PhysicsBody3D>, other: Gd<Node>, direction: Vector3) -> bool {
    let other = other.upcast::<Object>();
    contact(body, direction).is_some_and(|contact| {
        let collider = |index| contact.get_collider_ex().collision_index(index).done();
        (0..contact.get_collision_count())
            .filter_map(collider)
            .any(|it| it == other)
    })
}

/// The character or rigid body that a node is, or is part of. Static bodies are in the map.
pub fn moving_body_of(node: Gd<Node>) -> Option<Gd<Node>> {
    std::iter::successors(Some(node), |node| node.get_parent()).find(is_moving)
}

/// The character or rigid body that stands exactly at a point, in the world of `node`.
pub fn moving_body_at(node: &Node3D, point: Vector3) -> Option<Gd<Node>> {
    // Upward, as a body's origin is in its shape or under it.
    let mut ray = PhysicsRayQueryParameters3D::create(
        point + Vector3::UP * GAP / 2.0,
        point + Vector3::UP * 2.0,
    )?;
    ray.set_hit_from_inside(true);
    let hit = node
        .get_world_3d()?
        .get_direct_space_state()?
        .intersect_ray(&ray);
    let body = hit.get("collider")?.try_to::<Gd<Node3D>>().ok()?;
    let offset = body.get_global_position() - point;
    Some(body.upcast()).filter(|body| is_moving(body) && offset.x.hypot(offset.z) < GAP / 2.0)
}

fn is_moving(node: &Gd<Node>) -> bool {
    node.is_class("CharacterBody3D") || node.is_class("RigidBody3D")
}

fn contact(mut body: Gd<PhysicsBody3D>, direction: Vector3) -> Option<Gd<KinematicCollision3D>> {
    // With physics on its own thread, this call also flushes a body that was just added.
    if !PhysicsServer3D::singleton()
        .body_get_space(body.get_rid())
        .is_valid()
    {
        return None;
    }
    body.move_and_collide_ex(direction * GAP)
        .test_only(true)
        .max_collisions(4)
        .done()
}
