//! The waypoints of a path, and which of them the agent is heading for.

use glam::{DAffine3, Vec3};

use super::Track;
use crate::agent::{FollowParams, PathEvent, Surroundings};
use crate::request::{Answer, PathLink};

/// An agent within this many metres of its segment is on the segment.
pub(super) const ON_LINE: f32 = 0.01;

/// The shortest look-ahead of an agent that keeps close to its path, in metres.
const LEAST_LEAD: f32 = 0.1;

/// The most points at which an agent tries to join a path that arrived late.
const JOIN_TRIES: usize = 24;

pub struct Route {
    pub(super) points: Vec<Vec3>,
    /// The cost up to each point, at the time of the search.
    pub(super) costs: Vec<f32>,
    /// The waypoint that the agent is heading for.
    pub(super) index: usize,
    /// The agent's position when it started toward the current waypoint.
    pub(super) leg_start: Vec3,
    /// The point to head for: the waypoint, or a point on the segment after it.
    pub(super) aim: Vec3,
    /// The point where the agent joins the current segment, if it came from the side and can't see
    /// the waypoint yet.
    pub(super) join_at: Option<Vec3>,
    /// Whether the agent is already on the segment after the waypoint, but can't see that segment's
    /// end yet.
    pub(super) is_past: bool,
    pub(super) at_end: bool,
    /// Empty unless the request asked for a smoothed path.
    pub(super) smoothed: Vec<Vec3>,
    pub(super) links: Vec<PathLink>,
    pub(super) links_entered: usize,
    pub(super) is_in_link: bool,
    /// Whether the agent must not enter the next link yet.
    pub(in crate::agent) awaits_turn: bool,
    /// Whether the map may have changed under the path, so that a link must be tested before it is entered.
    pub(in crate::agent) is_in_doubt: bool,
    /// The track of the stretch up to the next link. Built when a follower first needs it.
    pub(super) track: Option<Track>,
}

impl Route {
    /// `asked_from` is the agent's position at the time of the request. `None` for an answer with
    /// no path.
    pub(in crate::agent) fn new(answer: &Answer, asked_from: Vec3) -> Option<Self> {
        let points: Vec<_> = answer.points().map(|point| point.0).collect();
        Some(Self {
            costs: answer.path.iter().map(|node| node.cost).collect(),
            index: 0,
            leg_start: asked_from,
            aim: *points.first()?,
            join_at: None,
            is_past: false,
            at_end: false,
            smoothed: answer.smoothed.iter().map(|point| point.0).collect(),
            links: answer.links.clone(),
            links_entered: 0,
            is_in_link: false,
            awaits_turn: false,
            is_in_doubt: false,
            track: None,
            points,
        })
    }

    /// Heads for the nearest reachable point of the path, as the agent may have moved since the
    /// request. Returns whether there is such a point.
    pub(in crate::agent) fn join(
        &mut self,
        position: Vec3,
        stride: f32,
        around: &Surroundings,
    ) -> bool {
        let moved = position.distance(self.leg_start);
        let is_at_start = moved <= 1.5 * stride + ON_LINE;
        if moved <= ON_LINE || is_at_start && around.can_move(position, self.points[0]) {
            return true;
        }
        let nearest = |index: usize| {
            nearest_on_leg(
                position,
                self.points[index.saturating_sub(1)],
                self.points[index],
            )
        };
        let [stretch, _] = self.stretch();
        let mut places: Vec<_> = stretch
            .flat_map(|index| [(index, nearest(index)), (index, self.points[index])])
            .collect();
        places.sort_by(|a, b| {
            a.1.distance(position)
                .total_cmp(&b.1.distance(position))
                .then(b.0.cmp(&a.0))
        });
        let Some(&(index, point)) = places
            .iter()
            .take(JOIN_TRIES)
            .find(|(_, point)| around.can_move(position, *point))
        else {
            // Against a wall no move counts as clear, and a new search would start no nearer.
            return is_at_start;
        };
        (self.index, self.leg_start, self.aim, self.join_at) =
            (index, position, point, Some(point));
        true
    }

    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    pub fn index(&self) -> usize {
        self.index
    }

    /// Whether the agent has passed its waypoint, but can't see the next.
    pub(crate) fn is_past_waypoint(&self) -> bool {
        self.is_past
    }

    pub fn aim(&self) -> Vec3 {
        self.aim
    }

    pub fn end(&self) -> Vec3 {
        self.points[self.points.len() - 1]
    }

    pub fn length(&self) -> f32 {
        self.points
            .windows(2)
            .fold(0.0, |sum, leg| sum + leg[0].distance(leg[1]))
    }

    /// About the length of the rest of the path. Costs count as length.
    pub(crate) fn length_from(&self, position: Vec3) -> f32 {
        position.distance(self.points[self.index]) + self.costs[self.costs.len() - 1]
            - self.costs[self.index]
    }

    /// The points from the start of the current segment to the next link, and their cost at the
    /// time of the search.
    pub(in crate::agent) fn legs_ahead(&self) -> (&[Vec3], f32) {
        let (first, last) = self.stretch()[0].clone().into_inner();
        let first = self.index.saturating_sub(1).max(first);
        (
            &self.points[first..=last],
            self.costs[last] - self.costs[first],
        )
    }

    /// The approximate cost of the rest of the path, at the time of the search.
    pub(in crate::agent) fn cost_from(&self, position: Vec3) -> f32 {
        let (before, waypoint) = (self.index.saturating_sub(1), self.points[self.index]);
        let leg = self.costs[self.index] - self.costs[before];
        let toll = (leg - self.points[before].distance(waypoint)).max(0.0);
        position.distance(waypoint) + toll + self.costs[self.costs.len() - 1]
            - self.costs[self.index]
    }

    /// The line for a follower to go along. `freedom` has the axes on which it steers.
    pub(in crate::agent) fn track(&mut self, wants_smoothed: bool, freedom: Vec3) -> &mut Track {
        let [stretch, curve] = self.stretch();
        let smoothed = self
            .smoothed
            .get(curve)
            .filter(|line| wants_smoothed && !line.is_empty());
        self.track
            .take_if(|track| track.is_smoothed != smoothed.is_some());
        let (index, points) = (self.index - stretch.start(), &self.points[stretch]);
        let start = if index == 0 {
            self.leg_start
        } else {
            points[0]
        };
        self.track
            .get_or_insert_with(|| Track::new(start, points, smoothed, index, freedom))
    }

    pub(in crate::agent) fn is_on_last_leg(&self) -> bool {
        self.index + 1 == self.points.len()
    }

    /// Whether the last waypoint has been reached.
    pub(in crate::agent) fn is_at_end(&self) -> bool {
        self.at_end
    }

    /// Moves on past the waypoints that are reached, and reports each. `stride` is how far the
    /// agent moves in one tick.
    pub(in crate::agent) fn advance(
        &mut self,
        position: Vec3,
        stride: f32,
        params: &FollowParams,
        around: &Surroundings,
        events: &mut Vec<PathEvent>,
    ) {
        let desired_distance = params.path_desired_distance;
        self.aim = self.points[self.index];
        while !self.at_end && !self.is_in_link {
            let waypoint = self.points[self.index];
            self.aim = waypoint;
            if let Some(point) = self.join_at {
                let is_there = (position - point).dot(point - self.leg_start) >= 0.0;
                if !is_there && !around.can_move(position, waypoint) {
                    self.aim = rejoin(position, stride, point, waypoint, around)
                        .filter(|_| position.distance(point) <= stride)
                        .unwrap_or(point);
                    return;
                }
                (self.join_at, self.leg_start) = (None, if is_there { point } else { position });
            }
            if self
                .next_link()
                .is_some_and(|link| link.index == self.index)
            {
                return self.try_link(position, stride, params, around, events);
            }
            let distance = position.distance(waypoint);
            let passed = self.is_past
                || self
                    .track
                    .as_ref()
                    .is_some_and(|track| track.has_passed(self.index - self.stretch()[0].start()))
                || (position - waypoint).dot(waypoint - self.leg_start) >= 0.0;
            let near = 1.5 * stride + ON_LINE;
            let Some(&next) = self.points.get(self.index + 1) else {
                self.at_end = distance <= desired_distance || passed && distance <= near;
                if self.at_end {
                    events.push(PathEvent::WaypointReached(waypoint));
                }
                return;
            };
            if !passed && distance > desired_distance.max(stride) {
                return;
            }
            let beside = nearest_on_leg(position, waypoint, next);
            if around.can_move(position, next) {
                self.leg_start = position;
            } else if !passed && distance > stride {
                return;
            } else if let Some(point) = rejoin(position, stride, waypoint, next, around) {
                (self.aim, self.is_past) = (point, true);
                return;
            } else if !passed || position.distance(beside) > near {
                self.is_past = false;
                return;
            } else if beside.distance(next) > near.max(LEAST_LEAD) {
                // The path is too near a wall for any move to count as clear, so keep close to the
                // path.
                (self.aim, self.is_past) = (beside.move_towards(next, near.max(LEAST_LEAD)), true);
                return;
            } else {
                self.leg_start = beside;
            }
            self.is_past = false;
            self.index += 1;
            events.push(PathEvent::WaypointReached(waypoint));
        }
    }

    /// Holds an agent in place if it would overshoot the end, until the next [`Self::advance`].
    pub(in crate::agent) fn hold(&mut self, position: Vec3, stride: f32) {
        if self.is_on_last_leg() && position.distance(self.end()) < stride {
            self.aim = position;
        }
    }

    /// The segment that the agent should be on.
    fn leg(&self) -> (Vec3, Vec3) {
        match self.is_past {
            true => (self.points[self.index], self.points[self.index + 1]),
            false => (
                self.leg_start,
                self.join_at.unwrap_or(self.points[self.index]),
            ),
        }
    }

    /// The agent's distance from the segment that it should be on.
    pub(in crate::agent) fn deviation(&self, position: Vec3) -> f32 {
        let (from, to) = self.leg();
        position.distance(nearest_on_leg(position, from, to))
    }

    /// Whether the agent was pushed to where a wall hides its aim point. Physics casts can make a
    /// segment that the voxels don't allow. On such a segment, only a large deviation counts.
    pub(in crate::agent) fn is_lost(&self, position: Vec3, around: &Surroundings) -> bool {
        let (deviation, (from, to)) = (self.deviation(position), self.leg());
        deviation > ON_LINE
            && !around.can_move(position, self.aim)
            && (deviation > around.size.radius.max(LEAST_LEAD) || around.can_move(from, to))
    }

    /// Whether what remains of the path is still clear.
    pub(in crate::agent) fn is_clear(&self, around: &Surroundings) -> bool {
        let ahead = &self.points[self.index..];
        // If the start was moved out of a wall, the segment to that first point was never clear.
        let leaves_wall = self.index == 0 && !around.can_move(self.leg_start, self.leg_start);
        let this_leg = [self.join_at.unwrap_or(self.leg_start), ahead[0]];
        let later = ahead
            .windows(2)
            .zip(self.index + 1..)
            .filter(|(_, end)| !self.is_link_to(*end))
            .map(|(leg, _)| leg);
        let mut legs = later.chain((!leaves_wall).then_some(&this_leg[..]));
        legs.all(|leg| around.can_move(leg[0], leg[1]) && around.is_known(leg[0], leg[1]))
            && self.links_ahead().all(|link| around.can_take(&link))
    }

    /// Moves each point for which `moved` gives a new place. Returns whether there was any.
    pub(in crate::agent) fn carry(&mut self, moved: impl Fn(Vec3) -> Option<Vec3>) -> bool {
        let mut has_moved = false;
        for point in self
            .points
            .iter_mut()
            .chain([&mut self.leg_start, &mut self.aim])
            .chain(&mut self.join_at)
            .chain(&mut self.smoothed)
        {
            if let Some(to) = moved(*point) {
                (*point, has_moved) = (to, true);
            }
        }
        self.track.take_if(|_| has_moved);
        has_moved
    }
}

pub(in crate::agent) fn carried(motion: &DAffine3, point: Vec3) -> Vec3 {
    motion.transform_point3(point.as_dvec3()).as_vec3()
}

pub(in crate::agent) fn nearest_on_leg(point: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    let leg = to - from;
    from + leg * ((point - from).dot(leg) / leg.length_squared().max(1e-12)).clamp(0.0, 1.0)
}

/// A point ahead on a segment that the agent can reach, although it can't yet reach the segment's
/// end.
fn rejoin(
    position: Vec3,
    stride: f32,
    from: Vec3,
    to: Vec3,
    around: &Surroundings,
) -> Option<Vec3> {
    let beside = nearest_on_leg(position, from, to);
    let halvings = (1..8).map(|halvings| beside.lerp(to, 0.5_f32.powi(halvings)));
    halvings
        .take_while(|point| point.distance(position) > stride.max(ON_LINE))
        .find(|point| around.can_move(position, *point))
}
