//! Turns a body to face its direction of travel, and leans it into bends. Forward is -Z, up is +Y.

use glam::{EulerRot, Quat, Vec3};

use super::{Motion, Steering};
use crate::flight::shortest;

/// The time constant of a turn, in seconds: the remaining angle falls to 1/e in this time.
const EASING: f32 = 0.12;

/// The same for a crawler, whose corners are tight.
const CRAWLER_EASING: f32 = 0.05;
/// Below this share of its speed, a crawler is only settling on its surface, and keeps its heading.
const CREEPING: f32 = 0.01;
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
    /// The rotation after a tick in which the body takes on `velocity`, and should face along `heading`.
    /// The longer that is, the more it counts.
    pub fn turn(
        &mut self,
        rotation: Quat,
        steering: &Steering,
        turning: &Turning,
        motion: &Motion,
        (velocity, heading): (Vec3, Vec3),
    ) -> Quat {
        let ease = 1.0 - (-motion.seconds / EASING).exp();
        let acceleration = (velocity - motion.velocity) / motion.seconds;
        self.acceleration = self.acceleration.lerp(acceleration, ease);

        let (yaw, pitch, roll) = rotation.to_euler(EulerRot::YXZ);
        let weight = |speed: f32| (speed / (SLOW * steering.speed).max(1e-3)).min(1.0);
        let level = heading.with_y(0.0).length();
        let (course, climb) = ((-heading.x).atan2(-heading.z), heading.y.atan2(level));
        let leftward = self
            .acceleration
            .dot(Quat::from_rotation_y(yaw) * Vec3::NEG_X);
        let lean = (2.0 * leftward / steering.acceleration).clamp(-1.0, 1.0);
        let left = Vec3::new(
            shortest(course - yaw) * weight(level),
            climb.clamp(-turning.most_pitch, turning.most_pitch) * weight(heading.length()) - pitch,
            shortest(lean * turning.most_bank * weight(level) - roll),
        );
        let step = (left * ease).clamp_length_max(turning.speed * motion.seconds);
        Quat::from_euler(EulerRot::YXZ, yaw + step.x, pitch + step.y, roll + step.z)
    }
}

/// A crawler's rotation after a tick. Its up turns to `normal`, and its front to `heading`, which is its
/// velocity as a share of its top speed. `speed` is in radians a second.
pub(super) fn aligned(
    rotation: Quat,
    normal: Vec3,
    heading: Vec3,
    speed: f32,
    seconds: f32,
) -> Quat {
    let flat = Quat::from_rotation_arc((rotation * Vec3::Y).normalize(), normal) * rotation;
    let (front, along) = (flat * Vec3::NEG_Z, heading.reject_from_normalized(normal));
    let yaw = front.cross(along).dot(normal).atan2(front.dot(along));
    let weight = ((along.length() - CREEPING) / (SLOW / 2.0)).clamp(0.0, 1.0);
    let wanted = Quat::from_axis_angle(normal, yaw * weight) * flat;
    let turn = wanted * rotation.inverse();
    let left = (turn * turn.w.signum()).normalize().to_scaled_axis();
    let step = (left * (1.0 - (-seconds / CRAWLER_EASING).exp())).clamp_length_max(speed * seconds);
    (Quat::from_scaled_axis(step) * rotation).normalize()
}
