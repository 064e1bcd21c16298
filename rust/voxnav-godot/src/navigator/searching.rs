//! Navigator3D's searches: choosing a map, asking, and taking the answer.

use glam::Vec3;
use godot::prelude::*;
use voxnav_core::agent::{Route, Surroundings, Taken};

use super::Navigator3D;
use crate::map_link::MapLink;
use crate::path_result::NavPathResult;
use crate::path_settings::Options;
use crate::requests::{self, Delivery};
use crate::{convert, runtime, signals, threads};

/// Seconds.
const MAP_CHECK_INTERVAL: f32 = 0.5;

/// Where the way to a target ends, if there is one, and whether that is at the target.
#[derive(Clone, Copy, Default)]
pub(super) struct Prospect {
    pub end: Option<Vec3>,
    pub is_reachable: bool,
}

#[godot_api(secondary)]
impl Navigator3D {
    /// Forgets the target, [member target_node] included, and the path.
    #[func]
    pub(super) fn stop(&mut self) {
        if !threads::require_access(self, "Navigator3D.stop()") {
            return;
        }
        self.followed_node.set(None);
        self.halt();
    }

    /// Searches again now, whatever [member repath_interval] is. The old path is kept until the new
    /// one is there.
    #[func]
    fn repath(&mut self) {
        self.pursuit.repath();
    }

    /// The result of the navigator's latest search for its target, or null before the first.
    #[func]
    fn get_result(&self) -> Option<Gd<NavPathResult>> {
        self.result.clone()
    }

    /// Searches between any two points for this agent, and answers with [signal path_ready] or
    /// [signal path_failed]. The path that is being followed is left alone.
    #[func]
    fn request_path(&mut self, from: Vector3, to: Vector3) {
        if threads::require_main("Navigator3D.request_path()") {
            let mapper = self.choose_mapper(from, to);
            let (this, options) = (self.to_gd(), self.options(mapper.as_ref()));
            requests::submit(mapper, (from, to), options, move |delivery| {
                Self::report(&this, &delivery)
            });
        }
    }
}

impl Navigator3D {
    pub(super) fn halt(&mut self) {
        self.abandon_search();
        self.pursuit.stop();
        self.velocity = Vector3::ZERO;
    }

    pub(super) fn abandon_search(&mut self) {
        if let Some(ticket) = self.search.take() {
            requests::abandon(ticket);
        }
    }

    /// Lets time pass. A navigator that has no map looks for one: a level may have been loaded.
    pub(super) fn pass_time(&mut self, seconds: f32) {
        self.pursuit.pass_time(seconds);
        self.watch_body(seconds);
        if self.pursuit.has_target() && self.search.is_none() && !self.has_map() {
            let (from, to) = (
                self.get_agent_position(),
                convert::vector(self.pursuit.target()),
            );
            self.map = self.choose_mapper(from, to);
        }
    }

    fn has_map(&self) -> bool {
        self.map
            .as_ref()
            .is_some_and(|map| map.nav_map().status().is_some())
    }

    /// An agent with no target makes no searches, but avoids and blocks on the map that it is in.
    pub(super) fn keep_map(&mut self, seconds: f32) {
        self.map_check_in -= seconds;
        if !self.pursuit.has_target() && self.map_check_in <= 0.0 {
            self.map_check_in = MAP_CHECK_INTERVAL;
            self.body = None;
            let at = self.get_agent_position();
            self.map = self.choose_mapper(at, at);
        }
    }

    /// Searches for a new destination here and now, if the frame has time for it. The signals follow in the next tick.
    pub(super) fn hurry_search(&mut self) {
        if !self.pursuit.has_new_destination()
            || runtime::is_editor()
            || !requests::can_hurry()
            || requests::is_full()
        {
            return;
        }
        let (from, to) = (
            self.get_agent_position(),
            convert::vector(self.pursuit.target()),
        );
        // A mapper may yet be added in this frame.
        if !self.has_map() && self.choose_mapper(from, to).is_none() {
            return;
        }
        self.begin_search();
        self.take_at_once(false);
    }

    /// Runs its search now: to the end if `is_forced`, and else for as long as the frame allows.
    fn take_at_once(&mut self, is_forced: bool) {
        if let Some(delivery) = self
            .search
            .and_then(|ticket| requests::run_now(ticket, is_forced))
            && let Some(is_changed) = self.accept(&delivery)
        {
            let this = self.to_gd();
            requests::defer(move || Self::announce_answer(&this, &delivery, is_changed));
        }
    }

    /// The end of the path to the target as it is now, and whether that path reaches it. If the path that is being
    /// followed is for an earlier position of the target, this takes a search of its own.
    pub(super) fn prospect(&mut self) -> Prospect {
        self.track_target();
        self.hurry_search();
        let target = self.pursuit.target();
        let from = self.follow_body().filter(|_| {
            self.pursuit.has_target() && !self.pursuit.is_answered() && !runtime::is_editor()
        });
        let Some(from) = from.and(self.centre()) else {
            let (pursuit, around) = self.split();
            return Prospect {
                end: pursuit.route().map(Route::end),
                is_reachable: pursuit.is_target_reachable(&around),
            };
        };
        let key = (target, from, runtime::now());
        if let Some((_, prospect)) = self.prospect.filter(|(known, _)| *known == key) {
            return prospect;
        }
        let to = convert::vector(target);
        let Some(map) = self.choose_mapper(from, to) else {
            return Prospect::default();
        };
        let settings = self.options(Some(&map)).search;
        let answer = requests::request(from, to, settings).answer_now(map.nav_map());
        let around = Surroundings {
            nav_map: Some(map.nav_map()),
            radius: Some(settings.agent_radius),
            height: settings.walker_height(),
        };
        let prospect = Prospect {
            end: answer.points().last().map(|end| end.0),
            is_reachable: self.pursuit.is_reached_by(&answer, &around),
        };
        // The map is prepared now, so the path that is followed can agree with this answer.
        if self.pursuit.awaits_first_answer() && answer.outcome.has_path() {
            self.begin_search();
            self.take_at_once(true);
        }
        self.prospect.insert((key, prospect)).1
    }

    pub(super) fn begin_search(&mut self) {
        self.track_target();
        self.body = None;
        let Some(from) = self.centre() else {
            return;
        };
        let to = convert::vector(self.pursuit.target());
        let mapper = self.choose_mapper(from, to);
        if mapper
            .as_ref()
            .is_some_and(|map| map.nav_map().is_unchecked())
            || self.pursuit.begin_search(convert::vec3(from)).is_none()
        {
            return;
        }
        if self.map.is_none()
            && mapper
                .as_ref()
                .and_then(MapLink::valid_node)
                .zip(self.base().get_parent())
                .is_some_and(|(mapper, body)| body.is_ancestor_of(&mapper))
        {
            godot_warn!(
                "Navigator3D: its mapper is under the agent, so the map moves with the agent. Put the mapper in the level."
            );
        }
        self.map = mapper.clone();
        // Its size may come from the mapper's settings.
        self.body.take_if(|_| self.settings.is_none());
        let (this, options) = (self.to_gd(), self.options(mapper.as_ref()));
        self.pursuit.ignored = options.search.ignored;
        self.search_size = Some(self.agent_size());
        self.search_height = options.search.walker_height();
        self.search_radius = Some(options.search.agent_radius)
            .filter(|_| !options.search.floor_path || self.search_height.is_some());
        self.watch_map();
        let receive = move |delivery| Self::take_answer(this, &delivery);
        self.search = Some(requests::submit(
            self.map.clone(),
            (from, to),
            options,
            receive,
        ));
    }

    fn take_answer(mut this: Gd<Self>, delivery: &Delivery) {
        if !this.is_instance_valid() || this.bind().search != Some(delivery.ticket) {
            return;
        }
        let Some(is_changed) = this.bind_mut().accept(delivery) else {
            return;
        };
        Self::announce_answer(&this, delivery, is_changed);
        if this.is_instance_valid() {
            Self::update(&mut this);
        }
    }

    /// Takes the answer of its search, and returns whether that changed the path. `None` if it is no news.
    fn accept(&mut self, delivery: &Delivery) -> Option<bool> {
        let had_path = self.pursuit.route().is_some();
        self.search = None;
        self.watch_map();
        let taken = self.offer(&delivery.answer);
        match taken {
            Taken::Void => return None,
            Taken::Yes => self.weigh_path(),
            Taken::No => {}
        }
        self.result = Some(delivery.result.clone());
        Some(taken == Taken::Yes && (had_path || delivery.answer.outcome.has_path()))
    }

    fn announce_answer(this: &Gd<Self>, delivery: &Delivery, is_changed: bool) {
        if is_changed {
            signals::emit(this, "path_changed", &[]);
        }
        Self::report(this, delivery);
    }

    fn report(this: &Gd<Self>, Delivery { answer, result, .. }: &Delivery) {
        signals::announce_clamps(this, answer);
        let signal = if answer.outcome.has_path() {
            "path_ready"
        } else {
            "path_failed"
        };
        signals::emit(this, signal, &[result.to_variant()]);
    }

    pub(super) fn choose_mapper(&self, from: Vector3, to: Vector3) -> Option<MapLink> {
        self.chosen_mapper.get().and_then(MapLink::to).or_else(|| {
            let world = self
                .base()
                .is_inside_tree()
                .then(|| self.base().get_world_3d())??;
            MapLink::best_for(&world, from, to)
        })
    }

    /// The settings for a search, with this agent's own size.
    pub(super) fn options(&mut self, mapper: Option<&MapLink>) -> Options {
        let mut options = MapLink::options(mapper, self.settings.as_ref());
        options.search.ignored = self.ignored_blocks();
        self.measure(&mut options.search);
        self.driver.adapt(&mut options.search);
        options
    }
}
