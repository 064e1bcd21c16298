//! The velocity that takes a follower along its path, within its acceleration and off the walls.

use glam::Vec3;

use super::acceleration::Acceleration;
use super::boundary::LocalBoundary;
use super::{Motion, Steering, Strategy, speed_limit};
use crate::agent::route::{Track, TrackPoint};
use crate::agent::{Agent, Surroundings};
use crate::space::Margin;

/// The share of its speed at which an agent moves where the voxels can't confirm that the path is
/// clear.
const CRAWL: f32 = 0.2;

/// A crawler aims at least this many voxels ahead, since it is nearer to its surface than its path is.
const CRAWLER_LEAD: f32 = 3.0;
/// Roughly how many seconds an agent at rest takes to move away from a solid.
const BACK_OFF_TIME: f32 = 0.25;

/// The velocity that a path asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct DesiredVelocity {
    pub velocity: Vec3,
    /// Whether the agent is too near solid voxels to test its move, so the path is trusted instead.
    is_blind: bool,
    /// How far the agent can go before it must steer for the next corner, waypoint or stop, in
    /// metres.
    pub straight: f32,
}

#[derive(Clone, Copy)]
pub(super) struct PathKind {
    /// Whether physics casts shaped the path, so that it may run through the edges of solid voxels.
    pub is_cast: bool,
    pub is_crawler: bool,
}

impl Steering {
    pub(super) fn desired_velocity(
        &self,
        agent: &mut Agent,
        around: &Surroundings,
        boundary: &LocalBoundary,
        motion: &Motion,
        PathKind {
            is_cast,
            is_crawler,
        }: PathKind,
    ) -> DesiredVelocity {
        let (waypoint_reach, is_at_portal) =
            (agent.params.path_desired_distance, agent.is_at_portal);
        let stop_within = agent.stopping_distance(motion.position, around);
        // Casts may have led the agent into the edge of a solid voxel on purpose.
        let may_back_off = agent.has_target() && !(is_cast && agent.is_target_reached());
        // A trespasser doesn't see the area that it is leaving, and would cut across it.
        let may_cut = !agent.is_trespassing && !is_at_portal && !is_crawler;
        let least_lead = boundary.voxel() * if is_crawler { CRAWLER_LEAD } else { 0.5 };
        let Some(route) = agent.route_to_steer() else {
            return match may_back_off {
                true => self.back_off(boundary, motion),
                false => DesiredVelocity::default(),
            };
        };

        let waypoint = route.aim();
        let stop_within = if route.has_link_ahead() {
            0.0
        } else {
            stop_within
        };
        let way_to = |point: Vec3| (point - motion.position) * around.size.freedom();
        let track = route.track(self.strategy == Strategy::Smoothed, around.size.freedom());
        track.advance(motion.position);
        let is_on_path = track.distance(motion.position) < boundary.voxel() / 2.0;
        let mut place = self.aim(track, boundary, motion, (may_cut, least_lead));
        if place.is_none() && !(is_cast && is_on_path) {
            // The agent may have cut inside a corner, or been knocked back round it.
            track.step_back(motion.position);
            place = self.aim(track, boundary, motion, (may_cut, least_lead));
        }
        let is_headway = |place: &TrackPoint| {
            place.is_end || way_to(place.point).length() > boundary.voxel() / 100.0
        };
        let sighted = place.filter(is_headway).map(|place| place.point);
        let is_blind = sighted.is_none();
        // The route's own aim point needs a smaller margin, and may be the only way to join a new
        // path.
        let narrow_aim = || {
            (track.is_on_approach() && around.can_move(motion.position, waypoint))
                .then_some(waypoint)
        };
        let blind_aim = || {
            let lead = (2.0 * CRAWL * self.speed * motion.seconds).max(boundary.voxel() / 4.0);
            let leaves_wall = track.is_on_approach() && boundary.is_touching();
            let aim = track.ahead(lead).point;
            // If the search had to move the start, the gap that leads to it may be tight.
            let is_trusted =
                (is_cast || track.is_on_approach() && boundary.is_inside()) && is_on_path;
            let is_open = || {
                around.can_see(motion.position, aim)
                    || is_cast && boundary.crosses_only_voxel_margin(aim)
            };
            (leaves_wall || is_trusted && is_open()).then_some(aim)
        };
        let Some(aim) = sighted.or_else(narrow_aim).or_else(blind_aim) else {
            agent.lose_way();
            return DesiredVelocity::default();
        };
        let way = way_to(aim);
        let speed = speed_limit::allowed(self, track, motion, Some(stop_within), is_at_portal)
            .min(way.length() / motion.seconds)
            .min(if is_blind { CRAWL } else { 1.0 } * self.speed);
        let to_corner = track.left_of_leg().min(track.left() - stop_within) - self.look_ahead();
        let to_waypoint = motion.position.distance(waypoint) - waypoint_reach;
        DesiredVelocity {
            velocity: way.normalize_or_zero() * speed,
            is_blind,
            straight: if is_blind {
                0.0
            } else {
                to_corner.min(to_waypoint)
            },
        }
    }

    /// Moves an agent that is not travelling away from a solid that has come too near.
    fn back_off(&self, boundary: &LocalBoundary, motion: &Motion) -> DesiredVelocity {
        let way = boundary.way_off();
        DesiredVelocity {
            velocity: (way / BACK_OFF_TIME.max(motion.seconds))
                .clamp_length_max(CRAWL * self.speed),
            ..DesiredVelocity::default()
        }
    }

    /// The velocity nearest `desired` that the body can reach in this tick, and from which it can
    /// still stop in time.
    pub(super) fn safe_velocity(
        &self,
        desired: DesiredVelocity,
        boundary: &LocalBoundary,
        motion: &Motion,
    ) -> Vec3 {
        let acceleration = Acceleration::new(self.acceleration, motion);
        if desired.is_blind {
            return acceleration.straight_toward(desired.velocity);
        }
        if desired.velocity == Vec3::ZERO && motion.velocity == Vec3::ZERO {
            return Vec3::ZERO;
        }

        let is_clear = |way: Vec3| boundary.reaches(motion.position + way, Margin::Braking);
        let safe = acceleration.choices(desired.velocity).find(|velocity| {
            let way = acceleration.way_to_stop(*velocity);
            boundary.is_within_border(motion.position + way) && is_clear(way)
        });
        safe.unwrap_or_else(|| {
            let braked = acceleration.brake();
            match motion.is_kinematic && !is_clear(braked * motion.seconds) {
                true => Vec3::ZERO,
                false => braked,
            }
        })
    }

    /// The look-ahead distance along the path. The agent begins to turn and to brake only within
    /// this distance.
    fn look_ahead(&self) -> f32 {
        2.5 * self.braking_distance()
    }

    /// The point of the track to head for, if any can be reached.
    fn aim(
        &self,
        track: &mut Track,
        boundary: &LocalBoundary,
        motion: &Motion,
        (may_cut, least_lead): (bool, f32),
    ) -> Option<TrackPoint> {
        let stride = motion.velocity.length() * motion.seconds;
        let least = (1.5 * stride).max(least_lead);
        let far = self.look_ahead().max(2.0 * least);
        let lead = match self.strategy {
            Strategy::Smoothed => (far / 4.0).min(8.0 * boundary.voxel()).max(least),
            _ => track.left_of_leg().clamp(least, far),
        };
        let farthest = |from: f32, to: f32, margin| {
            let reaches = |lead| boundary.reaches(track.ahead(lead).point, margin);
            farthest_that(from, to, reaches)
        };
        let shortcut = (may_cut && self.strategy == Strategy::LookAhead && lead < far)
            .then(|| farthest(lead, far, boundary.wide_margin()))
            .flatten();
        let mut ever_nearer = [lead, lead / 32.0, 0.0].into_iter();
        let on_path = || ever_nearer.find_map(|lead| farthest(0.0, lead, Margin::Path));
        let aim = track.ahead(shortcut.or_else(on_path)?);
        track.head_for(aim);
        Some(aim)
    }
}

/// Bisects for roughly the highest value that passes `test`, above `low` and up to `high`.
fn farthest_that(mut low: f32, mut high: f32, test: impl Fn(f32) -> bool) -> Option<f32> {
    if test(high) {
        return Some(high);
    }
    let mut best = None;
    for _ in 0..5 {
        let middle = low.midpoint(high);
        if test(middle) {
            (low, best) = (middle, Some(middle));
        } else {
            high = middle;
        }
    }
    best
}
