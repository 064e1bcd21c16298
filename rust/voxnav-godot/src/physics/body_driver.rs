//! The three ways to move a node: by forces, by velocity and by position.

use glam::{Affine3A, Quat, Vec3};
use godot::classes::{CharacterBody3D, Engine, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use voxnav_core::agent::steering::{BodyKind, BodyState, Gait, Move};

use super::{forces, stairs};
use crate::support::convert;
use crate::support::live_node::LiveNode;
use crate::support::node_ref::NodeRef;

/// Stands in for gravity where there is none, so that a fall or a jump ends. In metres a second squared.
const EARTH: f32 = 9.8;

/// A node that a follower moves.
pub struct BodyDriver {
    node: NodeRef<Node3D>,
    kind: BodyKind,
    /// The number of the first physics step after the follower entered the tree.
    first_tick: u64,
    /// The same node, while the follower is enabled. A signal handler may disable or free the
    /// follower after a move is planned and before it is applied.
    live: LiveNode,
}

impl BodyDriver {
    pub fn new(node: &Gd<Node3D>, first_tick: u64) -> Self {
        let kind = match_class! { node.clone(),
            _ @ RigidBody3D => BodyKind::Rigid,
            _ @ CharacterBody3D => BodyKind::Character,
            _ => BodyKind::Plain,
        };
        Self {
            node: NodeRef::to(node),
            kind,
            first_tick,
            live: LiveNode::default(),
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.live.is_set()
    }

    /// # Safety
    ///
    /// [`Self::disable`] must be called before the node is freed.
    pub unsafe fn enable(&self) {
        // SAFETY: the caller vouches for it.
        self.node
            .peek()
            .inspect(|node| unsafe { self.live.set(node) });
    }

    pub fn disable(&self) {
        self.live.clear();
    }

    /// `None` for a body that can't be moved now.
    pub fn state(&self, position: Vec3) -> Option<BodyState> {
        let frame = self.live.global_transform()?;
        let mut state = BodyState {
            kind: self.kind,
            velocity: None,
            rotation: rotation_of(&frame),
            gravity: EARTH,
        };
        // Under a parent with a scale of 0, the node's global position can't be set.
        if state.rotation.is_none()
            && convert::parent_transform(self.node.peek()?)
                .basis
                .determinant()
                == 0.0
        {
            return None;
        }
        let (velocity, gravity) = match self.kind {
            BodyKind::Plain => return Some(state),
            BodyKind::Character => {
                let body = self.node.get()?.cast::<CharacterBody3D>();
                if self.is_first_tick() {
                    // With physics on its own thread a new body is only queued, until a getter flushes it.
                    PhysicsServer3D::singleton().body_get_space(body.get_rid());
                }
                (Some(body.get_velocity()), body.get_gravity())
            }
            BodyKind::Rigid => {
                let body = Some(self.node.get()?.cast::<RigidBody3D>())
                    .filter(|body| !body.is_freeze_enabled())?;
                state.rotation.take_if(|_| body.is_lock_rotation_enabled());
                (
                    forces::velocity_at(&body, convert::vector(position)),
                    body.get_gravity(),
                )
            }
        };
        state.velocity = velocity.map(convert::vec3);
        if -gravity.y > 0.1 {
            state.gravity = convert::single(-gravity.y);
        }
        Some(state)
    }

    /// Moving a node runs its script's notifications, so nothing may be borrowed during this call.
    pub fn apply(&self, step: &Move) {
        let is_carried = matches!(step.gait, Gait::Carried { .. });
        if self.kind == BodyKind::Plain && !is_carried || matches!(step.gait, Gait::Riding) {
            return self.place(step);
        }
        let Some(node) = self.node.get().filter(|_| self.is_enabled()) else {
            return;
        };
        match self.kind {
            BodyKind::Plain => self.carry(node, step),
            BodyKind::Character if is_carried => {
                node.clone()
                    .cast::<CharacterBody3D>()
                    .set_velocity(Vector3::ZERO);
                self.carry(node, step);
            }
            BodyKind::Rigid if is_carried => {
                node.clone()
                    .cast::<RigidBody3D>()
                    .set_linear_velocity(Vector3::ZERO);
                self.carry(node, step);
            }
            BodyKind::Character => slide(node.cast(), step),
            BodyKind::Rigid => forces::push(node.cast(), step, self.is_first_tick()),
        }
    }

    #[inline]
    fn place(&self, step: &Move) {
        let Some(frame) = self.live.global_transform() else {
            return;
        };
        let way = convert::vector(step.velocity * step.seconds);
        match step.turn {
            Some(_) => self
                .live
                .set_global_transform(turned(frame, step).translated(way)),
            None if step.velocity != Vec3::ZERO => {
                self.live.set_global_position(frame.origin + way)
            }
            None => {}
        }
    }

    fn carry(&self, mut node: Gd<Node3D>, step: &Move) {
        self.place(step);
        if matches!(step.gait, Gait::Carried { is_teleport: true }) && self.is_enabled() {
            node.reset_physics_interpolation();
        }
    }

    fn is_first_tick(&self) -> bool {
        self.first_tick == Engine::singleton().get_physics_frames()
    }
}

fn slide(mut body: Gd<CharacterBody3D>, step: &Move) {
    if !step.is_riding && !matches!(step.gait, Gait::Leaping { .. }) {
        return slide_alone(body, step);
    }
    // The engine would move the body with its floor once more, and add the floor's velocity to a jump.
    let layers = body.get_platform_floor_layers();
    body.set_platform_floor_layers(0);
    slide_alone(body.clone(), step);
    if body.is_instance_valid() {
        body.set_platform_floor_layers(layers);
    }
}

fn slide_alone(mut body: Gd<CharacterBody3D>, step: &Move) {
    if step.turn.is_some() {
        let frame = turned(body.get_global_transform(), step);
        body.set_global_transform(frame);
    }
    if let Gait::Walking(footing) = &step.gait {
        let y = body.get_velocity().y + body.get_gravity().y * convert::real(step.seconds);
        body.set_velocity(convert::vector(step.velocity.with_y(convert::single(y))));
        stairs::move_and_climb(&mut body, footing.as_ref(), step.seconds);
        return;
    }
    body.set_velocity(convert::vector(step.velocity));
    body.move_and_slide();
    if let Gait::Leaping { is_over: true } = step.gait {
        body.set_velocity(Vector3::ZERO);
    }
}

fn basis_of(frame: &Transform3D) -> Affine3A {
    let [x, y, z] = frame
        .basis
        .to_cols()
        .map(|column| convert::vec3(column).into());
    Affine3A::from_cols(x, y, z, Default::default())
}

/// `None` for a node with a scale of 0.
fn rotation_of(frame: &Transform3D) -> Option<Quat> {
    let basis = basis_of(frame);
    (basis.matrix3.determinant().abs() > 1e-12)
        .then(|| basis.to_scale_rotation_translation().1.normalize())
}

/// A global transform after a move's turn about its pivot.
fn turned(frame: Transform3D, step: &Move) -> Transform3D {
    let Some((before, after)) = step.turn else {
        return frame;
    };
    let (basis, after) = (convert::affine(frame).matrix3, after.as_dquat().normalize());
    let arm = (convert::vec3(frame.origin) - step.pivot).as_dvec3();
    let origin = step.pivot.as_dvec3() + after * before.as_dquat().normalize().inverse() * arm;
    // The basis is built anew from its scale, so that rounding never shears it.
    let scale = glam::DVec3::new(
        basis.x_axis.length().copysign(basis.determinant()),
        basis.y_axis.length(),
        basis.z_axis.length(),
    );
    convert::transform(glam::DAffine3::from_scale_rotation_translation(
        scale, after, origin,
    ))
}
