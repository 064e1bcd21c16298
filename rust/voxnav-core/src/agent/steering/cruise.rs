//! Decides for how many ticks a follower can keep its velocity without steering.
//!
//! Most of a path is straight. There, steering gives the same velocity in every tick, so one long
//! sweep ahead replaces many short sweeps.

use glam::Vec3;

use super::acceleration::Acceleration;
use super::boundary::LocalBoundary;
use super::seek::DesiredVelocity;
use super::{Motion, Steering};
use crate::space::Margin;

/// The longest time without steering, in seconds.
const LONGEST: f32 = 0.25;

/// The most that steering may be expected to change the velocity during a cruise, as a share of the
/// speed.
const MOST_DRIFT: f32 = 0.03;

/// The number of later ticks for which `velocity` stays correct and safe.
pub(super) fn ticks(
    steering: &Steering,
    desired: DesiredVelocity,
    velocity: Vec3,
    boundary: &LocalBoundary,
    motion: &Motion,
) -> u32 {
    let stride = steering.speed * motion.seconds;
    let change = velocity
        .distance(motion.velocity)
        .max(velocity.distance(desired.velocity));
    let limits = [
        desired.straight / stride - 1.0,
        LONGEST / motion.seconds,
        MOST_DRIFT * steering.speed / change,
    ];
    let ticks = limits.into_iter().fold(f32::INFINITY, f32::min).floor();
    if ticks < 2.0 || velocity.length() <= 0.99 * steering.speed {
        return 0;
    }
    // The body must still be able to brake to a stop after the last tick.
    let end = motion.position
        + velocity * motion.seconds * ticks
        + Acceleration::new(steering.acceleration, motion).way_to_stop(velocity);
    match boundary.is_within_border(end)
        && boundary.is_level_to(end)
        && boundary.reaches(end, Margin::Braking)
    {
        true => ticks as u32,
        false => 0,
    }
}
