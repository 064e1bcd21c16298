//! Steers a body along its path, for an agent that has no script.
//!
//! [`Steering::plan`] says which velocity the path asks for, and [`Steering::drive`] comes as near to that
//! as the body's acceleration and the walls allow. An agent that avoids others then makes a [`PreferredVelocity`].
//!
//! What keeps it off walls is one rule: it takes no velocity from which it could not brake to a
//! stop in a straight line. Braking keeps that rule, so there is always a safe choice.

mod attitude;
mod bid;
mod boundary;
mod crossing;
mod footwork;
mod pace;
mod throttle;
mod track;

pub use attitude::{Attitude, Turning};
pub use bid::{Knockback, PreferredVelocity};
use boundary::{LocalBoundary, Margin};
pub use crossing::{Crossing, Pace};
pub use footwork::climb_rate;
use glam::Vec3;
use throttle::Acceleration;
use track::Place;
pub(super) use track::Track;

use super::{Agent, Surroundings};

/// The share of its speed at which an agent goes where the voxels can't vouch for the way.
const CRAWL: f32 = 0.2;

/// About the seconds in which an agent at rest eases away from a solid.
const BACK_OFF_TIME: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Straight at each waypoint.
    Waypoints,
    /// At a point some way along the path, so that it begins to turn before a corner.
    #[default]
    LookAhead,
    /// Along the smoothed path.
    Smoothed,
}

/// How a body flies. Lengths are metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steering {
    pub strategy: Strategy,
    pub speed: f32,
    /// Above 0.
    pub acceleration: f32,
    /// The room that its paths should have at corners, beyond its radius.
    pub wall_distance: f32,
}

impl Default for Steering {
    fn default() -> Self {
        Self {
            strategy: Strategy::default(),
            speed: 5.0,
            acceleration: 15.0,
            wall_distance: 0.3,
        }
    }
}

/// A body at the start of a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The tick's length, above 0.
    pub seconds: f32,
    /// Whether it can stop dead where braking is too late. A body that physics moves can't.
    pub is_kinematic: bool,
}

/// The velocity that a path asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DesiredVelocity {
    pub velocity: Vec3,
    /// The way is too near the voxels for them to judge it, and the path is trusted instead.
    is_blind: bool,
}

impl Steering {
    /// `is_cast` says that physics casts shaped the path, so that it may run through the voxels' rim.
    pub fn plan(
        &self,
        pursuit: &mut Agent,
        around: &Surroundings,
        motion: &Motion,
        is_cast: bool,
    ) -> DesiredVelocity {
        let stop_within = pursuit.stopping_distance(motion.position, around);
        // Casts may have led it into the voxels' rim on purpose.
        let may_back_off = pursuit.has_target() && !(is_cast && pursuit.is_target_reached());
        let Some(route) = pursuit.route_to_fly() else {
            return match may_back_off {
                true => self.back_off(around, motion),
                false => DesiredVelocity::default(),
            };
        };
        let boundary = LocalBoundary::at(motion.position, around, self.wall_distance);
        let waypoint = route.aim();
        let stop_within = if route.has_link_ahead() {
            0.0
        } else {
            stop_within
        };
        let way_to = |point: Vec3| (point - motion.position) * around.freedom();
        let track = route.track(self.strategy == Strategy::Smoothed, around.freedom());
        track.advance(motion.position);
        let is_on_path = track.distance(motion.position) < boundary.voxel() / 2.0;
        let mut place = self.aim(track, &boundary, motion);
        if place.is_none() && !(is_cast && is_on_path) {
            // It may have cut inside a corner, or been knocked back round one.
            track.step_back(motion.position);
            place = self.aim(track, &boundary, motion);
        }
        let is_headway =
            |place: &Place| place.is_end || way_to(place.point).length() > boundary.voxel() / 100.0;
        let sighted = place.filter(is_headway).map(|place| place.point);
        let is_blind = sighted.is_none();
        // The navigator asks for less of a margin, which may be the only way on to a new path.
        let narrow_aim = || {
            (track.is_on_approach() && around.can_move(motion.position, waypoint))
                .then_some(waypoint)
        };
        let blind_aim = || {
            let lead = (2.0 * CRAWL * self.speed * motion.seconds).max(boundary.voxel() / 4.0);
            let leaves_wall = track.is_on_approach() && boundary.is_touching();
            let aim = track.ahead(lead).point;
            // A start that the search had to move may be a squeeze to get to.
            let is_trusted =
                (is_cast || track.is_on_approach() && boundary.is_inside()) && is_on_path;
            let is_open =
                || around.can_see(motion.position, aim) || is_cast && boundary.is_only_in_rim(aim);
            (leaves_wall || is_trusted && is_open()).then_some(aim)
        };
        let Some(aim) = sighted.or_else(narrow_aim).or_else(blind_aim) else {
            pursuit.lose_way();
            return DesiredVelocity::default();
        };
        let way = way_to(aim);
        let speed = pace::allowed(self, track, motion, stop_within)
            .min(way.length() / motion.seconds)
            .min(if is_blind { CRAWL } else { 1.0 } * self.speed);
        DesiredVelocity {
            velocity: way.normalize_or_zero() * speed,
            is_blind,
        }
    }

    /// For an agent with no way to go: it doesn't rest against what has come up to it.
    fn back_off(&self, around: &Surroundings, motion: &Motion) -> DesiredVelocity {
        let way = LocalBoundary::at(motion.position, around, 0.0).way_off();
        DesiredVelocity {
            velocity: (way / BACK_OFF_TIME.max(motion.seconds))
                .clamp_length_max(CRAWL * self.speed),
            is_blind: false,
        }
    }

    /// The velocity for this tick.
    pub fn drive(&self, desired: DesiredVelocity, around: &Surroundings, motion: &Motion) -> Vec3 {
        let throttle = Acceleration::new(self.acceleration, motion);
        if desired.is_blind {
            return throttle.straight_toward(desired.velocity);
        }
        if desired.velocity == Vec3::ZERO && motion.velocity == Vec3::ZERO {
            return Vec3::ZERO;
        }
        let boundary = LocalBoundary::at(motion.position, around, 0.0);
        let is_clear = |way: Vec3| boundary.reaches(motion.position + way, Margin::Least);
        let safe = throttle.choices(desired.velocity).find(|velocity| {
            let way = throttle.way_to_stop(*velocity);
            boundary.is_within_border(motion.position + way) && is_clear(way)
        });
        safe.unwrap_or_else(|| {
            let braked = throttle.brake();
            match motion.is_kinematic && !is_clear(braked * motion.seconds) {
                true => Vec3::ZERO,
                false => braked,
            }
        })
    }

    /// How far it takes to stop from full speed. The other lengths of steering are shares of it.
    fn braking_distance(&self) -> f32 {
        self.speed * self.speed / (2.0 * self.acceleration)
    }

    /// The point of the track to head for, if any can be reached.
    fn aim(&self, track: &mut Track, boundary: &LocalBoundary, motion: &Motion) -> Option<Place> {
        let stride = motion.velocity.length() * motion.seconds;
        let least = (1.5 * stride).max(boundary.voxel() / 2.0);
        let far = (2.5 * self.braking_distance()).max(2.0 * least);
        let lead = match self.strategy {
            Strategy::Smoothed => (far / 4.0).min(8.0 * boundary.voxel()).max(least),
            _ => track.left_of_leg().clamp(least, far),
        };
        let farthest = |from: f32, to: f32, margin| {
            let reaches = |lead| boundary.reaches(track.ahead(lead).point, margin);
            farthest_that(from, to, reaches)
        };
        let shortcut = (self.strategy == Strategy::LookAhead && lead < far)
            .then(|| farthest(lead, far, Margin::Roomy))
            .flatten();
        let mut ever_nearer = [lead, lead / 32.0, 0.0].into_iter();
        let on_path = || ever_nearer.find_map(|lead| farthest(0.0, lead, Margin::Path));
        let aim = track.ahead(shortcut.or_else(on_path)?);
        track.head_for(aim);
        Some(aim)
    }
}

/// About the highest value above `low`, and up to `high`, that passes `test`, by bisection.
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
