//! Navigator3D's members for its patrol, its place and its areas.

use godot::prelude::*;
use voxnav_core::agent::{PatrolMode, PatrolParams};

use super::Navigator3D;
use crate::nodes::area;
use crate::server::{self, Registry};

/// In the order of the `PATROL_` constants.
pub(super) const PATROL_MODES: [PatrolMode; 3] =
    [PatrolMode::Loop, PatrolMode::PingPong, PatrolMode::Random];

/// The navigators whose patrol points a script has read, and so may have changed in place.
pub(super) const PATROLS_READ: Registry<Navigator3D> = Registry::new("read patrols");

pub fn publish_read_patrols() {
    for navigator in PATROLS_READ.nodes() {
        navigator.bind().publish();
    }
    PATROLS_READ.clear();
}

#[godot_api(secondary)]
impl Navigator3D {
    /// Returns the index in [member patrol_points] of the point that the agent is going to or waiting at. Returns -1 if
    /// the agent is not patrolling.
    #[func]
    fn get_patrol_index(&self) -> i64 {
        server::read_agent(self.key, |agent| agent.patrol_index()).map_or(-1, |it| it as i64)
    }

    /// Returns [code]true[/code] if the agent has chosen a place that matches its [member place_query]. The agent may
    /// still be on its way there.
    #[func]
    fn has_place(&self) -> bool {
        server::read_agent(self.key, |agent| agent.has_place())
    }

    /// Returns the names of the areas that the agent is in. A name is listed from [signal area_entered] until
    /// [signal area_exited].
    #[func]
    fn get_areas(&self) -> Array<StringName> {
        let names = server::read_agent(self.key, |agent| agent.areas().to_vec());
        names
            .iter()
            .map(|it| StringName::from(it.as_str()))
            .collect()
    }
}

impl Navigator3D {
    pub(super) fn patrol(&self) -> PatrolParams {
        PatrolParams {
            count: self.patrol_paths.len(),
            mode: PATROL_MODES[self.patrol_mode as usize],
            wait: self.patrol_wait as f32,
        }
    }

    /// `is_in_level` is false in an agent's own scene, which lacks the level's areas.
    pub(super) fn errand_warnings(&self, is_in_level: bool) -> Vec<String> {
        let problem = |(index, path): (usize, NodePath)| {
            match self.base().try_get_node_as::<Node3D>(&path) {
            None => Some(format!("Patrol point {index} is missing. Give it a Node3D, such as a Marker3D.")),
            Some(point) => (self.base().get_parent()).filter(|it| it.is_ancestor_of(&point)).map(|_| {
                format!("Patrol point {index} is under the agent in the scene tree, so the point moves with the \
                 agent. Put the point in the level instead.")
            }),
        }
        };
        let conflict = self
            .place_query
            .as_ref()
            .and_then(|it| it.bind().plain().conflict());
        (self
            .patrol_paths
            .iter_shared()
            .enumerate()
            .filter_map(problem))
        .chain(conflict.map(|it| format!("In this navigator's place_query, {it}.")))
        .chain(area::unknown_names(
            self.settings.as_ref().filter(|_| is_in_level),
        ))
        .collect()
    }
}
