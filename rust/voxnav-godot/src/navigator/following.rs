//! Navigator3D's members for following its path.

use glam::Vec3;
use godot::prelude::*;
use voxnav_core::agent::{Agent, Event, Route, Surroundings, Taken};
use voxnav_core::query::Answer;

use super::Navigator3D;
use super::body::Pose;
use crate::{convert, runtime, signals, threads};

/// The values of `NavigationPathQueryResult3D.PathSegmentType`.
const SEGMENT_REGION: i64 = 0;
const SEGMENT_LINK: i64 = 1;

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
    /// search that failed. False while a first search is pending, and while a walker falls. It turns false again when the
    /// target leaves [member target_desired_distance].
    #[func(gd_self)]
    fn is_navigation_finished(mut this: Gd<Self>) -> bool {
        if !threads::require_main("Navigator3D.is_navigation_finished()") {
            return true;
        }
        Self::updated(&mut this, Agent::is_finished).unwrap_or(true)
    }

    /// Whether the parent's origin is within [member target_desired_distance] of the target. Where it can't come
    /// that near, it is enough that a walker stands at the target, that a flyer is against it, or that the
    /// parent touches the body whose position the target is.
    #[func(gd_self)]
    fn is_target_reached(mut this: Gd<Self>) -> bool {
        if !threads::require_main("Navigator3D.is_target_reached()") {
            return false;
        }
        Self::updated(&mut this, Agent::is_target_reached).unwrap_or(false)
    }

    /// Whether the agent can reach the target. It answers for the target as it is now, and searches at once if that
    /// has moved. False while there is no map.
    #[func]
    fn is_target_reachable(&mut self) -> bool {
        threads::require_access(self, "Navigator3D.is_target_reachable()")
            && self.prospect().is_reachable
    }

    /// The end of the path, lowered by [member path_height_offset]. With no path, [method get_agent_position]. It
    /// answers for the target as it is now, and searches at once if that has moved.
    #[func]
    fn get_final_position(&mut self) -> Vector3 {
        if !threads::require_access(self, "Navigator3D.get_final_position()") {
            return Vector3::ZERO;
        }
        match self.prospect().end {
            Some(end) => convert::vector(end) - Vector3::UP * self.path_height_offset as f32,
            None => self.get_agent_position(),
        }
    }

    /// The straight distance from the parent's origin to the target.
    #[func]
    fn distance_to_target(&mut self) -> f32 {
        if !threads::require_access(self, "Navigator3D.distance_to_target()") {
            return 0.0;
        }
        self.track_target();
        let origin = self.pose().map(|pose| pose.origin).unwrap_or_default();
        origin.distance_to(convert::vector(self.pursuit.target()))
    }

    /// The length of the whole path, or 0 with none.
    #[func]
    fn get_path_length(&mut self) -> f32 {
        if !threads::require_access(self, "Navigator3D.get_path_length()") {
            return 0.0;
        }
        self.hurry_search();
        self.pursuit.route().map_or(0.0, Route::length)
    }

    /// The waypoints, as global positions of a flyer's centre or a walker's feet.
    #[func]
    fn get_current_navigation_path(&mut self) -> PackedVector3Array {
        if !threads::require_access(self, "Navigator3D.get_current_navigation_path()") {
            return PackedVector3Array::new();
        }
        self.watch_map();
        self.hurry_search();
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
    fn updated(this: &mut Gd<Self>, read: fn(&Agent) -> bool) -> Option<bool> {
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
        self.track_target();
        self.hurry_search();
        self.follow_path()
    }

    pub(super) fn follow(&mut self) -> Vec<Event> {
        self.track_target();
        self.follow_path()
    }

    fn follow_path(&mut self) -> Vec<Event> {
        let (mut events, was_finished) = (Vec::new(), self.pursuit.is_finished());
        if self.pursuit.has_target()
            && let Some(position) = self.follow_body()
        {
            let (pursuit, around) = self.split();
            pursuit.now = runtime::now();
            pursuit.update(position, &around, &mut events);
        }
        if !was_finished && self.pursuit.is_finished() {
            self.velocity = Vector3::ZERO;
        }
        events
    }

    /// Tells the pursuit where the body's origin is, and gives the point that is to be on the path.
    pub(super) fn follow_body(&mut self) -> Option<Vec3> {
        let Pose { mut centre, origin } = self.pose()?;
        if !self.is_walker() {
            centre.y += self.path_height_offset as f32;
        }
        self.pursuit.lift = convert::vec3(origin - centre);
        Some(convert::vec3(centre))
    }

    pub(super) fn announce(this: &Gd<Self>, events: Vec<Event>) {
        for event in events.into_iter().take_while(|_| this.is_instance_valid()) {
            match event {
                Event::WaypointReached(position) => {
                    let navigator = this.bind();
                    let link = navigator
                        .pursuit
                        .route()
                        .and_then(|route| route.link_at(position));
                    let mapper = navigator.map.as_ref().map(|map| convert::owner(map.id()));
                    drop(navigator);
                    let details = vdict! {
                        "position" => convert::vector(position),
                        "type" => if link.is_some() { SEGMENT_LINK } else { SEGMENT_REGION },
                        "owner" => &convert::owner_variant(link.and_then(|link| link.owner).or(mapper)),
                    };
                    signals::emit(this, "waypoint_reached", vslice![details]);
                }
                Event::LinkReached(link) => {
                    let mapper = this.bind().map.as_ref().map(|map| convert::owner(map.id()));
                    let details = vdict! {
                        "position" => convert::vector(link.start),
                        "link_entry_position" => convert::vector(link.start),
                        "link_exit_position" => convert::vector(link.end),
                        "type" => SEGMENT_LINK,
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
        let Some(Pose { centre, origin }) = self.pose() else {
            return Vector3::ZERO;
        };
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
            Some(position) => {
                // First, or a move of the level that came before this position would be applied to it.
                self.watch_map();
                self.pursuit
                    .set_target(convert::vec3(position + self.target_offset));
            }
            None => self.watch_map(),
        }
    }

    /// Takes a target from a script.
    pub(super) fn assign_target(&mut self, position: Vector3) {
        self.watch_map();
        self.pursuit.now = runtime::now();
        if self
            .pursuit
            .assign_target(convert::vec3(position + self.target_offset))
        {
            self.abandon_search();
        }
    }

    pub(super) fn watch_map(&mut self) {
        if let Some(map) = &self.map {
            map.refresh();
        }
        let (pursuit, around) = self.split();
        pursuit.watch_map(&around);
    }

    pub(super) fn offer(&mut self, answer: &Answer) -> Taken {
        let position = self.centre().map(convert::vec3);
        let (pursuit, around) = self.split();
        pursuit.take_answer(answer, position, &around)
    }

    pub(super) fn split(&mut self) -> (&mut Agent, Surroundings<'_>) {
        let around = Surroundings {
            nav_map: self.map.as_ref().map(|map| map.nav_map()),
            radius: self.search_radius,
            height: self.search_height,
        };
        (&mut self.pursuit, around)
    }
}
