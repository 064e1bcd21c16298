//! Access to one agent, with the world and the host round it.

use std::ops::Deref;

use super::{Activity, AgentParams, AgentSlot};
use crate::agent::{Agent, Surroundings};
use crate::request::BodySize;
use crate::world::shared::Shared;
use crate::world::{AgentEvent, AgentKey, Event, Host, MapKey, SceneId};

/// How near an agent must come to its place, in metres. Cover is narrower than the usual distance.
const PLACE_DISTANCE: f32 = 0.2;

pub struct AgentMut<'a> {
    pub(in crate::world) key: AgentKey,
    pub(in crate::world) slot: &'a mut AgentSlot,
    pub(in crate::world) world: &'a mut Shared,
    pub(in crate::world) host: &'a mut dyn Host,
}

impl Deref for AgentMut<'_> {
    type Target = AgentSlot;

    fn deref(&self) -> &AgentSlot {
        self.slot
    }
}

impl AgentMut<'_> {
    pub fn set_params(&mut self, params: AgentParams) {
        let (target, own) = (self.slot.target_position(), self.slot.own_target());
        let switches_query = params.place_query.is_some() != self.slot.post.is_some();
        if switches_query && own.is_some() {
            self.release_place();
            self.halt();
        }
        let slot = &mut *self.slot;
        let before = std::mem::replace(&mut slot.params, params);
        (slot.agent.params, slot.agent.blocking_params) = (params.following, params.blocking);
        slot.outdate();
        if switches_query {
            slot.post = params.place_query.map(|_| Box::default());
        }
        if let Some(post) = &mut slot.post {
            let desired = &mut slot.agent.params.target_desired_distance;
            *desired = desired.min(PLACE_DISTANCE);
            post.subject = post.subject.map(|_| target + params.target_offset);
        } else if before.target_offset != params.target_offset && slot.errand.is_none() {
            slot.agent.move_target(target + params.target_offset);
        }
        self.world.are_lists_outdated |= switches_query || before.patrol != params.patrol;
        if (before.radius, before.height) != (params.radius, params.height) {
            slot.measured = None;
            slot.agent.repath();
        }
        if before.avoidance.is_some() != params.avoidance.is_some() {
            (slot.velocity, slot.right_of_way, slot.turn) = Default::default();
            self.world.are_lists_outdated = true;
        }
        if before.blocking.block_after_duration != params.blocking.block_after_duration {
            slot.agent.unblock();
            (self.world.has_blockers, self.world.are_lists_outdated) = (true, true);
        }
        if switches_query && own.is_some() {
            self.set_target(target);
        } else if before.place_query != params.place_query {
            self.doubt_place();
        }
    }

    /// Puts the agent into a scene, or with `None` takes it out.
    pub fn set_scene(&mut self, scene: Option<SceneId>) {
        let slot = &mut *self.slot;
        (slot.scene, slot.measured, slot.last_tick) = (scene, None, None);
        slot.outdate();
        if scene.is_none() {
            slot.agent.unblock();
            (slot.areas, slot.areas_seen) = Default::default();
            self.release_place();
            self.lift_block();
            self.set_activity(Activity::Inactive);
        }
    }

    pub fn set_activity(&mut self, activity: Activity) {
        if std::mem::replace(&mut self.slot.activity, activity) != activity {
            (self.slot.last_tick, self.world.are_lists_outdated) = (None, true);
        }
    }

    /// Has every search use this map. With `None`, each takes the best map of the agent's scene.
    pub fn choose_map(&mut self, map: Option<MapKey>) {
        if std::mem::replace(&mut self.slot.chosen_map, map) != map {
            self.repath();
        }
    }

    pub(super) fn emit(&mut self, event: AgentEvent) {
        self.world.events.push(Event::Agent(self.key, event));
    }

    pub(super) fn emit_later(&mut self, event: AgentEvent) {
        self.world.deferred.push(Event::Agent(self.key, event));
    }

    /// The agent's state, and the surroundings for the size and settings of its latest search.
    #[inline]
    pub(super) fn on_path(&mut self) -> (&mut Agent, &Surroundings) {
        let index = self.path_surroundings();
        (&mut self.slot.agent, &self.world.surroundings.all[index])
    }

    /// The cache index of the surroundings that [`Self::on_path`] gives.
    #[inline]
    pub(super) fn path_surroundings(&mut self) -> usize {
        let basis = self.slot.basis.filter(|basis| !basis.is_floored);
        let size = basis.map_or(BodySize::flyer(0.0), |basis| basis.size);
        let is_passable = basis.is_none() || self.slot.agent.is_in_portal;
        self.surroundings(size, is_passable, self.slot.agent.is_trespassing)
    }

    /// The cache index of the surroundings for the body's current size. A walker needs its floor
    /// before its first search too.
    #[inline]
    pub(super) fn body_surroundings(&mut self) -> usize {
        let size = self.size();
        let agent = &self.slot.agent;
        self.surroundings(size, agent.is_in_portal, agent.is_trespassing)
    }

    #[inline]
    pub(super) fn surroundings(
        &mut self,
        size: BodySize,
        is_passable: bool,
        trespasses: bool,
    ) -> usize {
        let access = (
            self.slot.access.as_deref(),
            self.slot.access_digest,
            trespasses,
        );
        (self.world.surroundings).index(&self.world.maps, self.slot.map, size, is_passable, access)
    }
}
