//! Which way the physics engine reads a world boundary's `d`.
//!
//! Jolt negates it in Godot 4.4 to 4.6 (godotengine/godot#118923). Agents collide with the plane
//! where the engine has it, so that is measured, whatever the version.

use std::sync::OnceLock;

use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{PhysicsRayQueryParameters3D, PhysicsServer3D};
use godot::prelude::*;

/// The distance along its normal at which the engine puts a plane with this `d`.
pub(super) fn true_distance(d: real) -> real {
    static NEGATES: OnceLock<bool> = OnceLock::new();
    let negates =
        d != 0.0 && super::can_query_now() && *NEGATES.get_or_init(|| measure() == Some(true));
    if negates { -d } else { d }
}

/// Whether a ray finds the plane `y = 1`, in a space of its own, below the origin.
fn measure() -> Option<bool> {
    let ray = PhysicsRayQueryParameters3D::create(Vector3::UP * 2.0, Vector3::DOWN * 2.0)?;
    let mut server = PhysicsServer3D::singleton();
    let (space, body) = (server.space_create(), server.body_create());
    let shape = server.world_boundary_shape_create();
    server.shape_set_data(shape, &Plane::new(Vector3::UP, 1.0).to_variant());
    server.body_set_mode(body, BodyMode::STATIC);
    server.body_add_shape(body, shape);
    server.body_set_space(body, space);
    // With physics on its own thread all that is only queued, until a getter flushes it.
    server.body_get_space(body);
    let state = server.space_get_direct_state(space);
    let hit = state.map(|mut state| state.intersect_ray(&ray));
    for rid in [body, shape, space] {
        server.free_rid(rid);
    }
    Some(hit?.get("position")?.try_to::<Vector3>().ok()?.y < 0.0)
}
