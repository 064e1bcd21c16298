//! What is remembered of each body.

use glam::DVec3;
use godot::prelude::*;
use voxnav_core::bake::{Bounds, Collider};
use voxnav_core::tiled::BodyId;

use super::cells::Blocks;
use super::fingerprint::{Fingerprint, Kind};
use crate::support::node_ref::NodeRef;

/// A place round which changes matter: a centre in the level, and the half side of a cube.
pub type Reach = (DVec3, f64);

/// A body's colliders in the level's space. With none, it is gone.
pub type BodyChange = (BodyId, Vec<Collider>);

/// A node that has colliders of its own.
pub(super) struct Tracked {
    pub node: NodeRef<Node3D>,
    pub kind: Kind,
    /// As it was last read.
    pub fingerprint: Fingerprint,
    /// The box round its colliders in the level, or its position until that is known.
    pub bounds: Bounds,
    /// Whether it has a mesh or a height map, as a chunk of a world has.
    pub is_chunk: bool,
    /// Whether it has changed since it came.
    pub has_changed: bool,
    /// The resources whose changes are its own.
    pub resources: Vec<InstanceId>,
    pub blocks: Blocks,
}
