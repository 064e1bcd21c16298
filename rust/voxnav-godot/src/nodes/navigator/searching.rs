//! Navigator3D's members for searching.

use godot::prelude::*;

use super::Navigator3D;
use crate::resources::path_result::NavPathResult;
use crate::server::{self, Maps};
use crate::support::{convert, threads};

#[godot_api(secondary)]
impl Navigator3D {
    /// Clears the path and the target, including [member target_node]. An agent that has [member patrol_points] then
    /// resumes its patrol.
    #[func]
    pub(super) fn stop(&mut self) {
        if !threads::require_access(self, "Navigator3D.stop()") {
            return;
        }
        self.followed_node.set(None);
        server::with(|state| {
            state.source(self.key)?.target.set(None);
            state.agent(self.key).map(|mut agent| agent.stop())
        });
    }

    /// Starts a new search now, ignoring [member repath_interval]. The agent keeps its old path until the new path is
    /// ready.
    #[func]
    fn repath(&mut self) {
        server::with_agent(self.key, |agent| agent.repath());
    }

    /// Returns the result of the navigator's latest search for its target, or [code]null[/code] before the first
    /// result.
    #[func]
    pub(super) fn get_result(&self) -> Option<Gd<NavPathResult>> {
        self.preview
            .result()
            .or_else(|| server::with(|state| state.latest_result(self.key)))
    }

    /// Starts a search between any two global positions, with this agent's size and settings. The result arrives in
    /// [signal path_ready] or [signal path_failed]. The path that the agent follows doesn't change.
    #[func]
    fn request_path(&mut self, from: Vector3, to: Vector3) {
        if !threads::require_main("Navigator3D.request_path()") {
            return;
        }
        let (map, options) = server::with_agent_on(Maps::All, self.key, |agent| {
            let map = agent.map_for(convert::vec3(from), convert::vec3(to));
            (map, agent.options(map))
        });
        let this = self.to_gd().upcast();
        server::submit(map, from, to, options, move |delivery| {
            server::announce_answer(&this, &delivery.reply, &delivery.result)
        });
    }
}
