//! Whether an agent's path leads to its target, and whether the agent is there.

use glam::Vec3;

use super::Agent;
use super::agent::{Progress, Searched};

use crate::agent::arrival::Goal;
use crate::agent::{Route, Surroundings};
use crate::request::Answer;
use crate::voxel::WorldPoint;

/// The greatest height of round feet over the floor on a slope or an edge, in metres. Anything
/// higher is a jump.
const MOST_HOVER: f32 = 0.4;

impl Agent {
    /// Whether the path leads to the target.
    pub fn is_target_reachable(&self, around: &Surroundings) -> bool {
        self.goal().is_some_and(|goal| goal.is_reachable(around))
    }

    /// Whether an answer's path leads to the current target.
    pub fn is_reached_by(&self, answer: &Answer, around: &Surroundings) -> bool {
        let goal = |end: WorldPoint| self.goal_at(end.0, answer.is_complete());
        answer
            .points()
            .last()
            .is_some_and(|end| goal(end).is_reachable(around))
    }

    fn goal(&self) -> Option<Goal> {
        let (route, searched) = self.route.as_ref().zip(self.searched)?;
        // A snapped end keeps its offset while the target moves a little.
        let drift = if searched.complete {
            self.target - searched.ends.to
        } else {
            Vec3::ZERO
        };
        Some(self.goal_at(route.end() + drift, searched.complete))
    }

    fn goal_at(&self, point: Vec3, is_complete: bool) -> Goal {
        Goal {
            point,
            target: self.target,
            lift: self.lift + Vec3::Y * self.hover.clamp(0.0, MOST_HOVER),
            desired_distance: self.params.target_desired_distance,
            stride: self.stride,
            is_complete,
        }
    }

    /// The distance from the path's end at which an agent that comes from `position` finishes.
    pub(in crate::agent) fn stopping_distance(&self, position: Vec3, around: &Surroundings) -> f32 {
        match self.goal() {
            _ if self.is_trespassing => 0.0,
            Some(goal) if goal.is_reachable(around) => goal.radius(position),
            _ => self
                .params
                .path_desired_distance
                .min(self.params.target_desired_distance),
        }
    }

    /// Whether the agent is travelling on the last segment of its path.
    pub fn is_closing_in(&self) -> bool {
        !self.is_finished() && self.route.as_ref().is_some_and(Route::is_on_last_leg)
    }

    /// Whether a walker is in the air according to the map. Only then does [`Self::is_supported`]
    /// matter.
    pub fn seems_airborne(&self) -> bool {
        self.awaits_landing || self.fell_from.is_some() || self.is_supported
    }

    /// Records that the agent's body touches the target's body, so it can come no nearer.
    pub fn touch_target(&mut self) {
        self.contact_distance = self
            .position
            .map(|position| (position + self.lift).distance(self.target));
    }

    /// `distance` is from the body's origin to the target.
    pub(super) fn judge(
        &self,
        position: Vec3,
        distance: f32,
        searched: Searched,
        around: &Surroundings,
    ) -> Progress {
        let is_within = distance <= self.params.target_desired_distance;
        // However near its target is, a trespasser goes on to the end of its way out.
        if self.is_trespassing && (self.is_asked || self.running.is_some() || self.route.is_some())
        {
            return Progress::Travelling;
        } else if self.contact_distance.is_some() {
            return Progress::Arrived;
        } else if self.is_answer_for_another {
            return match is_within && around.can_see(position, self.target) {
                true => Progress::Arrived,
                false => Progress::Travelling,
            };
        }
        let target_left = self.is_far(self.target, searched.ends.to);
        let stopped = if target_left {
            Progress::Travelling
        } else {
            Progress::GaveUp
        };
        let Some((route, goal)) = self.route.as_ref().zip(self.goal()) else {
            return stopped;
        };
        let is_near = is_within || goal.is_stood_at(position) && goal.is_reachable(around);
        let is_same_side = || {
            self.is_beside_target
                || route.is_on_last_leg() && !target_left
                || around.can_see(
                    position,
                    if searched.complete {
                        goal.point
                    } else {
                        self.target
                    },
                )
        };
        if is_near && is_same_side() {
            Progress::Arrived
        } else if route.is_at_end() && !goal.is_reachable(around) {
            stopped
        } else {
            Progress::Travelling
        }
    }
}
