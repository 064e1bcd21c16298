//! Walks a CharacterBody3D up and down steps, which `move_and_slide` alone takes for walls and ledges.

use godot::classes::CharacterBody3D;
use godot::prelude::*;
use voxnav_core::agent::Footing;

use crate::support::convert;

/// The allowance beyond a step's height for the engine's margins, in metres.
const SPARE: real = 0.03;

/// A body that makes at least this share of its move counts as unobstructed.
const UNHINDERED: real = 0.9;

/// How far over a step's edge a slow body is put, in metres. With less, the engine's margin slides it off again.
const FOOTHOLD: real = 0.04;

/// A scaled body sinks in moves of this many metres, and in at most `MOST_MOVES` of them.
const SHORT_MOVE: real = 0.03;
const MOST_MOVES: real = 32.0;

/// A wall whose normal points up by more than this holds a body up, as an edge under a round foot does.
const LEAST_SUPPORT: real = 0.2;

/// The first part of a lift, in metres, which is made without asking the engine.
const LIFT_OFF: real = 0.01;

/// A body that sinks faster than this, in metres a second, is falling and not stepping down.
const FALLING: real = 1.5;

/// A body goes up or down a step at this speed, in metres a second, or at its own if that is higher.
const LEAST_CLIMB: real = 3.0;

/// Moves by the body's velocity, as `move_and_slide` does, and returns whether the body collided.
/// With a `footing`, it also takes steps.
pub fn move_and_climb(
    body: &mut Gd<CharacterBody3D>,
    footing: Option<&Footing>,
    seconds: f32,
) -> bool {
    let seconds = convert::real(seconds);
    let (before, velocity) = (body.get_global_transform(), body.get_velocity());
    // On a step's edge the engine sees no floor. A script's own jump is left to run its course.
    let is_grounded = |footing: &&Footing| {
        let is_on_edge = footing.is_near_floor()
            || body.is_on_wall() && body.get_wall_normal().y > LEAST_SUPPORT;
        velocity.y <= 0.0 && (body.is_on_floor() || is_on_edge && velocity.y > -FALLING)
    };
    let level = Vector3 { y: 0.0, ..velocity };
    let footing = footing
        .filter(is_grounded)
        .filter(|_| level * seconds != Vector3::ZERO);
    let has_collided = body.move_and_slide();
    let Some(footing) = footing else {
        return has_collided;
    };
    let stride = Stride {
        footing,
        before,
        way: level * seconds,
        most_rise: level.length().max(LEAST_CLIMB) * seconds,
    };
    let stepped = match stride.headway(body) < UNHINDERED {
        true => stride.step_up(body),
        false if body.is_on_floor() => None,
        false => stride.step_down(body),
    };
    if let Some(has_landed) = stepped {
        body.set_velocity(level);
        if has_landed {
            body.apply_floor_snap();
        }
    }
    has_collided
}

/// One tick's horizontal move.
struct Stride<'a> {
    footing: &'a Footing,
    before: Transform3D,
    way: Vector3,
    /// How far the body may be lifted or lowered in this tick.
    most_rise: real,
}

impl Stride<'_> {
    fn up(&self) -> Vector3 {
        convert::vector(self.footing.up())
    }

    fn height(&self) -> real {
        convert::real(self.footing.step_height()) + SPARE
    }

    /// The share of the move that the body has made. Being pushed aside counts against it.
    fn headway(&self, body: &CharacterBody3D) -> real {
        let moved = (body.get_global_position() - self.before.origin).slide(self.up());
        let (way, length) = (self.way.normalized(), self.way.length());
        (moved.dot(way) - moved.cross(way).y.abs()) / length
    }

    /// Lowers the body toward a floor that is within a step. Returns whether it has landed, or `None` if
    /// there is no such floor.
    fn step_down(&self, body: &mut Gd<CharacterBody3D>) -> Option<bool> {
        sink(body, self.up(), self.height())?;
        let (at, lowest) = (
            body.get_global_position(),
            self.before.origin.y - self.most_rise,
        );
        if at.y < lowest {
            body.set_global_position(Vector3 { y: lowest, ..at });
        }
        Some(at.y >= lowest)
    }

    /// Repeats the move from a step's height, and keeps the result if the body gets farther. A high step
    /// takes several ticks, in which the body rises in front of it. Returns as [`Self::step_down`] does.
    fn step_up(&self, body: &mut Gd<CharacterBody3D>) -> Option<bool> {
        let (slid, made) = (body.get_global_transform(), self.headway(body));
        let longer = (self.way.length() < FOOTHOLD).then(|| self.way.normalized() * FOOTHOLD);
        for way in [self.way].into_iter().chain(longer) {
            // If the body starts in contact with the floor, the engine can report the floor as
            // blocking the lift.
            body.set_global_position(self.before.origin + self.up() * LIFT_OFF);
            move_upright(body, self.up(), self.height() - LIFT_OFF);
            // A wall beside the step must not stop the body.
            if let Some(wall) = body.move_and_collide(way) {
                let along = wall.get_remainder().slide(wall.get_normal().normalized());
                body.move_and_collide(Vector3 { y: 0.0, ..along });
            }
            let lifted = body.get_global_position().y - self.before.origin.y;
            let support = sink(body, self.up(), lifted + self.height());
            let moved = convert::vec3(body.get_global_position() - self.before.origin);
            let support = support.map(|at| {
                self.footing
                    .contact(convert::vec3(at), moved, convert::vec3(way))
            });
            let has_slid_off = way == self.way
                && longer.is_some()
                && body.get_global_position().y < slid.origin.y + 2e-3;
            if support.is_some_and(|at| self.footing.may_step_on(at, convert::single(SPARE)))
                && self.headway(body) > made + (1.0 - UNHINDERED) / 2.0
                && !has_slid_off
            {
                let highest = self.before.origin.y + self.most_rise;
                let has_landed = body.get_global_position().y <= highest;
                if !has_landed {
                    // Sliding along a step that lies aslant would take the body off its path.
                    body.set_global_transform(self.before);
                    move_upright(body, self.up(), self.most_rise);
                    body.move_and_collide(self.way);
                }
                return Some(has_landed);
            }
        }
        body.set_global_transform(slid);
        None
    }
}

/// Lowers the body on to whatever is within `depth`, and returns the contact point, if there is
/// one.
fn sink(body: &mut Gd<CharacterBody3D>, up: Vector3, depth: real) -> Option<Vector3> {
    let before = body.get_global_position();
    // Jolt sweeps a scaled body too short or too far, which matters little in short moves.
    let is_scaled = body
        .get_global_basis()
        .get_scale()
        .distance_to(Vector3::ONE)
        > 1e-3;
    let moves = if is_scaled {
        (depth / SHORT_MOVE).ceil().min(MOST_MOVES)
    } else {
        1.0
    };
    let support = (0..moves as u32).find_map(|_| move_upright(body, up, -depth / moves));
    if support.is_none() {
        body.set_global_position(before);
    }
    support
}

/// Moves the body along the map's `up` until it hits something, and returns the contact point. The engine's
/// own move would also push the body off an edge that it rests against.
fn move_upright(body: &mut Gd<CharacterBody3D>, up: Vector3, rise: real) -> Option<Vector3> {
    let contact = body.move_and_collide_ex(up * rise).test_only(true).done();
    let travel = contact
        .as_ref()
        .map_or(rise, |contact| contact.get_travel().dot(up));
    let position = body.get_global_position() + up * travel;
    body.set_global_position(position);
    contact.map(|contact| contact.get_position())
}
