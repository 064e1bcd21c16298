//! The links of a route: when the agent enters one, and when it is through.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::Route;
use super::progress::ON_LINE;
use crate::agent::{FollowParams, PathEvent, RouteLink, Surroundings};
use crate::bake::LinkKind;
use crate::request::PathLink;

/// The distance from the end of a drop or a jump that counts as reaching it, as a share of the
/// agent's radius.
const NEAR_SHARE: f32 = 0.5;

impl Route {
    fn describe(&self, link: &PathLink) -> RouteLink {
        RouteLink {
            kind: link.kind,
            owner: link.owner,
            start: self.points[link.index],
            end: self.points[link.index + 1],
        }
    }

    /// The link that the agent is in.
    pub fn link(&self) -> Option<RouteLink> {
        self.is_in_link
            .then(|| self.describe(&self.links[self.links_entered - 1]))
    }

    /// The link that ends the agent's stretch of the path.
    pub(super) fn next_link(&self) -> Option<&PathLink> {
        self.links.get(self.links_entered)
    }

    /// Whether the agent is in a link, or has one ahead.
    pub(crate) fn has_links(&self) -> bool {
        self.is_in_link || self.has_link_ahead()
    }

    pub(crate) fn has_link_ahead(&self) -> bool {
        self.next_link().is_some()
    }

    pub(in crate::agent) fn links_ahead(&self) -> impl Iterator<Item = RouteLink> {
        self.links[self.links_entered..]
            .iter()
            .map(|link| self.describe(link))
    }

    /// The next link, and the length of the path from a position to its start.
    pub(crate) fn next_link_from(&self, position: Vec3) -> Option<(RouteLink, f32)> {
        let link = self.next_link()?;
        let ahead = self.points.get(self.index..=link.index)?;
        let legs = ahead.windows(2).map(|leg| leg[0].distance(leg[1]));
        Some((
            self.describe(link),
            position.distance(*ahead.first()?) + legs.sum::<f32>(),
        ))
    }

    /// The link that starts or ends at a point of the path.
    pub fn link_at(&self, point: Vec3) -> Option<RouteLink> {
        let mut links = self.links.iter().map(|link| self.describe(link));
        links.find(|link| link.start == point || link.end == point)
    }

    /// Whether the segment that ends at a point is a link.
    pub(in crate::agent) fn is_link_to(&self, index: usize) -> bool {
        self.links.iter().any(|link| link.index + 1 == index)
    }

    /// The index ranges between the previous link and the next: in the path, and in the smoothed
    /// path.
    pub(super) fn stretch(&self) -> [RangeInclusive<usize>; 2] {
        let (last, next) = (self.links[..self.links_entered].last(), self.next_link());
        [
            last.map_or(0, |link| link.index + 1)
                ..=next.map_or(self.points.len() - 1, |link| link.index),
            last.map_or(0, |link| link.smoothed_index + 1)
                ..=next.map_or(self.smoothed.len().saturating_sub(1), |link| {
                    link.smoothed_index
                }),
        ]
    }

    fn nearness(stride: f32, params: &FollowParams, around: &Surroundings) -> f32 {
        (NEAR_SHARE * around.size.radius)
            .min(params.path_desired_distance)
            .max(1.5 * stride + ON_LINE)
    }

    /// Enters the next link if the agent is near enough. The current waypoint must be the link's
    /// start.
    pub(super) fn try_link(
        &mut self,
        position: Vec3,
        stride: f32,
        params: &FollowParams,
        around: &Surroundings,
        events: &mut Vec<PathEvent>,
    ) {
        let Some(link) = self.links_ahead().next() else {
            return;
        };
        let distance = position.distance(link.start);
        // A drop or a jump is clear only from the very edge.
        let is_there = distance <= Self::nearness(stride, params, around)
            || link.kind == LinkKind::Manual
                && distance <= params.path_desired_distance
                && around.can_move(position, link.start);
        if is_there && !self.awaits_turn && (!self.is_in_doubt || around.can_take(&link)) {
            (self.index, self.links_entered, self.is_in_link) =
                (self.index + 1, self.links_entered + 1, true);
            (self.leg_start, self.aim, self.is_past, self.track) =
                (link.start, link.end, false, None);
            events.extend([
                PathEvent::WaypointReached(link.start),
                PathEvent::LinkReached(link),
            ]);
        }
    }

    /// Leaves the current link if the agent is through it or has strayed. Returns whether the agent
    /// has strayed.
    pub(in crate::agent) fn watch_link(
        &mut self,
        position: Vec3,
        stride: f32,
        params: &FollowParams,
        around: &Surroundings,
    ) -> bool {
        let Some(RouteLink {
            kind, start, end, ..
        }) = self.link()
        else {
            return false;
        };
        // The last stride may have been a teleport.
        let stride = stride.min(start.distance(end) / 3.0);
        let (offset, near) = (position - end, Self::nearness(stride, params, around));
        let (aside, step) = (
            offset * around.size.freedom(),
            around.step_height().max(near),
        );
        let is_past = aside.dot(end - start) >= 0.0
            && aside.length() <= params.path_desired_distance
            && around.can_see(position, end);
        let is_through = (offset - aside).length() <= step && (aside.length() <= near || is_past);
        let has_fallen = kind != LinkKind::Manual && position.y < start.y.min(end.y) - 2.0 * step;
        let is_astray = !is_through
            && (has_fallen
                || self.deviation(position) > params.path_max_distance.max(start.distance(end)));
        if is_through || is_astray {
            self.complete_link();
        }
        is_astray
    }

    pub(in crate::agent) fn complete_link(&mut self) {
        if std::mem::take(&mut self.is_in_link) {
            self.leg_start = self.points[self.index];
        }
    }
}
