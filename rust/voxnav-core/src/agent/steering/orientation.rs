//! Turns a body to face its direction of travel, and leans it into bends. Forward is -Z, up is +Y.

use std::f32::consts::{PI, TAU};

use glam::{EulerRot, Quat, Vec3};

use super::{Motion, Steering};

/// The time constant of a turn, in seconds: the remaining angle falls to 1/e in this time.
const EASING: f32 = 0.12;

/// Below this share of its speed, a body's heading counts for less and less.
const SLOW: f32 = 0.25;

/// In radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turning {
    /// The turning speed, in radians a second.
    pub speed: f32,
    pub most_bank: f32,
    pub most_pitch: f32,
}

#[derive(Default)]
pub(super) struct Orientation {
    /// Smoothed, or every correction of the course would rock the body.
    acceleration: Vec3,
}

impl Orientation {
    /// The rotation after a tick in which the body takes on `velocity`.
    pub fn turn(
        &mut self,
        rotation: Quat,
        steering: &Steering,
        turning: &Turning,
        motion: &Motion,
        velocity: Vec3,
    ) -> Quat {
        let ease = 1.0 - (-motion.seconds / EASING).exp();
        let acceleration = (velocity - motion.velocity) / motion.seconds;
        self.acceleration = self.acceleration.lerp(acceleration, ease);

        let (yaw, pitch, roll) = rotation.to_euler(EulerRot::YXZ);
        let weight = |speed: f32| (speed / (SLOW * steering.speed).max(1e-3)).min(1.0);
        let level = velocity.with_y(0.0).length();
        let heading = (-velocity.x).atan2(-velocity.z);
        let climb = velocity.y.atan2(level);
        let leftward = self
            .acceleration
            .dot(Quat::from_rotation_y(yaw) * Vec3::NEG_X);
        let lean = (2.0 * leftward / steering.acceleration).clamp(-1.0, 1.0);
        let left = Vec3::new(
            shortest(heading - yaw) * weight(level),
            climb.clamp(-turning.most_pitch, turning.most_pitch) * weight(velocity.length())
                - pitch,
            shortest(lean * turning.most_bank * weight(level) - roll),
        );
        let step = (left * ease).clamp_length_max(turning.speed * motion.seconds);
        Quat::from_euler(EulerRot::YXZ, yaw + step.x, pitch + step.y, roll + step.z)
    }
}

fn shortest(angle: f32) -> f32 {
    (angle + PI).rem_euclid(TAU) - PI
}
