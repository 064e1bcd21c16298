//! Keeps an agent's progress along its path up to date.
//!
//! The tick does that for every agent, so a script that asks usually finds the answer ready.

use glam::Vec3;

use super::slot::Errand;
use super::slot::Situation;
use super::{Activity, AgentMut};
use crate::agent::PathEvent;
use crate::world::{AgentEvent, Pose, TargetNode};

impl AgentMut<'_> {
    /// Records a script's poll, and returns whether the agent is up to date already. If not, call
    /// [`Self::poll`]. This doesn't check the map.
    #[inline]
    pub fn try_quick_poll(&mut self) -> bool {
        self.slot.was_polled = true;
        let is_target_same = match self.target_node() {
            TargetNode::At(target) => {
                self.slot.agent.has_target() && target == self.slot.agent.target()
            }
            TargetNode::Absent => true,
            TargetNode::Freed => false,
        };
        is_target_same
            && (!self.slot.agent.has_target()
                || !self.may_search_now() && self.pose().is_some_and(|pose| self.is_followed(pose)))
    }

    /// Brings the agent up to date for a script or a driver. A new destination is searched for at once.
    pub fn poll(&mut self) -> Option<Pose> {
        self.slot.was_polled = true;
        self.track_target();
        self.search_if_new();
        self.follow_path()
    }

    /// Where the body's origin should go next. With no path, and while the agent blocks, this is
    /// the origin's current position. The agent must be up to date.
    pub fn next_position(&mut self) -> Vec3 {
        let Some(Pose { position, origin }) = self
            .slot
            .followed
            .map(|followed| followed.pose)
            .or_else(|| self.pose())
        else {
            return Vec3::ZERO;
        };
        let route = self
            .slot
            .agent
            .route()
            .filter(|_| !self.slot.agent.is_blocking());
        route.map_or(origin, |route| {
            route.aim() + (origin - position) - Vec3::Y * self.slot.params.height_offset
        })
    }

    /// Marks the current link as completed.
    pub fn complete_link(&mut self) {
        self.slot.agent.complete_link();
        self.slot.followed = None;
    }

    /// The agent's turn in the phase [`Follow`](crate::world::Phase::Follow).
    pub(in crate::world) fn tick(&mut self, seconds: f32) {
        if self.slot.activity != Activity::Running {
            return;
        }
        self.pass_time(seconds);
        // A script that assigns the target and polls in each tick advances the path itself; don't
        // advance it twice.
        if !(std::mem::take(&mut self.slot.was_polled)
            & std::mem::take(&mut self.slot.was_retargeted))
        {
            self.follow();
        }
    }

    /// Runs the agent's timers unless the agent is paused, and catches up on any missed ticks.
    pub(super) fn pass_time(&mut self, seconds: f32) {
        if self.slot.activity == Activity::Running {
            let tick = self.world.now.tick;
            let seconds = seconds
                * self
                    .slot
                    .last_tick
                    .replace(tick)
                    .map_or(1, |last| tick - last) as f32;
            self.slot.agent.pass_time(seconds);
            self.watch_body(seconds);
            self.watch_headway(seconds);
            self.look_for_map();
            self.watch_atlas();
        }
    }

    pub(in crate::world) fn follow(&mut self) {
        self.track_target();
        self.follow_path();
    }

    #[inline]
    fn is_followed(&self, pose: Pose) -> bool {
        self.slot.followed.as_ref().is_some_and(|last| {
            last.pose == pose
                && last.target == self.slot.agent.target()
                && (last.now == self.world.now || self.slot.agent.is_at_rest())
        })
    }

    fn follow_path(&mut self) -> Option<Pose> {
        let Some(pose) = self.pose() else {
            self.slot.followed = None;
            return None;
        };
        if !self.slot.agent.has_target()
            || self.is_followed(pose)
            || self.awaits_ride(pose.position)
        {
            return Some(pose);
        }
        let (position, index, now) = (
            self.path_position(pose),
            self.path_surroundings(),
            self.world.now,
        );
        self.slot.agent.awaits_turn = self.awaits_turn();
        let agent = &mut self.slot.agent;
        let was_finished = agent.is_finished();
        agent.now = now;
        agent.update(
            position,
            &self.world.surroundings.all[index],
            &mut self.world.path_events,
        );
        if !was_finished && agent.is_finished() {
            self.slot.preferred_velocity = Vec3::ZERO;
        }
        self.slot.followed = Some(Situation {
            pose,
            target: agent.target(),
            now,
        });
        if !self.world.path_events.is_empty() {
            self.emit_path_events();
        }
        Some(pose)
    }

    /// Records the offset to the body's origin, and returns the point of the body that follows the
    /// path.
    #[inline]
    pub(super) fn path_position(
        &mut self,
        Pose {
            mut position,
            origin,
        }: Pose,
    ) -> Vec3 {
        if !self.size().is_walker() {
            position.y += self.slot.params.height_offset;
        }
        self.slot.agent.lift = origin - position;
        position
    }

    fn emit_path_events(&mut self) {
        let (mut events, map) = (std::mem::take(&mut self.world.path_events), self.slot.map);
        for event in events.drain(..) {
            let event = match event {
                PathEvent::WaypointReached(position) => AgentEvent::WaypointReached {
                    position,
                    map,
                    link: self
                        .slot
                        .agent
                        .route()
                        .and_then(|route| route.link_at(position)),
                },
                PathEvent::LinkReached(link) => AgentEvent::LinkReached { link, map },
                // The host has sent it nowhere.
                PathEvent::TargetReached | PathEvent::Finished
                    if self.slot.errand == Some(Errand::Leaving) =>
                {
                    continue;
                }
                PathEvent::TargetReached => AgentEvent::TargetReached,
                PathEvent::Finished => AgentEvent::Finished,
            };
            self.emit(event);
        }
        self.world.path_events = events;
    }
}
