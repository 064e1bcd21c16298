//! Moves an agent's state along its path as the body moves.

use glam::Vec3;

use super::Agent;
use super::agent::{Progress, WATCH_INTERVAL};
use crate::agent::{PathEvent, Route, RouteLink, Surroundings};

/// An agent that touched its target's body stays arrived until it is this much farther away, in
/// metres.
const CONTACT_SLACK: f32 = 0.1;

impl Agent {
    pub fn route(&self) -> Option<&Route> {
        self.route.as_ref()
    }

    /// The link that the agent is in.
    pub fn link(&self) -> Option<RouteLink> {
        self.route.as_ref()?.link()
    }

    /// Marks the current link as completed.
    pub fn complete_link(&mut self) {
        self.is_carried = false;
        if let Some(route) = self.route.as_mut().filter(|route| route.link().is_some()) {
            route.complete_link();
            // Check at once that the next waypoint is visible from where the agent has landed.
            (self.position, self.watch_in) = (Some(route.aim()), 0.0);
        }
    }

    /// Ends the current link at a position that is not its end, from where the agent must search again.
    pub(crate) fn miss_link(&mut self, position: Vec3) {
        self.complete_link();
        self.position = Some(position);
        self.repath();
    }

    /// The route, while the agent is under way, doesn't block and is in no link.
    pub(in crate::agent) fn route_to_steer(&mut self) -> Option<&mut Route> {
        let is_under_way = self.is_under_way() && self.link().is_none();
        self.route.as_mut().filter(|_| is_under_way)
    }

    /// Records that the agent is at `position`, advances along the path, and appends the resulting
    /// events.
    pub fn update(&mut self, position: Vec3, around: &Surroundings, events: &mut Vec<PathEvent>) {
        if let Some(route) = self.route.as_mut().filter(|route| route.link().is_some()) {
            self.outdated |=
                !self.is_carried && route.watch_link(position, self.stride, &self.params, around);
            self.position = Some(around.settled(position));
            if route.link().is_some() {
                return;
            }
        }
        let (unsettled, position) = (position, around.settled(position));
        self.hover = unsettled.y - position.y;
        if let Some(before) = self
            .position
            .replace(position)
            .filter(|before| *before != position)
        {
            (self.stride, self.last_step) = (before.distance(position), position - before);
            let way = self
                .route
                .as_ref()
                .map_or(Vec3::ZERO, |it| it.aim() - before);
            self.advance +=
                (position - before).dot((way * around.size.freedom()).normalize_or_zero());
        }
        let Some(searched) = self.searched else {
            return;
        };
        let is_under_way = self.is_under_way();
        let is_in_doubt = self.running.is_some() || !self.is_path_valid();
        if let Some(route) = &mut self.route {
            if is_under_way || !route.has_link_ahead() {
                (route.awaits_turn, route.is_in_doubt) = (self.awaits_turn, is_in_doubt);
                let mut params = self.params;
                let is_exact = self.is_trespassing || self.is_at_portal;
                if is_exact && !route.is_on_last_leg() && !route.has_link_ahead() {
                    params.path_desired_distance =
                        params.path_desired_distance.min(around.size.radius / 2.0);
                }
                route.advance(position, self.stride, &params, around, events);
            }
            if route.link().is_some() {
                return;
            }
            if self.progress == Progress::Travelling && self.running.is_none() {
                self.outdated |= route.deviation(position) > self.params.path_max_distance;
                if self.watch_in <= 0.0 {
                    self.watch_in = WATCH_INTERVAL;
                    self.outdated |= route.is_lost(position, around);
                }
            }
        }
        let distance = (unsettled + self.lift).distance(self.target);
        self.contact_distance
            .take_if(|contact| distance > *contact + CONTACT_SLACK);
        let judged = self.judge(position, distance, searched, around);
        // A walker in the air doesn't give up: whether it can go on depends on where it lands.
        self.awaits_landing = (self.progress, judged) == (Progress::Travelling, Progress::GaveUp)
            && !self.is_supported
            && (self.fell_from.is_some() || around.is_airborne(unsettled));
        let progress = if self.awaits_landing {
            Progress::Travelling
        } else {
            judged
        };
        self.is_beside_target = progress == Progress::Arrived;
        self.has_arrived = (self.has_arrived || progress != Progress::Travelling)
            && !self.is_answer_for_another
            && !self.is_far(self.target, searched.ends.to);
        if std::mem::replace(&mut self.progress, progress) != progress
            && progress != Progress::GaveUp
        {
            self.finish.expect_return();
        }
        if self.is_finished() && self.finish.take(self.now, position) {
            events.extend(self.is_target_reached().then_some(PathEvent::TargetReached));
            events.push(PathEvent::Finished);
        }
        // Hold an agent that waits for a new path. It would otherwise jitter about the end of the
        // old path, which may be next to a wall.
        let awaits_path =
            !self.is_finished() && (self.running.is_some() || self.needs_search(position));
        if let Some(route) = self.route.as_mut().filter(|_| awaits_path) {
            route.hold(position, self.stride);
        }
    }

    /// Records a move along a straight part of the path. Returns false if the agent needs a full
    /// [update](Self::update).
    #[inline]
    pub fn cruise_to(&mut self, position: Vec3) -> bool {
        let reach = self.params.target_desired_distance + self.stride;
        let is_plain = self.is_under_way()
            && !self.is_new_destination
            && (position + self.lift).distance_squared(self.target) > reach * reach;
        if is_plain {
            (self.position, self.advance) = (Some(position), f32::INFINITY);
        }
        is_plain
    }

    /// Whether the agent should be moving along a path: it has one, and is in no link.
    pub(crate) fn is_on_its_way(&self) -> bool {
        self.is_under_way() && self.route.as_ref().is_some_and(|it| it.link().is_none())
    }

    /// Whether the agent is travelling, and not blocking.
    fn is_under_way(&self) -> bool {
        self.progress == Progress::Travelling && !self.is_blocking()
    }
}
