//! What can be seen of a node's colliders without reading their shapes.
//!
//! Only nodes are asked. The physics server would wait for its thread, if it has one.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::DAffine3;
use godot::classes::{
    CollisionObject3D, CsgShape3D, GridMap, PhysicsBody3D, RigidBody3D, StaticBody3D,
};
use godot::prelude::*;

use crate::physics::{ColliderFilter, terrain3d};
use crate::support::convert;

/// The shape owners in one part of a fingerprint.
const OWNERS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Body,
    /// It counts only while it is frozen.
    Rigid,
    Csg,
    GridMap,
    Terrain,
}

impl Kind {
    /// `None` for a node that has no colliders that a map could have.
    pub fn of(node: &Gd<Node>, filter: &ColliderFilter) -> Option<Self> {
        match_class! { node.clone(),
            _ @ StaticBody3D => Some(Self::Body),
            _ @ RigidBody3D => Some(if filter.dynamic_bodies { Self::Body } else { Self::Rigid }),
            _ @ PhysicsBody3D => filter.dynamic_bodies.then_some(Self::Body),
            _ @ GridMap => Some(Self::GridMap),
            csg @ CsgShape3D => csg.is_root_shape().then_some(Self::Csg),
            _ @ Node3D => terrain3d::is_terrain(node).then_some(Self::Terrain),
            _ => None,
        }
    }
}

/// A body with many shapes has several parts, so that a look at it can be spread over frames.
#[derive(Default)]
pub(super) struct Fingerprint {
    /// Its transform in the level, and how far rounding may have moved that. `None` if it doesn't matter.
    pub pose: Option<(DAffine3, f64)>,
    state: u64,
    owners: Vec<i32>,
    parts: Vec<u64>,
}

pub(super) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(super) fn bits(transform: Transform3D) -> [u64; 12] {
    convert::affine(transform).to_cols_array().map(f64::to_bits)
}

/// How far the engine's `f32` may put a transform off, in metres.
pub(super) fn rounding(in_world: DAffine3) -> f64 {
    1e-3 + 2.0 * f64::from(f32::EPSILON) * in_world.translation.abs().max_element()
}

pub(super) fn is_near(a: DAffine3, b: DAffine3, rounding: f64) -> bool {
    a.translation.abs_diff_eq(b.translation, rounding) && a.matrix3.abs_diff_eq(b.matrix3, 1e-5)
}

/// Whether its place matters, and all else that is not per shape.
fn state(node: &Gd<Node3D>, kind: Kind) -> (bool, u64) {
    // A child may make it an agent or an obstacle.
    let children = node.get_child_count();
    let own = match kind {
        Kind::Rigid if !node.clone().cast::<RigidBody3D>().is_freeze_enabled() => {
            return (false, 0);
        }
        Kind::Body | Kind::Rigid => {
            let layer = node
                .clone()
                .cast::<CollisionObject3D>()
                .get_collision_layer();
            // A paused tree stops all nodes, and leaves their bodies in physics.
            let is_disabled =
                !node.can_process() && crate::physics::disabled_by(node.clone().upcast()).is_some();
            hash_of((layer, is_disabled))
        }
        Kind::Csg => {
            let csg = node.clone().cast::<CsgShape3D>();
            hash_of((
                csg.get_base(),
                csg.is_using_collision(),
                csg.get_collision_layer(),
            ))
        }
        Kind::GridMap => cell_style(&node.clone().cast()),
        Kind::Terrain => {
            let values = ["get_data", "get_vertex_spacing", "get_region_size"]
                .map(|it| node.clone().call(it, &[]).hash_u32());
            return (false, hash_of(values));
        }
    };
    (true, hash_of((own, children)))
}

fn part(body: &Gd<CollisionObject3D>, owners: &[i32]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for owner in owners.iter().map(|it| *it as u32) {
        let count = body.shape_owner_get_shape_count(owner);
        // An owner with several shapes is a polygon, which replaces them all when it changes.
        let first = (count > 0)
            .then(|| body.shape_owner_get_shape(owner, 0))
            .flatten();
        (
            count,
            first.map(|it| it.instance_id()),
            body.is_shape_owner_disabled(owner),
        )
            .hash(&mut hasher);
        bits(body.shape_owner_get_transform(owner)).hash(&mut hasher);
    }
    hasher.finish()
}

fn body_of(node: &Gd<Node3D>, kind: Kind) -> Option<Gd<CollisionObject3D>> {
    matches!(kind, Kind::Body | Kind::Rigid).then(|| node.clone().cast())
}

impl Fingerprint {
    pub fn of(node: &Gd<Node3D>, kind: Kind, level_from_world: DAffine3) -> Self {
        let ((is_placed, state), in_world) = (
            state(node, kind),
            convert::affine(node.get_global_transform()),
        );
        let mut own = Self {
            pose: is_placed.then(|| (level_from_world * in_world, rounding(in_world))),
            state,
            ..Self::default()
        };
        if let Some(body) = body_of(node, kind).filter(|_| is_placed) {
            own.owners = body.get_shape_owners().to_vec();
            own.parts = own
                .owners
                .chunks(OWNERS)
                .map(|it| part(&body, it))
                .collect();
        }
        own
    }

    pub fn part_count(&self) -> usize {
        self.parts.len().max(1)
    }

    /// About the work of a look at one part, in looks at a body with one shape.
    pub fn cost(&self) -> usize {
        self.owners.len().clamp(1, OWNERS) + self.owners.len() / 256
    }

    /// Whether the node, and one part of its shapes, are as they were.
    pub fn matches(
        &self,
        node: &Gd<Node3D>,
        kind: Kind,
        index: usize,
        level_from_world: DAffine3,
    ) -> bool {
        let is_in_place = |(pose, slack): (DAffine3, f64)| {
            let in_world = convert::affine(node.get_global_transform());
            is_near(
                pose,
                level_from_world * in_world,
                slack + rounding(in_world),
            )
        };
        let has_shapes = |body: Gd<CollisionObject3D>| {
            body.get_shape_owners().as_slice() == self.owners
                && (self.owners.chunks(OWNERS).zip(&self.parts).nth(index))
                    .is_none_or(|(owners, hash)| part(&body, owners) == *hash)
        };
        state(node, kind).1 == self.state
            && self
                .pose
                .is_none_or(|pose| is_in_place(pose) && body_of(node, kind).is_none_or(has_shapes))
    }
}

/// All that every cell's colliders depend on, but for the GridMap's place.
fn cell_style(grid_map: &Gd<GridMap>) -> u64 {
    let first = Transform3D::new(
        Basis::from_scale(grid_map.get_cell_size()),
        grid_map.map_to_local(Vector3i::ZERO),
    );
    let library = grid_map.get_mesh_library().map(|it| it.instance_id());
    hash_of((
        bits(first),
        library,
        grid_map.get_cell_scale().to_bits(),
        grid_map.get_collision_layer(),
    ))
}
