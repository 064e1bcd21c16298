//! Copies a Navigator3D's properties to its agent in the world.

use godot::prelude::*;
use voxnav_core::agent::{AvoidanceParams, BlockingParams, FollowParams, PatrolMode};
use voxnav_core::world::{Activity, AgentKey, AgentParams};

use super::Navigator3D;
use crate::nodes::mappers;
use crate::server;
use crate::support::{convert, engine};
use voxnav_core::request::Preference;

impl Navigator3D {
    pub fn key(&self) -> AgentKey {
        self.key
    }

    pub(super) fn join_world(&mut self) {
        self.base_mut().set_notify_local_transform(true);
        let scene = convert::scene_of(&self.base());
        server::with(|state| {
            // SAFETY: this node is in the tree, and `leave_world` is called when it leaves.
            unsafe { state.source(self.key)?.enter_tree() };
            state
                .agent(self.key)
                .map(|mut agent| agent.set_scene(scene))
        });
        self.publish_activity();
        self.publish_mapper();
    }

    pub(super) fn leave_world(&self) {
        server::with(|state| {
            state.detach_driver(self.key);
            state.source(self.key)?.exit_tree();
            state.agent(self.key).map(|mut agent| agent.set_scene(None))
        });
    }

    pub(super) fn publish_activity(&self) {
        let activity = match () {
            () if engine::is_editor() => Activity::Inactive,
            () if self.base().can_process() => Activity::Running,
            () => Activity::Paused,
        };
        server::with_agent(self.key, |agent| agent.set_activity(activity));
    }

    pub(super) fn publish_mapper(&self) {
        let map = self.chosen_mapper.get().and_then(mappers::key_of);
        server::with_agent(self.key, |agent| agent.choose_map(map));
    }

    /// Gives the agent this node's properties.
    pub(super) fn publish(&self) {
        let params = AgentParams {
            following: FollowParams {
                path_desired_distance: self.path_desired_distance as f32,
                target_desired_distance: self.target_desired_distance as f32,
                path_max_distance: self.path_max_distance as f32,
                repath_interval: self.repath_interval as f32,
                repath_distance: self.repath_distance as f32,
                stuck_time: self.stuck_time as f32,
            },
            blocking: BlockingParams {
                block_after_duration: self.block_after_duration,
                time_to_block: self.time_to_block as f32,
                block_speed_threshold: self.block_speed_threshold as f32,
                unblock_after_duration: self.unblock_after_duration,
                time_to_unblock: self.time_to_unblock as f32,
                distance_reduction_threshold: self.distance_reduction_threshold as f32,
                unblock_at_speed: self.unblock_at_speed,
                unblock_speed_threshold: self.unblock_speed_threshold as f32,
                block_value: self.block_value as f32,
            },
            avoidance: self.avoidance_enabled.then_some(AvoidanceParams {
                max_speed: self.max_speed as f32,
                neighbor_distance: self.neighbor_distance as f32,
                max_neighbors: self.max_neighbors as usize,
                time_horizon: self.time_horizon_agents as f32,
                layers: self.avoidance_layers as u32,
                mask: self.avoidance_mask as u32,
                priority: self.avoidance_priority as f32,
            }),
            radius: self.radius as f32,
            height: self.height as f32,
            height_offset: self.path_height_offset as f32,
            target_offset: convert::vec3(self.target_offset),
            patrol: self.patrol(),
            place_query: (self.place_query.as_ref()).map(|it| it.instance_id().to_i64() as u64),
        };
        let is_random = params.patrol.mode == PatrolMode::Random
            || (self.place_query.as_ref())
                .is_some_and(|it| it.bind().plain().prefer == Preference::Random);
        let seed = is_random.then(|| godot::global::randi() as u64);
        server::with(|state| {
            seed.into_iter().for_each(|seed| state.world.seed(seed));
            let source = state.source(self.key)?;
            (source.patrol_points, source.place_query) =
                (self.patrol_paths.clone(), self.place_query.clone());
            state
                .agent(self.key)
                .map(|mut agent| agent.set_params(params))
        });
    }
}
