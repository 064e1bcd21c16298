//! Flies a rigid body at a given velocity, by forces.

use glam::{Quat, Vec3};
use godot::classes::physics_server_3d::{AreaParameter, BodyAxis};
use godot::classes::{PhysicsDirectBodyState3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use voxnav_core::agent::steering::Move;

use crate::support::convert;

/// The velocity of a point of a body. It also flushes the changes that scripts have queued for the
/// body.
pub fn velocity_at(body: &Gd<RigidBody3D>, point: Vector3) -> Option<Vector3> {
    // With physics on its own thread a script's push is only queued, until a getter flushes it.
    PhysicsServer3D::singleton().body_get_mode(body.get_rid());
    let state = state_of(body)?;
    Some(state.get_linear_velocity() + state.get_angular_velocity().cross(arm(body, &state, point)))
}

fn state_of(body: &Gd<RigidBody3D>) -> Option<Gd<PhysicsDirectBodyState3D>> {
    PhysicsServer3D::singleton().body_get_direct_state(body.get_rid())
}

/// The angular velocity that makes a move's turn.
fn spin_of(step: &Move) -> Option<Vector3> {
    let (before, after) = step.turn?;
    let turn = after * before.inverse();
    // Twice the sine of half the angle: unlike the angle, it is exact for tiny turns.
    let axis: Vec3 = turn.xyz() * 2.0 * turn.w.signum();
    Some(convert::vector(axis / step.seconds))
}

/// 1 for each axis that the body may turn about, and 0 for the others.
fn free_axes(body: &RigidBody3D) -> Vector3 {
    let axes = [
        BodyAxis::ANGULAR_X,
        BodyAxis::ANGULAR_Y,
        BodyAxis::ANGULAR_Z,
    ];
    Vector3::from_array(axes.map(|axis| u8::from(!body.get_axis_lock(axis)).into()))
}

/// The offset from the centre of mass to `centre`. It uses the node's position, because the server
/// learns late of a move by a script.
fn arm(body: &RigidBody3D, state: &Gd<PhysicsDirectBodyState3D>, centre: Vector3) -> Vector3 {
    centre - body.get_global_position() - state.get_center_of_mass()
}

fn default_gravity(body: &RigidBody3D) -> Vector3 {
    let server = PhysicsServer3D::singleton();
    let space = server.body_get_space(body.get_rid());
    let strength: real = server
        .area_get_param(space, AreaParameter::GRAVITY)
        .try_to()
        .unwrap_or(0.0);
    let direction = server
        .area_get_param(space, AreaParameter::GRAVITY_VECTOR)
        .try_to()
        .unwrap_or(Vector3::ZERO);
    direction * strength * convert::real(body.get_gravity_scale())
}

/// Applies the force after which the engine's next step leaves the body at the move's velocity.
/// Both engines damp first, and then add gravity and forces.
///
/// `is_first` says that physics has yet to take its first step with the body.
pub fn push(mut body: Gd<RigidBody3D>, step: &Move, is_first: bool) {
    let Some(state) = state_of(&body) else {
        return;
    };
    let seconds = convert::real(step.seconds);
    let kept = |damping| (1.0 - convert::real(damping) * seconds).max(0.0);
    let spin_kept = kept(state.get_total_angular_damp());
    let spin = match spin_of(step).filter(|_| spin_kept > 0.0) {
        Some(spin) => {
            let spin = spin * free_axes(&body);
            body.set_angular_velocity(spin / spin_kept);
            spin
        }
        None => state.get_angular_velocity() * spin_kept,
    };
    // Along the chord of the arc that the centre swings through.
    let (arm, turn) = (
        convert::vec3(arm(&body, &state, convert::vector(step.pivot))),
        convert::vec3(spin * seconds),
    );
    let swing = convert::vector(Quat::from_scaled_axis(turn) * arm - arm) / seconds;
    let coasting = state.get_linear_velocity() * kept(state.get_total_linear_damp());
    let gravity = match state.get_total_gravity() {
        // The engines compute gravity in their step, so it is zero before the first step.
        Vector3::ZERO if is_first => default_gravity(&body),
        gravity => gravity,
    };
    let acceleration = (convert::vector(step.velocity) - swing - coasting) / seconds - gravity;
    let force = acceleration * convert::real(body.get_mass()) - body.get_constant_force();
    if force != Vector3::ZERO {
        body.apply_central_force(force);
    }
}
