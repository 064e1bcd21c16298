//! Steers at a point along the Dubins path: a turn and then a straight line. A point that is inside the
//! turning circle is first left behind, and one that is too steep to reach is climbed to in a helix.
//!
//! The rule is applied a step at a time, so that yaw and pitch share one limit of curvature.

use std::f32::consts::PI;

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::{Attitude, Limits, Pose, Turn};

/// A point that was inside the turning circle is left behind until it is this many radii from the circle's centre.
const CLEAR_OF_CIRCLE: f32 = 1.2;
/// A helix ends when the rest needs only this share of the steepest climb.
const CLIMB_SHARE: f32 = 0.85;

#[derive(Clone, Copy, Debug, Default)]
pub struct Approach {
    /// Whether the point is, or just was, too near to turn to.
    pub is_extending: bool,
    /// The sign of the helix's yaw, while there is one.
    helix: Option<f32>,
}

impl Approach {
    /// The turn to make now.
    pub fn turn(&mut self, pose: &Pose, aim: Vec3A, limits: Limits) -> Turn {
        let (way, attitude) = (aim - pose.at, pose.attitude);
        let direct = attitude.turn_to(Attitude::along(way).unwrap_or(attitude));
        let side = direct.yaw_by.signum();
        let centre = Vec2::from_angle(attitude.yaw).perp() * side * limits.radius;
        let least = if self.is_extending {
            CLEAR_OF_CIRCLE
        } else {
            0.999
        };
        let run =
            way.xz().length() + limits.radius * (direct.yaw_by.abs() - direct.yaw_by.abs().sin());
        let pitch_to = way.y.atan2(run);
        let steepest = limits.max_climb * self.helix.map_or(1.0, |_| CLIMB_SHARE);
        if pitch_to.abs() > steepest {
            let side = *self.helix.get_or_insert(side);
            let pitch_to = limits.max_climb.copysign(way.y);
            let is_climbing = (pitch_to - attitude.pitch).abs() < 0.05;
            return Turn {
                yaw_by: side * if is_climbing { PI } else { 0.3 },
                pitch_to,
            };
        }
        (self.helix, self.is_extending) = (None, way.xz().distance(centre) < least * limits.radius);
        Turn {
            yaw_by: if self.is_extending {
                0.0
            } else {
                direct.yaw_by
            },
            pitch_to,
        }
    }
}
