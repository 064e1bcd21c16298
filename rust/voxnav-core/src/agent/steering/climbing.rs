//! Keeps a walker on the floor when no character controller moves it.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;

use super::Motion;
use crate::agent::Surroundings;

/// The lowest speed at which a walker steps up or down, in metres a second.
const LEAST_CLIMB: f32 = 3.0;

/// How many seconds ahead a colliding body checks for a step, so that it rises in time.
const LOOK_AHEAD: f32 = 0.15;

/// The vertical velocity that goes with the horizontal velocity `level`. `motion` has the true
/// position of the feet.
pub(super) fn climb_rate(around: &Surroundings, motion: &Motion, level: Vec3, gravity: f32) -> f32 {
    let (feet, seconds) = (motion.position, motion.seconds);
    let falling = motion.velocity.y.min(0.0) - gravity * seconds;
    let Some(mut floor) = around.floor_height(feet, level * seconds) else {
        return if motion.is_kinematic { 0.0 } else { falling };
    };
    // A body that dragged over a step's edge would stick there, so it rides on the highest floor under it.
    if !motion.is_kinematic
        && let Some(heading) = level.try_normalize()
    {
        let rim = heading * around.size.radius;
        let offsets = (1..8)
            .map(|eighth| rim.rotate_y(eighth as f32 * FRAC_PI_4))
            .chain([rim + level * LOOK_AHEAD]);
        floor = offsets
            .filter_map(|offset| around.floor_height(feet, offset))
            .fold(floor, f32::max);
    }
    let (rate, most) = (
        (floor - feet.y) / seconds,
        LEAST_CLIMB.max(2.0 * level.length()),
    );
    // Pressed down by more than its weight, a body would stick to the edge of a step.
    match !motion.is_kinematic || feet.y - floor > 2.0 * around.step_height() + most * seconds {
        true => rate.min(most).max(falling),
        false => rate.clamp(-most, most),
    }
}
