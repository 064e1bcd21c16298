//! The queue of a mapper's region rebakes.

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::bake::{Bounds, Patch};
use voxnav_core::map::Revision;

use crate::baking::BackgroundWork;

/// A box in the world: as a script gave it, as bounds, and with the level's transform at the time.
pub(super) type RegionRequest = (Option<Aabb>, Bounds, DAffine3);

#[derive(Default)]
pub(super) struct Rebakes {
    /// The requests made since the last tick. Physics may not know their colliders yet.
    pub fresh: Vec<RegionRequest>,
    pub ready: Vec<RegionRequest>,
    /// The running rebake, with the revision of the bake that it patches.
    pub running: Option<(BackgroundWork<Patch>, Revision)>,
    /// The boxes whose rebakes have begun, and have yet to be announced.
    pub begun: Vec<Aabb>,
}

impl Rebakes {
    /// The boxes whose rebakes have ended since this was last called.
    pub fn take_ended(&mut self) -> Vec<Aabb> {
        match self.running {
            Some(_) => Vec::new(),
            None => std::mem::take(&mut self.begun),
        }
    }

    /// Drops all rebakes, and returns their boxes.
    pub fn abandon(&mut self) -> Vec<Aabb> {
        let Self {
            fresh,
            ready,
            mut begun,
            ..
        } = std::mem::take(self);
        begun.extend(ready.iter().chain(&fresh).filter_map(|(aabb, ..)| *aabb));
        begun
    }

    /// Queues a rebake of a box that emits no signal.
    pub fn add_unasked(&mut self, bounds: Bounds, world_from_anchor: DAffine3) {
        self.fresh.push((None, bounds, world_from_anchor));
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_none() && self.fresh.is_empty() && self.ready.is_empty()
    }

    pub fn is_reading(&self) -> bool {
        (self.running.as_ref()).is_some_and(|(work, _)| work.is_reading())
    }
}
