//! Walks a CharacterBody3D up and down steps, which `move_and_slide` alone takes for walls and ledges.

use godot::classes::CharacterBody3D;
use godot::prelude::*;

/// Allowed beyond a step's height, for the engine's margins. In metres.
const SPARE: f32 = 0.03;

/// The share of its way that a body must make for nothing to have stopped it.
const UNHINDERED: f32 = 0.9;

/// What the map knows of the floor under a walker.
#[derive(Clone, Copy)]
pub struct Footing {
    pub step_height: f32,
    /// Whether the map has a floor within a step of the feet. On a step's edge, the engine sees none.
    pub is_near_floor: bool,
}

/// Moves by the body's velocity, as `move_and_slide` does, and returns whether it collided.
pub fn move_and_climb(body: &mut Gd<CharacterBody3D>, footing: Footing, seconds: f32) -> bool {
    let (before, velocity) = (body.get_global_transform(), body.get_velocity());
    let (level, step) = (Vector3 { y: 0.0, ..velocity }, footing.step_height + SPARE);
    let is_grounded = velocity.y <= 0.0 && (body.is_on_floor() || footing.is_near_floor);
    let has_collided = body.move_and_slide();
    if is_grounded && level != Vector3::ZERO && footing.step_height > 0.0 {
        take_step(body, before, level, step, seconds);
    }
    has_collided
}

/// For a body that has slid from `before`: lifts it over what stopped it, or puts it down the step that it left.
fn take_step(
    body: &mut Gd<CharacterBody3D>,
    before: Transform3D,
    level: Vector3,
    step: f32,
    seconds: f32,
) {
    let way = level * seconds;
    let headway = |body: &CharacterBody3D| {
        (body.get_global_position() - before.origin).dot(way) / way.length_squared()
    };
    let (slid, made) = (body.get_global_transform(), headway(body));
    if made < UNHINDERED {
        body.set_global_transform(before);
        body.move_and_collide(Vector3::UP * step);
        body.move_and_collide(way);
        let lifted = body.get_global_position().y - before.origin.y;
        if sink(body, lifted + step) && headway(body) > made + (1.0 - UNHINDERED) / 2.0 {
            return land(body, level);
        }
        body.set_global_transform(slid);
    } else if !body.is_on_floor() && sink(body, step) {
        land(body, level);
    }
}

/// Puts it straight down on what is within `depth`, if anything is.
fn sink(body: &mut Gd<CharacterBody3D>, depth: f32) -> bool {
    let Some(contact) = body
        .move_and_collide_ex(Vector3::DOWN * depth)
        .test_only(true)
        .done()
    else {
        return false;
    };
    let position = body.get_global_position() + Vector3::UP * contact.get_travel().y;
    body.set_global_position(position);
    true
}

fn land(body: &mut Gd<CharacterBody3D>, velocity: Vector3) {
    body.set_velocity(velocity);
    body.apply_floor_snap();
}
