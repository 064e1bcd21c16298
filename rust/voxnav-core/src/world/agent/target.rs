//! Gives an agent its target, and keeps that up to date.

use glam::Vec3;

use super::AgentMut;
use crate::world::TargetNode;

impl AgentMut<'_> {
    /// Sends the agent to a point. Each such assignment ends in one [`Finished`](crate::world::AgentEvent::Finished).
    pub fn set_target(&mut self, position: Vec3) {
        let target = position + self.slot.params.target_offset;
        if self.slot.post.is_some() {
            return self.set_subject(target);
        } else if self.slot.errand.is_some() {
            self.halt();
        }
        self.go_to(target);
    }

    pub(super) fn go_to(&mut self, target: Vec3) {
        self.watch_map();
        let slot = &mut *self.slot;
        slot.was_retargeted = true;
        self.world.are_lists_outdated |= !slot.is_seeking();
        slot.agent.now = self.world.now;
        if slot.agent.assign_target(target) {
            self.abandon_search();
        }
    }

    /// Has the agent follow the node that the host [reports](crate::world::Host::target_node).
    pub fn follow_node(&mut self) {
        if self.slot.errand.is_some() {
            self.halt();
        }
        self.world.are_lists_outdated |= !self.slot.is_seeking();
        self.slot.follows_node = true;
        self.slot.agent.unblock();
    }

    /// Forgets the target, the node and the path.
    pub fn stop(&mut self) {
        self.halt();
        self.release_place();
        self.slot.follows_node = false;
        self.slot
            .post
            .iter_mut()
            .for_each(|post| **post = Default::default());
    }

    /// Forgets where the agent is going, and its path.
    pub(super) fn halt(&mut self) {
        self.world.are_lists_outdated |= self.slot.is_seeking();
        self.abandon_search();
        self.slot.agent.stop();
        (self.slot.errand, self.slot.preferred_velocity) = (None, Vec3::ZERO);
        self.slot.outdate();
        (self.slot.last_tick, self.slot.is_stuck) = (None, false);
    }

    /// The straight distance from the body's origin to the target.
    pub fn distance_to_target(&mut self) -> f32 {
        self.track_target();
        let target = self.slot.own_target().unwrap_or(self.slot.agent.target());
        self.pose()
            .map_or(Vec3::ZERO, |pose| pose.origin)
            .distance(target)
    }

    /// Brings the map and the target up to date.
    #[inline]
    pub(super) fn track_target(&mut self) {
        // First, or an earlier move of the level would be applied to the node's new position.
        self.watch_map();
        match self.target_node() {
            TargetNode::At(target) => self.slot.agent.set_target(target),
            TargetNode::Absent => {}
            TargetNode::Freed => self.stop(),
        }
    }

    /// The state of the node that the agent goes to. It doesn't go to the subject of a place query.
    #[inline]
    pub(super) fn target_node(&mut self) -> TargetNode {
        match self.slot.post {
            None => self.followed_node(),
            Some(_) => TargetNode::Absent,
        }
    }

    /// The state of the followed node, with the target offset added to its position.
    #[inline]
    pub(super) fn followed_node(&mut self) -> TargetNode {
        match self
            .slot
            .follows_node
            .then(|| self.host.target_node(self.key))
        {
            Some(TargetNode::At(position)) => {
                TargetNode::At(position + self.slot.params.target_offset)
            }
            other => other.unwrap_or(TargetNode::Absent),
        }
    }

    /// Moves the path and the target with the map, and checks the path against the map's changes.
    #[inline]
    pub fn watch_map(&mut self) {
        let (agent, around) = self.on_path();
        if agent.watch_map(around) {
            self.slot.outdate();
        }
    }
}
