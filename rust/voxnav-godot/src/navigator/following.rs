//! Navigator3D's members for following its path.

use godot::prelude::*;
use voxnav_core::agent::{Event, Pursuit, Route, Surroundings};

use voxnav_core::query::Answer;

use super::Navigator3D;
use crate::{convert, signals, threads};

#[godot_api(secondary)]
impl Navigator3D {
    /// Where the parent's origin should go next, as a global position. With no path, and while it
    /// blocks, where it is.
    #[func(gd_self)]
    fn get_next_path_position(mut this: Gd<Self>) -> Vector3 {
        if !threads::require_main("Navigator3D.get_next_path_position()") {
            return Vector3::ZERO;
        }
        let mut navigator = this.bind_mut();
        let (events, next) = (navigator.follow_when_asked(), navigator.next_position());
        drop(navigator);
        Self::announce(&this, events);
        next
    }

    /// True with no target, at the target, at the end of a path that stops short, and after a
    /// search that failed. False while a first search is pending. It turns false again when the
    /// target leaves [member target_desired_distance].
    #[func(gd_self)]
    fn is_navigation_finished(mut this: Gd<Self>) -> bool {
        if !threads::require_main("Navigator3D.is_navigation_finished()") {
            return true;
        }
        Self::updated(&mut this, Pursuit::is_finished).unwrap_or(true)
    }

    /// Whether the agent is within [member target_desired_distance] of the target. A target that
    /// had to be moved out of a wall or a floor counts where it was moved to.
    #[func(gd_self)]
    fn is_target_reached(mut this: Gd<Self>) -> bool {
        if !threads::require_main("Navigator3D.is_target_reached()") {
            return false;
        }
        Self::updated(&mut this, Pursuit::is_target_reached).unwrap_or(false)
    }

    /// Whether the latest path leads to the target. False until the first search is answered.
    #[func]
    fn is_target_reachable(&self) -> bool {
        self.pursuit.is_target_reachable()
    }

    /// The end of the path. With no path, [method get_agent_position].
    #[func]
    fn get_final_position(&mut self) -> Vector3 {
        if !threads::require_access(self, "Navigator3D.get_final_position()") {
            return Vector3::ZERO;
        }
        self.watch_map();
        let end = self
            .pursuit
            .route()
            .map(|route| convert::vector(route.end()));
        end.unwrap_or_else(|| self.get_agent_position())
    }

    /// The straight distance from the agent to the target.
    #[func]
    fn distance_to_target(&mut self) -> f32 {
        if !threads::require_access(self, "Navigator3D.distance_to_target()") {
            return 0.0;
        }
        self.track_target();
        self.get_agent_position()
            .distance_to(convert::vector(self.pursuit.target()))
    }

    /// The length of the whole path, or 0 with none.
    #[func]
    fn get_path_length(&self) -> f32 {
        self.pursuit.route().map_or(0.0, Route::length)
    }

    /// The waypoints, as global positions of a flyer's centre or a walker's feet.
    #[func]
    fn get_current_navigation_path(&mut self) -> PackedVector3Array {
        if !threads::require_access(self, "Navigator3D.get_current_navigation_path()") {
            return PackedVector3Array::new();
        }
        self.watch_map();
        let points = self.pursuit.route().map_or(&[][..], Route::points);
        points.iter().copied().map(convert::vector).collect()
    }

    /// The index in [method get_current_navigation_path] of the waypoint that the agent is heading for.
    #[func]
    fn get_current_navigation_path_index(&self) -> i64 {
        self.pursuit.route().map_or(0, |route| route.index() as i64)
    }

    /// Says that the agent is through the link that [signal link_reached] announced. Out of a link, it
    /// does nothing.
    #[func]
    pub fn complete_link(&mut self) {
        self.pursuit.complete_link();
    }

    /// Whether the agent is in a link: from [signal link_reached] until it is through.
    #[func]
    fn is_in_link(&self) -> bool {
        self.pursuit.link().is_some()
    }

    /// A flyer's centre or a walker's feet, as a global position: that of the parent's collision shapes, or, if
    /// there are none, this node's position.
    #[func]
    pub(super) fn get_agent_position(&mut self) -> Vector3 {
        if !threads::require_access(self, "Navigator3D.get_agent_position()") {
            return Vector3::ZERO;
        }
        self.centre().unwrap_or_default()
    }
}

impl Navigator3D {
    pub(super) fn update(this: &mut Gd<Self>) {
        let events = this.bind_mut().follow();
        Self::announce(this, events);
    }

    /// Something about the pursuit, after the signals that are due. `None` if a handler frees the navigator.
    fn updated(this: &mut Gd<Self>, read: fn(&Pursuit) -> bool) -> Option<bool> {
        let mut navigator = this.bind_mut();
        let events = navigator.follow_when_asked();
        if events.is_empty() {
            return Some(read(&navigator.pursuit));
        }
        drop(navigator);
        Self::announce(this, events);
        this.is_instance_valid().then(|| read(&this.bind().pursuit))
    }

    pub(super) fn follow_when_asked(&mut self) -> Vec<Event> {
        self.was_asked = true;
        self.follow()
    }

    pub(super) fn follow(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        self.track_target();
        if self.pursuit.has_target()
            && let Some(centre) = self.centre()
        {
            let (pursuit, around) = self.split();
            pursuit.update(convert::vec3(centre), &around, &mut events);
        }
        if events.contains(&Event::Finished) {
            self.velocity = Vector3::ZERO;
        }
        events
    }

    pub(super) fn announce(this: &Gd<Self>, events: Vec<Event>) {
        for event in events.into_iter().take_while(|_| this.is_instance_valid()) {
            match event {
                Event::WaypointReached(position) => {
                    let owner = this.bind().map.as_ref().and_then(|map| map.valid_node());
                    let mut details = VarDictionary::new();
                    details.set("position", convert::vector(position));
                    details.set("owner", &owner.to_variant());
                    signals::emit(this, "waypoint_reached", vslice![details]);
                }
                Event::LinkReached(link) => {
                    let mapper = this.bind().map.as_ref().map(|map| convert::owner(map.id()));
                    let details = vdict! {
                        "position" => convert::vector(link.start),
                        "link_entry_position" => convert::vector(link.start),
                        "link_exit_position" => convert::vector(link.end),
                        "link_type" => link.kind as i64,
                        "owner" => &convert::owner_variant(link.owner.or(mapper)),
                    };
                    signals::emit(this, "link_reached", vslice![details]);
                }
                Event::TargetReached => signals::emit(this, "target_reached", &[]),
                Event::Finished => signals::emit(this, "navigation_finished", &[]),
            }
        }
    }

    fn next_position(&mut self) -> Vector3 {
        let Some(centre) = self.centre() else {
            return Vector3::ZERO;
        };
        let origin = self
            .parent
            .peek()
            .map_or(centre, |parent| parent.get_global_position());
        let lowered = Vector3::UP * self.path_height_offset as f32;
        let route = self.pursuit.route().filter(|_| !self.pursuit.is_blocking());
        route.map_or(origin, |route| {
            convert::vector(route.aim()) + (origin - centre) - lowered
        })
    }

    /// Brings the map and the target up to date.
    pub(super) fn track_target(&mut self) {
        if self.followed_node.was_freed() {
            self.stop();
        }
        let followed = self
            .followed_node
            .peek()
            .filter(|node| node.is_inside_tree());
        match followed.map(|node| node.get_global_position()) {
            Some(position) => self.aim_at(position),
            None => self.watch_map(),
        }
    }

    pub(super) fn aim_at(&mut self, position: Vector3) {
        // First, or a move of the level that came before this position would be applied to it.
        self.watch_map();
        self.pursuit
            .set_target(convert::vec3(position + self.target_offset));
    }

    pub(super) fn watch_map(&mut self) {
        if let Some(map) = &self.map {
            map.refresh();
        }
        let (pursuit, around) = self.split();
        pursuit.watch_map(&around);
    }

    /// Returns whether the navigator took the answer: see [`Pursuit::take_answer`].
    pub(super) fn offer(&mut self, answer: &Answer) -> bool {
        let position = self.centre().map(convert::vec3);
        let (pursuit, around) = self.split();
        pursuit.take_answer(answer, position, &around)
    }

    pub(super) fn split(&mut self) -> (&mut Pursuit, Surroundings<'_>) {
        let around = Surroundings {
            site: self.map.as_ref().map(|map| map.site()),
            radius: self.search_radius,
            height: self.search_height,
        };
        (&mut self.pursuit, around)
    }
}
