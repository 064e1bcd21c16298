//! Switches a mapper's test path, and puts its ends on what the mouse points at.

use godot::classes::{
    Camera3D, EditorInterface, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D,
};
use godot::prelude::*;
use voxnav_core::request::AgentType;

use super::snapshot::State;
use crate::nodes::mapper::NavigationMapper3D;
use crate::physics;
use crate::support::convert;

pub const ENDS: [&str; 2] = ["test_path_start", "test_path_end"];

/// How far from a surface a flyer's end is put, beyond its radius, in metres.
const HOVER: real = 0.5;
/// The same for a walker and a wall.
const OFF_WALL: real = 0.1;
/// A surface whose normal points up less than this is a wall: it is steeper than 60 degrees.
const WALL_NORMAL_Y: real = 0.5;
const MOST_SKIPPED: usize = 32;

/// The first time, the ends are put to the left and the right of the view's middle.
pub fn toggle(mut mapper: Gd<Node3D>) {
    let before = State::of(&mapper);
    let is_on = !mapper.get("test_path").booleanize();
    mapper.set("test_path", &is_on.to_variant());
    let view = EditorInterface::singleton().get_editor_viewport_3d();
    if mapper.get(ENDS[0]) == mapper.get(ENDS[1]) {
        for (name, side) in ENDS.into_iter().zip([-1.0, 1.0]) {
            let seen = view.as_ref().and_then(|view| {
                let pixel = view.get_size().to_vector2() * Vector2::new(0.5 + 0.12 * side, 0.5);
                place_at(&mapper, &*view.get_camera_3d()?, pixel)
            });
            let point = seen.map_or(Vector3::RIGHT * 3.0 * side, |it| mapper.to_local(it));
            mapper.set(name, &point.to_variant());
        }
    }
    before.record(&State::of(&mapper), "Toggle Test Path", &mapper);
}

/// The global place for the shown agent at the surface that is seen at a pixel. A walker stands at the foot of a wall.
pub fn place_at(mapper: &Gd<Node3D>, camera: &Camera3D, pixel: Vector2) -> Option<Vector3> {
    let world = mapper.get_world_3d().filter(|_| physics::can_query_now())?;
    let (mut space, far) = (
        world.get_direct_space_state()?,
        convert::real(camera.get_far()),
    );
    let mapper = mapper.clone().try_cast::<NavigationMapper3D>().ok()?;
    let agent = mapper.bind().shown_agent().settings;
    let sight = camera.project_ray_normal(pixel) * far;
    let (at, normal) = first_seen(&mut space, camera.project_ray_origin(pixel), sight)?;
    let off = |more| at + normal * (convert::real(agent.agent_radius) + more);
    Some(match agent.agent_type {
        AgentType::Flyer => off(HOVER),
        AgentType::Walker if normal.y > WALL_NORMAL_Y => at,
        AgentType::Walker => {
            first_seen(&mut space, off(OFF_WALL), Vector3::DOWN * far).map_or(at, |it| it.0)
        }
    })
}

/// The position and the normal of a ray's hit. Hidden nodes are passed through, so hiding a roof lets the user reach
/// the rooms under it.
fn first_seen(
    space: &mut PhysicsDirectSpaceState3D,
    from: Vector3,
    way: Vector3,
) -> Option<(Vector3, Vector3)> {
    let (mut ray, mut skipped) = (
        PhysicsRayQueryParameters3D::create(from, from + way)?,
        Array::new(),
    );
    while skipped.len() < MOST_SKIPPED {
        let hit = space.intersect_ray(&ray);
        let node = hit.get("collider")?.try_to::<Gd<Node3D>>().ok();
        if node.is_none_or(|it| it.is_visible_in_tree() && !it.is_class("CharacterBody3D")) {
            let vector = |key| hit.get(key)?.try_to::<Vector3>().ok();
            return vector("position").zip(vector("normal"));
        }
        skipped.push(hit.get("rid")?.try_to::<Rid>().ok()?);
        ray.set_exclude(&skipped);
    }
    None
}
