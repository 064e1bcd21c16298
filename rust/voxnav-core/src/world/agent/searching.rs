//! An agent's searches: choosing a map, submitting a request, and taking the answer.

use std::sync::Arc;

use glam::Vec3;

use super::slot::{SearchBasis, Situation};
use super::{Activity, AgentMut, Prospect};
use crate::agent::{Acceptance, Route, Surroundings};
use crate::query::Chase;
use crate::request::{BodySize, GridType, Options, Request, Settings, SightBy};
use crate::voxel::WorldPoint;
use crate::world::chases::Sighting;
use crate::world::{AgentEvent, MapKey, Reply};

impl AgentMut<'_> {
    /// Searches again as soon as no search is running. The old path is kept until the new one is there.
    pub fn repath(&mut self) {
        self.slot.agent.repath();
    }

    /// The map that a search between two points would use.
    pub fn map_for(&self, from: Vec3, to: Vec3) -> Option<MapKey> {
        let maps = &self.world.maps;
        // Among the maps of an atlas, the last search has found the one that the agent is on.
        let own = self
            .slot
            .map
            .filter(|it| maps.atlas_revision(Some(*it)).is_some() && maps.holds(*it, from));
        let is_kept = |best: &MapKey| maps.atlas_revision(own) == maps.atlas_revision(Some(*best));
        let best = (self
            .slot
            .chosen_map
            .and_then(|map| maps.named(map, from, to)))
        .or_else(|| maps.best_for(self.slot.scene?, from, to));
        own.filter(|_| best.as_ref().is_some_and(is_kept)).or(best)
    }

    /// The options of a search on a map: the host's, with this agent's size and its driver's needs.
    pub fn options(&mut self, map: Option<MapKey>) -> Options {
        let mut options = self.host.options(self.key, map);
        let settings = &mut options.search;
        let has_target_block = self.slot.follows_node && self.world.has_blockers;
        settings.ignored = [
            Some(self.slot.owner),
            has_target_block
                .then(|| self.host.target_agent(self.key))
                .flatten(),
        ];
        self.apply_size(settings);
        if let Some(needs) = self.path_needs() {
            // If the start was moved out of a wall, it is the only sure point at which to join the
            // path.
            settings.include_start = true;
            settings.include_smoothed_path |= needs.curves;
            // A crawler keeps to the walls.
            if settings.grid_type != GridType::Surface {
                settings.obstacle_avoidance_distance = settings
                    .obstacle_avoidance_distance
                    .max(needs.wall_distance);
            }
        }
        if let Some(driver) = &self.slot.driver {
            settings.flight = driver.params.steering.suited(settings.flight);
        }
        if settings.shapes_flight() {
            (settings.flight.heading, settings.flight.may_pivot) = self.heading();
        }
        options
    }

    /// Whether the agent has a new destination, and the frame has time to search for it at once.
    #[inline]
    pub fn may_search_now(&self) -> bool {
        self.slot.agent.has_new_destination()
            && self.slot.activity != Activity::Inactive
            && self.world.requests.can_run_now()
    }

    /// Searches for a new destination here and now, if the frame has time. The events follow in the next phase.
    #[inline]
    pub fn search_if_new(&mut self) {
        if !self.may_search_now() {
            return;
        }
        let from = self.position();
        // A map may yet be added in this frame.
        if self.has_map() || self.map_for(from, self.slot.agent.target()).is_some() {
            self.search_now(false);
        }
    }

    /// Where the path to the current target ends. If the agent's path is for an earlier position of
    /// the target, this runs a separate search.
    pub fn prospect(&mut self) -> Prospect {
        self.track_target();
        self.search_if_new();
        let pose = self.pose();
        pose.map(|pose| self.path_position(pose));
        let (agent, is_active) = (&self.slot.agent, self.slot.activity != Activity::Inactive);
        let Some(pose) = pose.filter(|_| is_active && agent.has_target() && !agent.is_answered())
        else {
            let (agent, around) = self.on_path();
            return Prospect {
                end: agent.route().map(Route::end),
                is_reachable: agent.is_target_reachable(around),
            };
        };
        let situation = Situation {
            pose,
            target: agent.target(),
            now: self.world.now,
        };
        if let Some(known) = self
            .slot
            .prospect
            .as_ref()
            .filter(|known| known.0 == situation)
        {
            return known.1;
        }
        let map = self.map_for(pose.position, situation.target);
        let settings = self.options(map).search;
        self.world.maps.sync_all(true);
        let Some((own, nav_map)) = self.world.maps.own(map).zip(self.world.maps.get(map)) else {
            return Prospect::default();
        };
        let answer = Request {
            from: WorldPoint(pose.position),
            to: WorldPoint(situation.target),
            settings,
        }
        .answer_across_now(own);
        let prospect = Prospect {
            end: answer.points().last().map(|end| end.0),
            is_reachable: self.slot.agent.is_reached_by(
                &answer,
                &Surroundings::new(Some(nav_map), BodySize::of(&settings), &settings.access()),
            ),
        };
        // The map is prepared now, so search at once: the agent's own path then agrees with this
        // answer.
        if self.slot.agent.awaits_first_answer() && answer.outcome.has_path() {
            self.search_now(true);
        }
        self.slot.prospect = Some(Box::new((situation, prospect)));
        prospect
    }

    fn has_map(&self) -> bool {
        self.world
            .maps
            .get(self.slot.map)
            .is_some_and(|map| map.status().is_some())
    }

    /// An agent that has a target and no usable map looks for one: a level may have been loaded.
    #[inline]
    pub(super) fn look_for_map(&mut self) {
        if self.slot.agent.has_target()
            && !self.slot.agent.knows_map()
            && self.slot.request.is_none()
            && !self.has_map()
        {
            let from = self.position();
            self.slot.map = self.map_for(from, self.slot.agent.target());
        }
    }

    fn search_now(&mut self, is_forced: bool) {
        self.begin_search();
        if let Some(ended) = self
            .slot
            .request
            .and_then(|request| self.world.requests.run_now(request, is_forced))
            && let Some(event) = self.take_reply(ended.reply)
        {
            self.emit_later(event);
        }
    }

    /// Submits a search, if one is due.
    pub(in crate::world) fn begin_search(&mut self) {
        self.track_target();
        self.slot.measured = None;
        let Some(pose) = self.pose() else {
            return;
        };
        let (from, to) = (pose.position, self.slot.agent.target());
        let map = self.map_for(from, to);
        let (is_asked, is_path_valid) =
            (self.slot.agent.is_asked(), self.slot.agent.is_path_valid());
        if self
            .world
            .maps
            .get(map)
            .is_some_and(|map| map.is_unchecked())
            || self.slot.agent.begin_search(from).is_none()
        {
            return;
        }
        let before = std::mem::replace(&mut self.slot.map, map);
        if let (None, Some(map)) = (before, map) {
            self.emit_later(AgentEvent::FirstMap(map));
        }
        // The size may come from the map's default settings.
        self.slot.measured.take_if(|_| before != map);
        let options = self.options(map);
        let (settings, size) = (&options.search, BodySize::of(&options.search));
        let serving = |key: Option<MapKey>| key.map(|it| self.world.maps.serving_key(it));
        let is_same_kind = serving(before) == serving(map)
            && self
                .slot
                .reply
                .as_ref()
                .is_some_and(|it| it.options.search == *settings);
        let chase = (map.filter(|_| !is_asked && settings.may_share_field()))
            .and_then(|map| self.chase(map, settings, [from, to], is_path_valid && is_same_kind));
        self.slot.agent.ignored = settings.ignored;
        self.slot.atlas_seen = self.world.maps.atlas_revision(map);
        self.slot.maps_seen = self.world.maps.revision();
        self.slot.needs = self.path_needs();
        self.slot.basis = Some(SearchBasis {
            size,
            is_floored: settings.floor_path && !size.is_walker(),
            is_cast: settings.sight_by != SightBy::Voxels,
        });
        self.watch_map();
        self.slot.request = Some(self.world.requests.submit(
            &self.world.maps,
            map,
            [from, to].map(WorldPoint),
            options,
            Some(self.key),
            chase,
        ));
    }

    /// What may spare a search for a target that many chase.
    fn chase(
        &mut self,
        map: MapKey,
        settings: &Settings,
        [from, to]: [Vec3; 2],
        keeps_path: bool,
    ) -> Option<Chase> {
        let (field, is_current) = self.world.chases.field_for(&Sighting {
            map: self.world.maps.serving_key(map),
            status: self.world.maps.get(Some(map))?.status()?,
            settings: *settings,
            from,
            to,
            tick: self.world.now.tick,
        })?;
        let route = self
            .slot
            .agent
            .route()
            .filter(|it| keeps_path && !it.has_link_ahead());
        let previous = route.map_or(Vec::new(), |it| {
            it.points()[it.index().max(1).min(it.points().len() - 1)..].to_vec()
        });
        // An agent that follows a moving target soon searches again. Any other must not miss a new way.
        (is_current || self.slot.agent.has_target_left()).then_some(Chase {
            field,
            previous,
            may_be_blocked: false,
        })
    }

    pub(in crate::world) fn abandon_search(&mut self) {
        if let Some(request) = self.slot.request.take() {
            self.world.requests.abandon(request);
        }
    }

    /// Takes the answer to the agent's search, and returns the event that announces it. `None` if
    /// there is nothing to announce.
    pub(in crate::world) fn take_reply(&mut self, reply: Arc<Reply>) -> Option<AgentEvent> {
        let had_path = self.slot.agent.route().is_some();
        self.slot.request = None;
        self.slot.outdate();
        self.enter_first_map(&reply.answer);
        self.watch_map();
        let position = self.pose().map(|pose| pose.position);
        let (agent, around) = self.on_path();
        let acceptance = agent.take_answer(&reply.answer, position, around);
        match acceptance {
            Acceptance::Void => return None,
            Acceptance::Yes => {
                self.slot.legs = reply.answer.legs[..].into();
                self.weigh_path()
            }
            Acceptance::No => {}
        }
        self.slot.reply = Some(reply.clone());
        Some(AgentEvent::Answered {
            is_path_changed: acceptance == Acceptance::Yes
                && (had_path || reply.answer.outcome.has_path()),
            reply,
        })
    }
}
