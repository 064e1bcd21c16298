//! Navigator3D's members for following its path.

use godot::prelude::*;
use voxnav_core::agent::Route;

use super::Navigator3D;
use super::polled::Polled;
use crate::server::{self, Maps};
use crate::support::{convert, threads};

#[godot_api(secondary)]
impl Navigator3D {
    /// Returns the global position that the parent's origin should move to next. Returns the parent's current position
    /// if there is no path, or while the agent blocks.
    #[func]
    fn get_next_path_position(&self) -> Polled<Vector3> {
        Polled {
            key: self.key,
            member: "Navigator3D.get_next_path_position()",
            poll: server::poll_next_position,
            fallback: Vector3::ZERO,
        }
    }

    /// Returns [code]true[/code] if the agent has no target, has reached the target, is at the end of an incomplete
    /// path, or its search has failed. Returns [code]false[/code] while the first search is pending, and while a walker
    /// is falling. The result becomes [code]false[/code] again when the target moves out of
    /// [member target_desired_distance].
    #[func]
    fn is_navigation_finished(&self) -> Polled<bool> {
        Polled {
            key: self.key,
            member: "Navigator3D.is_navigation_finished()",
            poll: |key| server::poll(key, |agent| agent.is_finished()),
            fallback: true,
        }
    }

    /// Returns [code]true[/code] if the parent's origin is within [member target_desired_distance] of the target.
    ///
    /// Some bodies can't bring their origin that close, so three more cases count: a walker stands at the target, a
    /// flyer is against the target, or the target is the position of a body that the parent touches.
    #[func]
    fn is_target_reached(&self) -> Polled<bool> {
        Polled {
            key: self.key,
            member: "Navigator3D.is_target_reached()",
            poll: |key| server::poll(key, |agent| agent.state().is_target_reached()),
            fallback: false,
        }
    }

    /// Returns [code]true[/code] if the agent is stuck. This lasts from [signal stuck] until the agent makes progress
    /// again, or no longer wants to move.
    #[func]
    fn is_stuck(&self) -> bool {
        server::read_agent(self.key, |agent| agent.is_stuck())
    }

    /// Returns [code]true[/code] if the agent can reach the current target. Returns [code]false[/code] if there is no
    /// map. If the target has moved, this method searches immediately, so don't call it in every frame for a moving
    /// target.
    #[func]
    fn is_target_reachable(&mut self) -> bool {
        threads::require_access(self, "Navigator3D.is_target_reachable()")
            && server::with_agent_on(Maps::All, self.key, |agent| agent.prospect().is_reachable)
    }

    /// Returns the end of the path to the current target, lowered by [member path_height_offset]. If there is no path,
    /// returns [method get_agent_position]. If the target has moved, this method searches immediately, so don't call it
    /// in every frame for a moving target.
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

    /// Returns the straight distance from the parent's origin to the target, in metres.
    #[func]
    fn distance_to_target(&mut self) -> f32 {
        if !threads::require_access(self, "Navigator3D.distance_to_target()") {
            return 0.0;
        }
        server::with_agent_on(Maps::Own, self.key, |agent| agent.distance_to_target())
    }

    /// Returns the length of the whole path in metres, or 0 if there is no path.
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

    /// Returns the waypoints of the current path, as global positions of a flyer's centre or a walker's feet.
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

    /// Returns the index in [method get_current_navigation_path] of the waypoint that the agent is moving to.
    #[func]
    fn get_current_navigation_path_index(&self) -> i64 {
        server::read_agent(self.key, |agent| {
            agent
                .state()
                .route()
                .map_or(0, |route| route.index() as i64)
        })
    }

    /// Tells the navigator that the agent has crossed the link from [signal link_reached]. Does nothing if the agent is
    /// not in a link.
    #[func]
    pub fn complete_link(&mut self) {
        server::with_agent(self.key, |agent| agent.complete_link());
    }

    /// Returns [code]true[/code] if the agent is crossing a link. This lasts from [signal link_reached] until the agent
    /// is at the exit, or until you call [method complete_link].
    #[func]
    fn is_in_link(&self) -> bool {
        server::read_agent(self.key, |agent| agent.state().link().is_some())
    }

    /// Returns the global position of a flyer's centre or a walker's feet, measured from the parent's collision shapes.
    /// If the parent has no shapes, returns this node's position.
    #[func]
    pub(super) fn get_agent_position(&mut self) -> Vector3 {
        if !threads::require_access(self, "Navigator3D.get_agent_position()") {
            return Vector3::ZERO;
        }
        convert::vector(server::with_agent(self.key, |agent| agent.position()))
    }
}
