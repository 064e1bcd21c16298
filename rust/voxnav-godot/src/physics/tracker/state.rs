//! The tracker's state, which its other files work on.

use std::collections::{BTreeSet, HashMap};

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::bake::Collider;
use voxnav_core::tiled::BodyId;

use super::nodeless::Nodeless;
use super::rota::Rota;
use super::tracked::{BodyChange, Tracked};
use super::watch::Watch;
use crate::physics::ColliderFilter;
use crate::physics::tree_walk::TreeWalk;

pub struct ColliderTracker {
    pub(super) filter: ColliderFilter,
    pub(super) frame: LevelFrame,
    /// The nodes whose subtrees have yet to be searched for bodies.
    pub(super) unvisited: Vec<InstanceId>,
    /// The nodes that have yet to be read.
    pub(super) dirty: BTreeSet<InstanceId>,
    pub(super) reading: Option<Reading>,
    pub(super) bodies: HashMap<InstanceId, Tracked>,
    pub(super) rota: Rota,
    pub(super) watch: Watch,
    pub(super) nodeless: Nodeless,
    pub(super) changes: Vec<BodyChange>,
}

pub(super) struct LevelFrame {
    pub world_from_level: DAffine3,
    /// The global transforms of the mapper's parent and of the mapper, as they were last seen.
    pub seen: [DAffine3; 2],
}

/// The reading of one node. Its colliders are told all at once, so that no map has half of them.
pub(super) struct Reading {
    pub node: InstanceId,
    /// What is left to read of each of its bodies. Only a GridMap has several.
    pub unread: Vec<(BodyId, TreeWalk)>,
    pub colliders: Vec<Collider>,
    pub read: Vec<BodyChange>,
}
