//! When an agent begins to block, and when it sets out again.

use glam::Vec3;

use super::Agent;
use crate::agent::params::STILL;
use crate::agent::{Block, blocking};

impl Agent {
    /// An agent that blocks is meant to stay where it is.
    pub fn is_blocking(&self) -> bool {
        self.blocking.is_blocking()
    }

    pub fn unblock(&mut self) {
        self.blocking.release();
    }

    /// Records the agent's real movement. Call it once in each tick, after [`Self::watch_map`].
    pub fn watch_speed(&mut self, position: Vec3, seconds: f32) {
        if self.link().is_some() {
            self.unblock();
        }
        let target = self.has_target().then_some(self.target);
        let is_look_due = self
            .blocking
            .observe(&self.blocking_params, position, target, seconds);
        self.is_asked |=
            is_look_due && target.is_some() && !self.is_target_reached() && self.running.is_none();
    }

    /// Unblocks the agent if its new path ends nearer the target. For this test, a path ends where
    /// it first enters one of the `others`.
    pub fn weigh_path(&mut self, agent: Block, others: &[Block]) {
        let Some((route, searched)) = self.route.as_ref().zip(self.searched) else {
            return;
        };
        let entry = blocking::first_entry(agent, route.points(), others);
        let end = entry.unwrap_or(route.end());
        // An agent that already counts as being at the path's end would not move.
        let is_there = self.is_target_reached()
            || !searched.complete
                && agent.position.distance(route.end()) <= self.params.path_desired_distance;
        let gain = agent.position.distance(self.target) - end.distance(self.target);
        if self.blocking_params.unblock_after_duration
            && !is_there
            && gain >= self.blocking_params.distance_reduction_threshold.max(STILL)
        {
            self.unblock();
        }
    }
}
