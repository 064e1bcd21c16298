//! How fast an agent may go, given the corners and the end that lie ahead.

use super::{Motion, Steering, Strategy};
use crate::agent::route::Track;

/// The share of its acceleration that it plans to brake with. The rest is left for steering.
const BRAKING: f32 = 0.6;

/// How far into the distance that counts as arriving it comes to rest.
const OVERRUN: f32 = 0.2;

pub(super) fn allowed(
    steering: &Steering,
    track: &Track,
    motion: &Motion,
    stop_within: f32,
) -> f32 {
    let braking = BRAKING * steering.acceleration;
    // The speed from which it slows to `speed` within `distance`, in whole ticks.
    let approach = |speed: f32, distance: f32| {
        let half_tick = braking * motion.seconds / 2.0;
        ((speed + half_tick).powi(2) + 2.0 * braking * distance).sqrt() - half_tick
    };
    // The most that a corner may change the velocity by.
    let swerve = steering.speed
        * match steering.strategy {
            Strategy::Waypoints => 0.3,
            Strategy::LookAhead | Strategy::Smoothed => 0.6,
        };
    let window = steering.braking_distance();
    let left = track.left() + track.distance(motion.position);
    // A wall may hide a target that is near enough, so it never quite stops short of the end.
    let to_rest = (left - (1.0 - OVERRUN) * stop_within).max(OVERRUN * left);
    track
        .corners(window)
        .take_while(|(distance, _)| approach(0.0, *distance) < steering.speed)
        .filter(|(_, bend)| *bend * steering.speed > swerve)
        .map(|(distance, bend)| approach(swerve / bend, distance))
        .fold(approach(0.0, to_rest), f32::min)
}
