//! What a follower asks of avoidance, and how it takes the answer.
//!
//! Avoidance keeps agents apart only if they take its direction as it is. Any lower speed in that
//! direction is as safe, so the follower's acceleration can still limit how it speeds up.

use glam::Vec3;

use super::seek::DesiredVelocity;
use super::{Motion, Steering};

/// In metres a second. Velocities that differ by less are the same but for rounding.
const SAME: f32 = 1e-3;

/// The speed that a body was given from outside, and has yet to brake away.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Knockback {
    /// The velocity that it was last driven at.
    pub driven: Vec3,
    left: f32,
}

impl Knockback {
    /// Takes a tick's braking off it, and returns whether any is left.
    pub fn lasts(&mut self, steering: &Steering, motion: &Motion) -> bool {
        // Sliding along something only takes speed away, and so is no knock.
        let (direction, speed) = motion.velocity.normalize_and_length();
        let gained = (speed - self.driven.dot(direction).max(0.0)).max(0.0);
        self.left =
            ((self.left + gained).min(speed) - steering.acceleration * motion.seconds).max(0.0);
        self.left > SAME
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PreferredVelocity {
    /// Its course, at the speed that it is working up to: a bid of what one tick adds would be too
    /// faint to get it past anybody.
    pub wanted: Vec3,
    /// Its velocity with nobody in the way.
    alone: Vec3,
    /// The most speed at which it gives way.
    pub dodge: f32,
    /// Avoidance would stop it dead, so it has no say.
    is_knocked: bool,
}

impl PreferredVelocity {
    /// `alone` is what [`Steering::safe_velocity`] made of the wish.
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
            alone,
            is_knocked,
            dodge: (before + steering.acceleration * motion.seconds)
                .min(steering.speed)
                .max(speed),
        }
    }

    /// The velocity for this tick, given the safe one.
    pub fn settle(&self, safe: Vec3) -> Vec3 {
        match self.is_knocked || safe.distance(self.wanted) < SAME {
            true => self.alone,
            false => safe.clamp_length_max(self.dodge),
        }
    }
}
