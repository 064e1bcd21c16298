//! Navigator3D's members for following its path.

use godot::prelude::*;
use voxnav_core::agent::Route;

use super::Navigator3D;
use super::polled::Polled;
use crate::server::{self, Maps};
use crate::support::{convert, threads};

#[godot_api(secondary)]
impl Navigator3D {
    /// Where the parent's origin should go next, as a global position. With no path, and while it
    /// blocks, where it is.
    #[func]
    fn get_next_path_position(&self) -> Polled<Vector3> {
        Polled {
            key: self.key,
            member: "Navigator3D.get_next_path_position()",
            poll: server::poll_next_position,
            fallback: Vector3::ZERO,
        }
    }

    /// True with no target, at the target, at the end of a path that stops short, and after a
    /// search that failed. False while a first search is pending, and while a walker falls. It turns false again when the
    /// target leaves [member target_desired_distance].
    #[func]
    fn is_navigation_finished(&self) -> Polled<bool> {
        Polled {
            key: self.key,
            member: "Navigator3D.is_navigation_finished()",
            poll: |key| server::poll(key, |agent| agent.is_finished()),
            fallback: true,
        }
    }

    /// Whether the parent's origin is within [member target_desired_distance] of the target. Where it can't come
    /// that near, it is enough that a walker stands at the target, that a flyer is against it, or that the
    /// parent touches the body whose position the target is.
    #[func]
    fn is_target_reached(&self) -> Polled<bool> {
        Polled {
            key: self.key,
            member: "Navigator3D.is_target_reached()",
            poll: |key| server::poll(key, |agent| agent.state().is_target_reached()),
            fallback: false,
        }
    }

    /// True from [signal stuck] until the agent makes headway again, or no longer wants to move.
    #[func]
    fn is_stuck(&self) -> bool {
        server::read_agent(self.key, |agent| agent.is_stuck())
    }

    /// Whether the agent can reach the target. It answers for the target as it is now, and searches at once if that
    /// has moved. False while there is no map.
    #[func]
    fn is_target_reachable(&mut self) -> bool {
        threads::require_access(self, "Navigator3D.is_target_reachable()")
            && server::with_agent_on(Maps::All, self.key, |agent| agent.prospect().is_reachable)
    }

    /// The end of the path, lowered by [member path_height_offset]. With no path, [method get_agent_position]. It
    /// answers for the target as it is now, and searches at once if that has moved.
    #[func]
    fn get_final_position(&mut self) -> Vector3 {
        if !threads::require_access(self, "Navigator3D.get_final_position()") {
            return Vector3::ZERO;
        }
        match server::with_agent_on(Maps::All, self.key, |agent| agent.prospect().end) {
            Some(end) => convert::vector(end) - Vector3::UP * self.path_height_offset as real,
            None => self.get_agent_position(),
        }
    }

    /// The straight distance from the parent's origin to the target.
    #[func]
    fn distance_to_target(&mut self) -> f32 {
        if !threads::require_access(self, "Navigator3D.distance_to_target()") {
            return 0.0;
        }
        server::with_agent_on(Maps::Own, self.key, |agent| agent.distance_to_target())
    }

    /// The length of the whole path, or 0 with none.
    #[func]
    fn get_path_length(&mut self) -> f32 {
        if !threads::require_access(self, "Navigator3D.get_path_length()") {
            return 0.0;
        }
        server::with_agent_on(Maps::Own, self.key, |agent| {
            agent.search_if_new();
            agent.state().route().map_or(0.0, Route::length)
        })
    }

    /// The waypoints, as global positions of a flyer's centre or a walker's feet.
    #[func]
    fn get_current_navigation_path(&mut self) -> PackedVector3Array {
        if !threads::require_access(self, "Navigator3D.get_current_navigation_path()") {
            return PackedVector3Array::new();
        }
        server::with_agent_on(Maps::Own, self.key, |agent| {
            agent.watch_map();
            agent.search_if_new();
            let points = agent.state().route().map_or(&[][..], Route::points);
            points.iter().copied().map(convert::vector).collect()
        })
    }

    /// The index in [method get_current_navigation_path] of the waypoint that the agent is heading for.
    #[func]
    fn get_current_navigation_path_index(&self) -> i64 {
        server::read_agent(self.key, |agent| {
            agent
                .state()
                .route()
                .map_or(0, |route| route.index() as i64)
        })
    }

    /// Says that the agent is through the link that [signal link_reached] announced. Out of a link, it
    /// does nothing.
    #[func]
    pub fn complete_link(&mut self) {
        server::with_agent(self.key, |agent| agent.complete_link());
    }

    /// Whether the agent is in a link: from [signal link_reached] until it is through.
    #[func]
    fn is_in_link(&self) -> bool {
        server::read_agent(self.key, |agent| agent.state().link().is_some())
    }

    /// A flyer's centre or a walker's feet, as a global position: that of the parent's collision shapes, or, if
    /// there are none, this node's position.
    #[func]
    pub(super) fn get_agent_position(&mut self) -> Vector3 {
        if !threads::require_access(self, "Navigator3D.get_agent_position()") {
            return Vector3::ZERO;
        }
        convert::vector(server::with_agent(self.key, |agent| agent.position()))
    }
}
