//! What the runtime does for every mapper, whether the tree is paused or not.

use godot::global::Error;
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::exec::Budget;

use super::NavigationMapper3D;
use super::arrivals::{self, Traffic};
use crate::registry::Registry;
use crate::{convert, physics, requests, signals};

/// The mappers that have been in the tree or were asked for a path, until they are freed.
pub static MAPPERS: Registry<NavigationMapper3D> = Registry::new();

pub fn tick() {
    let seconds = requests::read_budget(Budget::frame_time).as_secs_f32();
    let traffic = arrivals::take();
    for mut mapper in MAPPERS.nodes() {
        let news = mapper.bind_mut().tick(seconds, &traffic);
        for (signal, argument) in news {
            signals::emit(&mapper, signal, &[argument]);
        }
    }
}

/// With physics on its own thread, colliders can be read only now.
pub fn physics_tick() {
    for mut mapper in MAPPERS.nodes() {
        let mut mapper = mapper.bind_mut();
        if mapper.job.as_ref().is_some_and(|job| job.work.is_reading()) && physics::has_own_thread()
        {
            mapper.advance_job();
        }
        if mapper.rebakes.is_reading() && physics::has_own_thread() {
            mapper.advance_rebake();
        }
        if mapper.upkeep.is_reading() && physics::has_own_thread() {
            mapper.advance_check();
        }
    }
}

/// For the mappers that a game leaks.
pub fn cancel_all() {
    for mut mapper in MAPPERS.nodes() {
        let mut mapper = mapper.bind_mut();
        (mapper.job, mapper.rebakes, mapper.survey, mapper.upkeep) = Default::default();
    }
}

impl NavigationMapper3D {
    pub(super) fn enrol(&mut self) {
        MAPPERS.add(self.base().instance_id());
    }

    pub(super) fn retire(&mut self) {
        MAPPERS.remove(self.base().instance_id());
        self.stop_job("the mapper was freed");
        self.close_nav_map();
        // When a whole scene is freed, the scripts that wait are being freed too, and must not resume.
        if self.base().is_inside_tree() || self.base().get_parent().is_none() {
            for error in std::mem::take(&mut self.finished) {
                self.base_mut().emit_signal("bake_finished", vslice![error]);
            }
            for aabb in self.rebakes.abandon() {
                self.base_mut().emit_signal("region_rebaked", vslice![aabb]);
            }
        }
    }

    /// Returns the signals to emit.
    fn tick(&mut self, seconds: f32, traffic: &Traffic) -> Vec<(&'static str, Variant)> {
        self.note_traffic(traffic);
        if self.wants_automatic_job() {
            self.begin_automatic_job();
        }
        self.has_started |= self.base().is_inside_tree();
        let progress = self.job.as_mut().and_then(|job| job.work.new_progress());
        self.advance_job();
        self.tick_rebakes();
        self.tick_upkeep();
        self.advance_survey();
        let nav_map = self.refreshed_nav_map().clone();
        nav_map.age(seconds);

        let mut news = Vec::from_iter(progress.map(|ratio| ("bake_progress", ratio.to_variant())));
        if self.finished.contains(&Error::OK) {
            news.push(("bake_progress", 1.0.to_variant()));
        }
        let rebaked = self.rebakes.take_ended().into_iter();
        news.extend(rebaked.map(|aabb| ("region_rebaked", aabb.to_variant())));
        let bake = nav_map.status().map(|status| status.bake);
        if std::mem::replace(&mut self.announced, bake) != bake {
            self.complaints.clear();
            nav_map.take_changed();
            news.extend(
                self.bounds()
                    .map(|bounds| ("map_changed", convert::aabb(bounds).to_variant())),
            );
        }
        if let Some((low, high)) = nav_map.take_changed()
            && let Some((world_from_map, _)) = self.grid()
        {
            let edited = Bounds::new(low.0.as_dvec3(), (high.0 + 1).as_dvec3());
            news.push((
                "map_changed",
                convert::aabb(edited.transformed(world_from_map)).to_variant(),
            ));
        }
        news.extend(
            self.finished
                .drain(..)
                .map(|error| ("bake_finished", error.to_variant())),
        );
        news
    }
}
