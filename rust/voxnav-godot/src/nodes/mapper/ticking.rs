//! What every mapper does in each frame, whether the tree is paused or not.

use godot::prelude::*;
use voxnav_core::bake::Bounds;

use super::upkeep::{Arrival, Levels};
use super::{MAPPERS, NavigationMapper3D};
use crate::physics::arrivals::TreeChanges;
use crate::support::convert;
use crate::{baking, physics, server};

pub fn tick(changes: &TreeChanges) {
    let seconds = server::with(|state| state.world.requests().budget().frame_time()).as_secs_f32();

    let levels = match changes.entered.is_empty() {
        true => Levels::default(),
        false => Levels::without(None),
    };
    let arrivals = levels.sort(&changes.entered);
    for mut mapper in MAPPERS.nodes() {
        let due = mapper.bind_mut().tick(seconds, changes, &arrivals);
        for (signal, argument) in due {
            server::announce(&mapper, signal, &[argument]);
        }
    }
}

/// With physics on its own thread, colliders can be read only during a physics tick.
pub fn physics_tick() {
    for mut mapper in MAPPERS.nodes() {
        let mut mapper = mapper.bind_mut();
        if mapper.bakes.job().is_some_and(|job| job.work.is_reading()) && physics::has_own_thread()
        {
            mapper.advance_job();
        }
        if mapper.rebakes.is_reading() && physics::has_own_thread() {
            mapper.advance_rebake();
        }
        if mapper.upkeep.is_reading() && physics::has_own_thread() {
            mapper.advance_check();
        }
        mapper.physics_tick_stream();
    }
}

/// Cancels the bakes of the mappers that a game has leaked.
pub fn cancel_all() {
    for mut mapper in MAPPERS.nodes() {
        let mut mapper = mapper.bind_mut();
        (
            mapper.bakes,
            mapper.rebakes,
            mapper.staleness_check,
            mapper.upkeep,
            mapper.stream,
        ) = Default::default();
    }
}

impl NavigationMapper3D {
    pub(super) fn unregister(&mut self) {
        MAPPERS.remove(self.base().instance_id());
        self.stop_job("the mapper was freed");
        self.close_map();
        let mut signals = self.bakes.take_signals();
        signals.extend(
            self.rebakes
                .abandon()
                .into_iter()
                .map(|aabb| ("region_rebaked", aabb.to_variant())),
        );
        baking::emit_on_free(self, signals);
    }

    /// Returns the signals to emit.
    fn tick(
        &mut self,
        seconds: f32,
        changes: &TreeChanges,
        arrivals: &[Arrival],
    ) -> Vec<(&'static str, Variant)> {
        self.note_changes(changes, arrivals);
        if self.wants_automatic_job() {
            self.begin_automatic_job();
        }
        self.bakes.pass_start(self.base().is_inside_tree());
        let progress = self.bakes.job_mut().and_then(|job| job.work.new_progress());
        self.advance_job();
        self.tick_stream(changes);
        self.tick_rebakes();
        self.tick_upkeep();
        self.advance_staleness_check();
        self.serve();
        let nav_map = self.nav_map().clone();
        let further = self
            .stream
            .iter()
            .flat_map(|it| &it.further)
            .map(|it| it.0.clone());
        let maps: Vec<_> = further.chain([nav_map.clone()]).collect();
        maps.iter().for_each(|it| it.age(seconds));

        let mut due = Vec::from_iter(progress.map(|ratio| ("bake_progress", ratio.to_variant())));
        if self.bakes.has_succeeded() {
            due.push(("bake_progress", 1.0.to_variant()));
        }
        let rebaked = self.rebakes.take_ended().into_iter();
        due.extend(rebaked.map(|aabb| ("region_rebaked", aabb.to_variant())));
        let bake = nav_map.status().map(|status| status.bake);
        if std::mem::replace(&mut self.announced, bake) != bake {
            nav_map.take_changed();
            due.extend(
                self.bounds()
                    .map(|bounds| ("map_changed", convert::aabb(bounds).to_variant())),
            );
        }
        let changed = maps.iter().filter_map(|map| {
            let (low, high) = map.take_changed()?;
            Some(
                Bounds::new(low.0.as_dvec3(), (high.0 + 1).as_dvec3())
                    .transformed(map.status()?.placement.world_from_map()),
            )
        });
        due.extend(changed.map(|it| ("map_changed", convert::aabb(it).to_variant())));
        due.extend(self.bakes.take_signals());
        due
    }
}
