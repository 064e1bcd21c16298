//! The three ways to move a node: by forces, by velocity and by position.

use glam::{Quat, Vec3};
use godot::classes::physics_server_3d::AreaParameter;
use godot::classes::{CharacterBody3D, PhysicsDirectBodyState3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use voxnav_core::agent::Footing;

use crate::convert;
use crate::physics::stairs;

pub(super) enum BodyDriver {
    Rigid(Gd<RigidBody3D>),
    Character(Gd<CharacterBody3D>),
    Plain(Gd<Node3D>),
}

/// Stands in for gravity where there is none, so that a fall or a jump ends. In metres a second squared.
const EARTH: f32 = 9.8;

#[expect(
    clippy::large_enum_variant,
    reason = "it is made for each walker in each tick, so it must not allocate"
)]
pub(super) enum Gait {
    /// At the velocity, on all three axes.
    Free,
    /// The same, in a drop or a jump. A character lands at rest.
    Leaping { is_over: bool },
    /// For a character, whose vertical velocity is its own.
    Walking(Option<Footing>),
    /// By position, whatever the body is.
    Carried { is_teleport: bool },
}

/// One tick's move. The body turns about the agent's centre, so that turning sweeps no new space.
pub(super) struct Move {
    pub centre: Vector3,
    pub velocity: Vector3,
    pub gait: Gait,
    /// The global rotation before and after, if it is to turn.
    pub turn: Option<(Quat, Quat)>,
    /// Whether physics has yet to take its first step with the body.
    pub is_first: bool,
    pub seconds: f32,
}

impl BodyDriver {
    /// `None` for a body that can't be moved now.
    pub fn of(node: Gd<Node3D>) -> Option<Self> {
        // Under a parent with a scale of 0, no place can be given to it.
        if convert::parent_transform(&node).basis.determinant() == 0.0 {
            return None;
        }
        match node.try_cast::<RigidBody3D>() {
            Ok(body) => (!body.is_freeze_enabled()).then_some(Self::Rigid(body)),
            Err(node) => Some(node.try_cast().map_or_else(Self::Plain, Self::Character)),
        }
    }

    pub fn is_kinematic(&self) -> bool {
        !matches!(self, Self::Rigid(_))
    }

    /// The velocity of the point `centre`, if the node has one of its own.
    pub fn velocity(&self, centre: Vector3) -> Option<Vector3> {
        match self {
            Self::Rigid(body) => state_of(body).map(|state| {
                let spin = state.get_angular_velocity();
                state.get_linear_velocity() + spin.cross(arm(body, &state, centre))
            }),
            Self::Character(body) => Some(body.get_velocity()),
            Self::Plain(_) => None,
        }
    }

    /// How fast it gains speed in a fall.
    pub fn gravity(&self) -> f32 {
        let pull = match self {
            Self::Rigid(body) => -body.get_gravity().y,
            Self::Character(body) => -body.get_gravity().y,
            Self::Plain(_) => 0.0,
        };
        if pull > 0.1 { pull } else { EARTH }
    }

    /// The global rotation. `None` if the node can't be turned.
    pub fn rotation(&self) -> Option<Quat> {
        let basis = match self {
            Self::Rigid(body) if body.is_lock_rotation_enabled() => return None,
            Self::Rigid(body) => body.get_global_basis(),
            Self::Character(body) => body.get_global_basis(),
            Self::Plain(node) => node.get_global_basis(),
        };
        let frame = convert::affine(Transform3D::new(basis, Vector3::ZERO));
        (frame.matrix3.determinant().abs() > 1e-12).then(|| {
            frame
                .to_scale_rotation_translation()
                .1
                .normalize()
                .as_quat()
        })
    }

    pub fn apply(self, step: &Move) {
        match self {
            Self::Rigid(mut body) if matches!(step.gait, Gait::Carried { .. }) => {
                body.set_linear_velocity(Vector3::ZERO);
                Self::Plain(body.upcast()).apply(step);
            }
            Self::Character(mut body) if matches!(step.gait, Gait::Carried { .. }) => {
                body.set_velocity(Vector3::ZERO);
                Self::Plain(body.upcast()).apply(step);
            }
            Self::Rigid(body) => push(body, step),
            Self::Character(mut body) => {
                if step.is_first {
                    // With physics on its own thread a new body is only queued, until a getter flushes it.
                    PhysicsServer3D::singleton().body_get_space(body.get_rid());
                }
                if step.turn.is_some() {
                    let turned = step.turned(body.get_global_transform());
                    body.set_global_transform(turned);
                }
                if let Gait::Walking(footing) = &step.gait {
                    let y = body.get_velocity().y + body.get_gravity().y * step.seconds;
                    body.set_velocity(Vector3 { y, ..step.velocity });
                    stairs::move_and_climb(&mut body, footing.as_ref(), step.seconds);
                    return;
                }
                body.set_velocity(step.velocity);
                body.move_and_slide();
                if let Gait::Leaping { is_over: true } = step.gait {
                    body.set_velocity(Vector3::ZERO);
                }
            }
            Self::Plain(mut node) => {
                if step.turn.is_some() || step.velocity != Vector3::ZERO {
                    let turned = step.turned(node.get_global_transform());
                    node.set_global_transform(turned.translated(step.velocity * step.seconds));
                }
                if let Gait::Carried { is_teleport: true } = step.gait {
                    node.reset_physics_interpolation();
                }
            }
        }
    }
}

impl Move {
    fn turned(&self, transform: Transform3D) -> Transform3D {
        let Some((before, after)) = self.turn else {
            return transform;
        };
        let mut frame = convert::affine(transform);
        let (centre, after) = (
            convert::vec3(self.centre).as_dvec3(),
            after.as_dquat().normalize(),
        );
        let arm = after * before.as_dquat().normalize().inverse() * (frame.translation - centre);
        // Built anew from its scale, so that rounding never shears it.
        let scale = frame.to_scale_rotation_translation().0;
        frame = glam::DAffine3::from_scale_rotation_translation(scale, after, centre + arm);
        convert::transform(frame)
    }

    fn spin(&self) -> Option<Vector3> {
        let (before, after) = self.turn?;
        let turn = after * before.inverse();
        // Twice the sine of half the angle: unlike the angle, it is exact for tiny turns.
        let axis: Vec3 = turn.xyz() * 2.0 * turn.w.signum();
        Some(convert::vector(axis / self.seconds))
    }
}

fn state_of(body: &Gd<RigidBody3D>) -> Option<Gd<PhysicsDirectBodyState3D>> {
    let mut server = PhysicsServer3D::singleton();
    // With physics on its own thread a script's push is only queued, until a getter flushes it.
    server.body_get_mode(body.get_rid());
    server.body_get_direct_state(body.get_rid())
}

/// From the centre of mass to `centre`. The server hears late of a node that a script has moved.
fn arm(body: &RigidBody3D, state: &Gd<PhysicsDirectBodyState3D>, centre: Vector3) -> Vector3 {
    centre - body.get_global_position() - state.get_center_of_mass()
}

fn default_gravity(body: &RigidBody3D) -> Vector3 {
    let server = PhysicsServer3D::singleton();
    let space = server.body_get_space(body.get_rid());
    let strength = server
        .area_get_param(space, AreaParameter::GRAVITY)
        .try_to()
        .unwrap_or(0.0_f32);
    let direction = server
        .area_get_param(space, AreaParameter::GRAVITY_VECTOR)
        .try_to()
        .unwrap_or(Vector3::ZERO);
    direction * strength * body.get_gravity_scale()
}

/// Applies the force after which the engine's next step leaves the body at the move's velocity.
/// Both engines damp first, and then add gravity and forces.
fn push(mut body: Gd<RigidBody3D>, step: &Move) {
    let Some(state) = state_of(&body) else {
        return;
    };
    let kept = |damping: f32| (1.0 - damping * step.seconds).max(0.0);
    let spin_kept = kept(state.get_total_angular_damp());
    let spin = match step.spin().filter(|_| spin_kept > 0.0) {
        Some(spin) => {
            body.set_angular_velocity(spin / spin_kept);
            spin
        }
        None => state.get_angular_velocity() * spin_kept,
    };
    // Along the chord of the arc that the centre swings through.
    let (arm, turn) = (
        convert::vec3(arm(&body, &state, step.centre)),
        convert::vec3(spin * step.seconds),
    );
    let swing = convert::vector(Quat::from_scaled_axis(turn) * arm - arm) / step.seconds;
    let coasting = state.get_linear_velocity() * kept(state.get_total_linear_damp());
    let gravity = match state.get_total_gravity() {
        // The engines work it out in their step, so before the first there is none.
        Vector3::ZERO if step.is_first => default_gravity(&body),
        gravity => gravity,
    };
    let acceleration = (step.velocity - swing - coasting) / step.seconds - gravity;
    let force = acceleration * body.get_mass() - body.get_constant_force();
    if force != Vector3::ZERO {
        body.apply_central_force(force);
    }
}
