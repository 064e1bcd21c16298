//! Navigator3D's searches: choosing a map, asking, and taking the answer.

use godot::prelude::*;

use super::Navigator3D;
use crate::map_link::MapLink;
use crate::path_result::NavPathResult;
use crate::path_settings::Options;
use crate::requests::{self, Delivery};
use crate::{convert, signals, threads};

/// Seconds.
const MAP_CHECK_INTERVAL: f32 = 0.5;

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
            .is_some_and(|map| map.site().status().is_some())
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

    pub(super) fn begin_search(&mut self) {
        self.track_target();
        self.body = None;
        let Some((from, to)) = self
            .centre()
            .and_then(|centre| self.pursuit.begin_search(convert::vec3(centre)))
        else {
            return;
        };
        let (from, to) = (convert::vector(from), convert::vector(to));
        let mapper = self.choose_mapper(from, to);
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
        let mut navigator = this.bind_mut();
        let had_path = navigator.pursuit.route().is_some();
        navigator.watch_map();
        let is_taken = navigator.offer(&delivery.answer);
        if is_taken {
            navigator.weigh_path();
        }
        (navigator.search, navigator.result) = (None, Some(delivery.result.clone()));
        drop(navigator);
        if is_taken && (had_path || delivery.answer.outcome.has_path()) {
            signals::emit(&this, "path_changed", &[]);
        }
        Self::report(&this, delivery);
        if this.is_instance_valid() {
            Self::update(&mut this);
        }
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
