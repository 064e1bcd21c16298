//! How fast an agent may go, given the corners and the end that lie ahead.

use super::{Motion, Steering, Strategy};
use crate::agent::route::Track;

/// How far inside the arrival distance the agent comes to rest, as a share of that distance.
const OVERRUN: f32 = 0.2;

/// With no `stop_within`, the agent flies through the end. One that `is_at_portal` doesn't know the
/// walls that it might swing out to.
pub(super) fn allowed(
    steering: &Steering,
    track: &Track,
    motion: &Motion,
    stop_within: Option<f32>,
    is_at_portal: bool,
) -> f32 {
    let braking = steering.braking();
    // The speed from which the agent can slow to `speed` within `distance`, in whole ticks.
    let approach = |speed: f32, distance: f32| {
        let half_tick = braking * motion.seconds / 2.0;
        ((speed + half_tick).powi(2) + 2.0 * braking * distance).sqrt() - half_tick
    };
    // The most that a corner may change the velocity by.
    let swerve = steering.speed
        * match steering.strategy {
            _ if is_at_portal => 0.12,
            Strategy::Waypoints => 0.3,
            Strategy::LookAhead | Strategy::Smoothed => 0.6,
        };
    let window = steering.braking_distance();
    let left = track.left() + track.distance(motion.position);
    // A wall may hide a target that is near enough, so the agent never quite stops before the
    // path's end.
    let to_rest = stop_within.map_or(f32::INFINITY, |within| {
        (left - (1.0 - OVERRUN) * within).max(OVERRUN * left)
    });
    track
        .corners(window)
        .take_while(|(distance, _)| approach(0.0, *distance) < steering.speed)
        .filter(|(_, bend)| *bend * steering.speed > swerve)
        .map(|(distance, bend)| approach(swerve / bend, distance))
        .fold(approach(0.0, to_rest), f32::min)
}
