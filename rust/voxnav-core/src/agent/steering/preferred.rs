//! A follower's preferred velocity, and how the follower applies the safe velocity.
//!
//! Avoidance keeps agents apart only if they keep the safe velocity's direction. Any lower speed in
//! that direction is just as safe, so the follower's acceleration can still limit how fast it
//! speeds up.

use glam::Vec3;

use super::seek::DesiredVelocity;
use super::{Motion, Steering};

/// In metres a second. Velocities that differ by less are the same but for rounding.
const SAME: f32 = 1e-3;

/// The speed that a body got from an outside push, and has yet to lose by braking.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Knockback {
    /// The velocity at which the body was last driven.
    pub driven: Vec3,
    left: f32,
}

impl Knockback {
    /// Subtracts one tick of braking, and returns whether any knockback is left.
    pub fn lasts(&mut self, steering: &Steering, motion: &Motion) -> bool {
        // Sliding along a surface only reduces the speed, so it doesn't count as a push.
        let (direction, speed) = motion.velocity.normalize_and_length();
        let gained = (speed - self.driven.dot(direction).max(0.0)).max(0.0);
        self.left =
            ((self.left + gained).min(speed) - steering.acceleration * motion.seconds).max(0.0);
        self.left > SAME
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PreferredVelocity {
    /// The preferred velocity for avoidance. It uses the desired speed: from rest, one tick's speed
    /// is too low to steer round a neighbour.
    pub wanted: Vec3,
    /// The velocity that its path asks for, whatever its inertia.
    pub desired: Vec3,
    /// The velocity that the body would take with no other agents near.
    alone: Vec3,
    /// The highest speed at which the body gives way.
    pub dodge: f32,
    /// Whether the body is being knocked back. Avoidance would stop it instantly, so the safe
    /// velocity is ignored.
    is_knocked: bool,
}

impl PreferredVelocity {
    /// `alone` is the result of [`Steering::safe_velocity`] for `desired`.
    pub fn new(
        steering: &Steering,
        motion: &Motion,
        desired: DesiredVelocity,
        alone: Vec3,
        is_knocked: bool,
    ) -> Self {
        let (before, speed) = (motion.velocity.length(), alone.length());
        let is_braking = speed < before - SAME;
        let aspiration = if is_braking {
            speed
        } else {
            desired.velocity.length().max(speed)
        };
        Self {
            wanted: alone.normalize_or_zero() * aspiration,
            desired: desired.velocity,
            alone,
            is_knocked,
            dodge: (before + steering.acceleration * motion.seconds)
                .min(steering.speed)
                .max(speed),
        }
    }

    /// For a body that takes a velocity of its own choosing from the safe one.
    pub fn exactly(wanted: Vec3) -> Self {
        Self {
            wanted,
            desired: wanted,
            alone: wanted,
            dodge: wanted.length(),
            is_knocked: false,
        }
    }

    /// Whether avoidance has changed the wanted velocity.
    pub fn is_changed_by(&self, safe: Vec3) -> bool {
        safe.distance(self.wanted) >= SAME
    }

    /// The velocity for this tick, given the safe velocity from avoidance.
    pub fn settle(&self, safe: Vec3) -> Vec3 {
        match self.is_knocked || !self.is_changed_by(safe) {
            true => self.alone,
            false => safe.clamp_length_max(self.dodge),
        }
    }
}
