//! What the runtime does for the obstacles of a running game.

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::debug::{DebugColor, DebugMesh};
use voxnav_core::map::Effect;
use voxnav_core::tracker::{ObstacleParams, ObstacleTracker};

use super::NavObstacle3D;
use super::source::Source;
use crate::complaints::complain;
use crate::drawing::DebugDraw;
use crate::map_link::MapLink;
use crate::registry::Registry;
use crate::{convert, runtime};

static IN_WORLD: Registry<NavObstacle3D> = Registry::new();

/// When obstacles are looked at. Tweens, physics and scripts each move them at a time of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    BeforeProcess,
    BeforePhysics,
    AfterPhysics,
}

pub fn tick(moment: Moment) {
    if IN_WORLD.len() > 0 {
        let maps = MapLink::all_in_worlds();
        for mut obstacle in IN_WORLD.nodes() {
            obstacle.bind_mut().follow(&maps, moment);
        }
    }
}

impl NavObstacle3D {
    pub(super) fn enrol(&mut self) {
        self.world = self.base().get_world_3d().map(|world| world.instance_id());
        IN_WORLD.add(self.base().instance_id());
    }

    pub(super) fn retire(&mut self) {
        IN_WORLD.remove(self.base().instance_id());
        self.trackers.clear();
        self.source = None;
    }

    pub(super) fn redraw(&mut self) {
        for (_, tracker) in &mut self.trackers {
            tracker.invalidate();
        }
    }

    /// `maps` has each mapper with its world.
    fn follow(&mut self, maps: &[(InstanceId, MapLink)], moment: Moment) {
        if !self.enabled {
            return;
        }
        let is_current = |source: &Source| {
            moment != Moment::BeforePhysics || source.is_current(self.base().get_parent())
        };
        if !self.source.as_ref().is_some_and(is_current) {
            self.read_source();
        }
        if self.outline.is_empty() {
            return self.trackers.clear();
        }
        self.join(maps);

        let seconds = match moment == Moment::AfterPhysics && self.base().can_process() {
            true => self.base().get_physics_process_delta_time(),
            false => 0.0,
        };
        let (params, pose) = (self.params(), self.pose());
        let refusals = (self.trackers.iter_mut())
            .filter_map(|(_, it)| it.follow((&self.outline, &params), pose, seconds).err());
        if let Some(refusal) = refusals.fold(None, |_, refusal| Some(refusal))
            && self.is_new_complaint("size")
        {
            complain!("{} is left off a map, because {refusal}.", self.title());
        }
    }

    /// Where the space of its outline is.
    fn pose(&self) -> DAffine3 {
        convert::affine(match self.has_own_box() {
            true => self.base().get_global_transform(),
            false => self
                .base()
                .get_parent()
                .and_then(|parent| parent.try_cast::<Node3D>().ok())
                .map_or(Transform3D::IDENTITY, |it| it.get_global_transform()),
        })
    }

    /// A box round each of its shapes.
    pub(crate) fn draw(&mut self, easel: &mut DebugDraw) {
        if runtime::is_editor()
            && !self
                .source
                .as_ref()
                .is_some_and(|source| source.is_current(self.base().get_parent()))
        {
            (self.source, self.outline) = (
                Some(Source::new(self.base().get_parent())),
                self.read_outline().unwrap_or_default(),
            );
        }
        let mut sketch = DebugMesh::default();
        let color = match () {
            () if !self.enabled => DebugColor::OFF,
            () if self.blocking_value == 0.0 => DebugColor::TRAVELABLE.faded(3.0),
            () => DebugColor::OBSTACLE,
        };
        self.outline
            .boxes()
            .for_each(|(bounds, placed)| sketch.solid(bounds.grown(0.02), placed, color));
        easel.draw("shapes", self.pose(), sketch);
    }

    fn read_source(&mut self) {
        self.source = Some(Source::new(self.base().get_parent()));
        self.outline = self.read_outline().unwrap_or_else(|problem| {
            if self.is_new_complaint(problem) {
                godot_warn!("{}: {problem}", self.title());
            }
            Default::default()
        });
        self.redraw();
    }

    /// Gives it a tracker for each map of its world, and no other.
    fn join(&mut self, maps: &[(InstanceId, MapLink)]) {
        let owner = convert::owner(self.base().instance_id());
        let here = maps.iter().filter(|(world, _)| Some(*world) == self.world);
        let here = here.map(|(_, map)| (map.id(), map.nav_map()));
        self.trackers
            .retain(|(known, _)| here.clone().any(|(mapper, _)| mapper == *known));
        for (mapper, nav_map) in here {
            if !self.trackers.iter().any(|(known, _)| *known == mapper) {
                self.trackers
                    .push((mapper, ObstacleTracker::new(nav_map.clone(), owner)));
            }
        }
    }

    fn params(&self) -> ObstacleParams {
        ObstacleParams {
            effect: Effect {
                value: self.blocking_value as f32,
                carves: self.carve,
                leaves_trail: self.leave_trail,
            },
            move_threshold: self.move_threshold,
            time_to_stationary: self.only_when_stationary.then_some(self.time_to_stationary),
        }
    }

    fn is_new_complaint(&mut self, complaint: &'static str) -> bool {
        std::mem::replace(&mut self.complaint, complaint) != complaint
    }

    fn title(&self) -> String {
        format!("NavObstacle3D \"{}\"", self.base().get_name())
    }
}
