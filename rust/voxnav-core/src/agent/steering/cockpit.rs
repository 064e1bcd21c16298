//! What a pilot knows of its body and its surroundings in one tick.

use glam::Vec3;

use super::{Motion, Steering};
use crate::agent::Surroundings;
use crate::flight::{Attitude, Limits};

/// The limits are in metres.
pub(super) struct Cockpit<'a> {
    pub steering: &'a Steering,
    pub limits: Limits,
    pub around: &'a Surroundings,
    pub motion: &'a Motion,
    /// Whether the driver turns the body to face its way.
    pub turns_body: bool,
}

impl Cockpit<'_> {
    pub fn facing(&self) -> Option<Vec3> {
        self.motion.rotation.map(|it| it * Vec3::NEG_Z)
    }

    pub fn is_at_rest(&self) -> bool {
        self.motion.velocity.length() < Motion::AT_REST
    }

    pub fn attitude_along(&self, way: Vec3) -> Option<Attitude> {
        Attitude::along(way.into()).map(|it| it.flattened(self.limits.max_climb))
    }

    /// The nearest speed to a wanted one that the body can have after this tick.
    pub fn speed_toward(&self, wanted: f32) -> f32 {
        let (now, change) = (
            self.motion.velocity.length(),
            self.steering.acceleration * self.motion.seconds,
        );
        wanted
            .clamp(now - change, now + change)
            .max(self.steering.min_speed)
    }
}
