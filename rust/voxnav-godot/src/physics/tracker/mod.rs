//! Follows a world's static colliders as they come, go, move and change, for a streaming map.
//!
//! The tree tells of nodes that come and go, and a shape tells of its own changes. Nothing tells of the
//! rest, so each frame looks at some of the bodies: see `rota`. Bodies with no node are found by queries.

mod cells;
mod fingerprint;
mod frame;
mod nodeless;
mod reading;
mod rota;
mod state;
mod tracked;
mod watch;

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::tiled::BodyId;

use self::fingerprint::Kind;
use self::nodeless::Nodeless;
use self::rota::Rota;
pub use self::state::ColliderTracker;
use self::state::LevelFrame;
pub use self::tracked::{BodyChange, Reach};
use self::watch::Watch;
use super::ColliderFilter;
use super::arrivals::TreeChanges;
use super::findings::Findings;
use crate::support::log::{Level, Once, log_once};

impl ColliderTracker {
    /// The level's space begins as the mapper's, but upright and unscaled.
    pub fn new(mapper: &Node3D, filter: ColliderFilter) -> Self {
        let mut tracker = Self {
            filter,
            frame: LevelFrame::new(mapper),
            unvisited: Vec::new(),
            dirty: BTreeSet::new(),
            reading: None,
            bodies: HashMap::new(),
            rota: Rota::default(),
            watch: Watch::default(),
            nodeless: Nodeless::default(),
            changes: Vec::new(),
        };
        tracker.read_all_again(mapper);
        tracker
    }

    pub fn world_from_level(&self) -> DAffine3 {
        self.frame.world_from_level
    }

    /// Call this when the mapper has been out of the tree.
    pub fn read_all_again(&mut self, mapper: &Node3D) {
        self.dirty.extend(self.bodies.keys());
        self.unvisited = Vec::from_iter(mapper.get_tree().get_root().map(|it| it.instance_id()));
    }

    /// Reads the bodies that enter a box of the level again, whether they seem changed or not.
    pub fn read_again(&mut self, bounds: Bounds) {
        let inside = self
            .bodies
            .iter()
            .filter(|it| it.1.bounds.overlaps(bounds) || it.1.kind == Kind::GridMap);
        self.dirty.extend(inside.map(|it| it.0));
        self.nodeless.read_again();
    }

    pub fn note_changes(&mut self, changes: &TreeChanges) {
        self.dirty.extend(&changes.entered);
        self.dirty.extend(
            changes
                .left
                .iter()
                .filter(|it| self.bodies.contains_key(it)),
        );
    }

    /// Takes the box round a body's colliders, in the level.
    pub fn set_bounds(&mut self, BodyId(id): BodyId, bounds: Bounds) {
        let id = InstanceId::try_from_i64(id as i64);
        if let Some((id, body)) = id.and_then(|id| Some((id, self.bodies.get_mut(&id)?))) {
            body.bounds = bounds;
            self.rota.place(id, body);
        }
    }

    /// Whether a body that is known to have changed has yet to be read.
    pub fn has_unread(&self) -> bool {
        !self.unvisited.is_empty()
            || !self.dirty.is_empty()
            || self.reading.is_some()
            || self.nodeless.is_owed()
    }

    /// Whether the bodies within these reaches have been found.
    pub fn covers(&self, reaches: &[Reach]) -> bool {
        self.unvisited.is_empty() && self.nodeless.covers(reaches)
    }

    /// Does a frame's work, and returns what has changed. It reads for no longer than `slice`. With none, it
    /// looks at every body, and leaves nothing unread. Physics must be open to queries.
    pub fn advance(
        &mut self,
        mapper: &Node3D,
        reaches: &[Reach],
        slice: Option<Duration>,
    ) -> Vec<BodyChange> {
        let Some(world) = mapper.get_world_3d() else {
            return Vec::new();
        };
        let mut findings = Findings::new(mapper, world, self.filter.clone());
        (findings.then_from_now, findings.is_settled) =
            (self.frame.world_from_level.inverse(), true);

        self.dirty.extend(self.watch.take_changed());
        let changed = self.rota.look(
            &mut self.bodies,
            reaches,
            findings.then_from_now,
            slice.is_none(),
        );
        self.dirty.extend(changed);
        let deadline = slice.map(|it| Instant::now() + it);
        let has_time = || deadline.is_none_or(|it| Instant::now() < it);
        while self.visit_next() && has_time() {}
        while self.read_next(mapper, &mut findings) && has_time() {}

        if self.unvisited.is_empty() {
            let hurries =
                slice.is_none() || self.nodeless.is_owed() || !self.nodeless.covers(reaches);
            let met = self.nodeless.advance(
                mapper,
                &findings,
                reaches,
                hurries.then_some(&has_time),
                &mut self.changes,
            );
            self.dirty
                .extend(met.into_iter().filter(|it| !self.bodies.contains_key(it)));
        }
        for warning in findings.found.warnings {
            log_once(Level::Warning, Once::Text, format!("VoxNav: {warning}"));
        }
        std::mem::take(&mut self.changes)
    }

    /// Returns false once there is nothing left to do.
    fn visit_next(&mut self) -> bool {
        let Some(id) = self.unvisited.pop() else {
            return false;
        };
        if let Ok(node) = Gd::<Node>::try_from_instance_id(id) {
            let children = node.get_children_ex().include_internal(true).done();
            self.unvisited
                .extend(children.iter_shared().map(|it| it.instance_id()));
            self.dirty.extend(Kind::of(&node, &self.filter).map(|_| id));
        }
        true
    }
}
