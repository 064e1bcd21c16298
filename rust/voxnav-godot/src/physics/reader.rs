//! Turns what is in a physics space into plain shapes.
//!
//! No query can list a space's bodies reliably, so the scene tree is walked first, and queries
//! only look for the bodies that no node accounts for. Both go a step at a time.

use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3};
use godot::classes::World3D;
use godot::prelude::*;
use voxnav_core::bake::Bounds;

use super::findings::Findings;
use super::space_scan::SpaceScan;
use super::tree_walk::TreeWalk;
use super::{ColliderFilter, Found};

const SLICE: Duration = Duration::from_millis(2);

pub struct ColliderReader {
    walk: TreeWalk,
    scan: Option<SpaceScan>,
    findings: Findings,
    /// How long reading may hold the main thread in one frame.
    pub slice: Duration,
}

impl ColliderReader {
    /// Reads the world of `node`, which must be in the tree. Bodies with no node are searched for
    /// in a box: the cube from -1 to 1, transformed by `region`.
    pub fn new(node: &Node3D, filter: ColliderFilter, region: DAffine3) -> Option<Self> {
        let world: Gd<World3D> = node.get_world_3d()?;
        Some(Self {
            slice: SLICE,
            walk: TreeWalk::new(vec![node.get_tree().get_root()?.instance_id()]),
            scan: Some(SpaceScan::new(region)),
            findings: Findings::new(node, world, filter),
        })
    }

    /// Reads only what physics queries find in the box `region`, so the time depends on the box and
    /// not on the scene. Queries miss what was added or moved in this frame.
    pub fn within(node: &Node3D, filter: ColliderFilter, region: DAffine3) -> Option<Self> {
        Some(Self {
            slice: SLICE,
            walk: TreeWalk::default(),
            scan: Some(SpaceScan::new(region).with_nodes()),
            findings: Findings::new(node, node.get_world_3d()?, filter),
        })
    }

    /// Reads only these nodes and those under them.
    pub fn under(node: &Node3D, filter: ColliderFilter, roots: Vec<InstanceId>) -> Option<Self> {
        Some(Self {
            slice: SLICE,
            walk: TreeWalk::new(roots),
            scan: None,
            findings: Findings::new(node, node.get_world_3d()?, filter),
        })
    }

    /// Skips rebuilding CSG, for a reading that begins after the frame in which CSG was changed.
    pub fn settled(mut self) -> Self {
        self.findings.is_settled = true;
        self
    }

    /// Has a reading [`Self::within`] a box also take the part of some Terrain3D nodes that is in it, as no query finds those.
    pub fn with_terrains(mut self, terrains: Vec<InstanceId>, region: DAffine3) -> Self {
        self.walk = TreeWalk::shallow(terrains);
        self.findings.terrain_bounds =
            Some(Bounds::new(DVec3::NEG_ONE, DVec3::ONE).transformed(region));
        self
    }

    /// Reads in short steps and slices, for a scene that comes while the game is being played.
    pub fn gently(mut self) -> Self {
        self.scan = self.scan.map(|it| it.with_results(128));
        Self {
            slice: SLICE / 5,
            ..self
        }
    }

    /// Leaves out these nodes, and those under them.
    pub fn without(mut self, nodes: impl Iterator<Item = InstanceId>) -> Self {
        self.findings.skipped.extend(nodes);
        self
    }

    /// Marks the colliders that are not under `level` as outside the level.
    pub fn of_level(mut self, level: Option<InstanceId>) -> Self {
        self.findings.level = level;
        self
    }

    /// Reads until `deadline`, and returns the colliders once all are read. The level may move
    /// between calls: `then_from_now` transforms it back to where it was when reading began.
    pub fn read(&mut self, then_from_now: DAffine3, deadline: Option<Instant>) -> Option<Found> {
        self.findings.then_from_now = then_from_now;
        while self.walk.step(&mut self.findings)
            || self
                .scan
                .as_mut()
                .is_some_and(|scan| scan.step(&mut self.findings))
        {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return None;
            }
        }
        Some(self.findings.finish(self.scan.is_some()))
    }
}
