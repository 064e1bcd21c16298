//! Turns what is in a physics space into plain shapes.
//!
//! No query can list a space's bodies reliably, so the scene tree is walked first, and queries
//! only look for the bodies that no node accounts for. Both go a step at a time.

use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3};
use godot::prelude::*;
use voxnav_core::bake::Bounds;

use super::findings::Findings;
use super::space_scan::SpaceScan;
use super::tree_walk::TreeWalk;
use super::{ColliderFilter, Found};

const SLICE: Duration = Duration::from_millis(2);
const MOST_STRETCH: f32 = 60.0;

pub struct ColliderReader {
    walk: TreeWalk,
    scan: Option<SpaceScan>,
    findings: Findings,
    /// How long reading may hold the main thread in one frame, at 60 frames a second.
    slice: Duration,
    /// When the last slice ended, and how long the pause before that slice was.
    pause: Option<(Instant, Duration)>,
    pub steps: u64,
}

impl ColliderReader {
    /// Reads the world of `node`, which must be in the tree. Bodies with no node are searched for
    /// in a box: the cube from -1 to 1, transformed by `region`.
    pub fn new(node: &Node3D, filter: ColliderFilter, region: DAffine3) -> Option<Self> {
        // The editor's own interface is in the tree too, with tens of thousands of nodes.
        let edited = node
            .get_tree()
            .get_edited_scene_root()
            .filter(|root| root.get_viewport() == node.get_viewport());
        let root = edited.or_else(|| Some(node.get_tree().get_root()?.upcast()))?;
        Some(Self {
            scan: Some(SpaceScan::new(region)),
            ..Self::under(node, filter, vec![root.instance_id()])?
        })
    }

    /// Reads only what physics queries find in the box `region`, so the time depends on the box and
    /// not on the scene. Queries miss what was added or moved in this frame.
    pub fn within(node: &Node3D, filter: ColliderFilter, region: DAffine3) -> Option<Self> {
        Some(Self {
            scan: Some(SpaceScan::new(region).with_nodes()),
            ..Self::under(node, filter, Vec::new())?
        })
    }

    /// Reads only these nodes and those under them.
    pub fn under(node: &Node3D, filter: ColliderFilter, roots: Vec<InstanceId>) -> Option<Self> {
        Some(Self {
            slice: SLICE,
            steps: 0,
            pause: None,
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

    /// When a slice that begins now should end. Slices grow when frames are slow, so that reading keeps its share of
    /// the time. The shorter of the last two frames counts, so that one long frame doesn't cause another.
    pub fn deadline(&mut self, now: Instant) -> Instant {
        let (last_end, before) = self.pause.unwrap_or((now, Duration::ZERO));
        let pause = now.saturating_duration_since(last_end);
        let stretch = (pause.min(before).as_secs_f32() * 60.0).clamp(1.0, MOST_STRETCH);
        let deadline = now + self.slice.mul_f32(stretch);
        self.pause = Some((deadline, pause));
        deadline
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
            self.steps += 1;
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return None;
            }
        }
        Some(self.findings.finish(self.scan.is_some()))
    }
}
