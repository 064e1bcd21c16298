//! A direction of flight, and how it may change. Angles are in radians.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3A, Vec3Swizzles};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// Of the tightest turn, in any plane and as seen from above.
    pub radius: f32,
    pub max_climb: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Attitude {
    /// From +X toward +Z.
    pub yaw: f32,
    pub pitch: f32,
}

/// A change of attitude that is wanted: by a yaw, and to a pitch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn {
    pub yaw_by: f32,
    pub pitch_to: f32,
}

impl Attitude {
    /// `None` for a direction of no length.
    pub fn along(direction: Vec3A) -> Option<Self> {
        let direction = direction.try_normalize()?;
        Some(Self {
            yaw: direction.z.atan2(direction.x),
            pitch: direction.y.atan2(direction.xz().length()),
        })
    }

    /// The same, but no steeper than `max_climb`.
    pub fn flattened(self, max_climb: f32) -> Self {
        Self {
            pitch: self.pitch.clamp(-max_climb, max_climb),
            ..self
        }
    }

    pub fn direction(self) -> Vec3A {
        let (level, (rise, run)) = (Vec2::from_angle(self.yaw), self.pitch.sin_cos());
        Vec3A::new(level.x * run, rise, level.y * run)
    }

    /// The shorter turn to another attitude.
    pub fn turn_to(self, other: Self) -> Turn {
        Turn {
            yaw_by: shortest(other.yaw - self.yaw),
            pitch_to: other.pitch,
        }
    }

    /// The least length that a turn takes, in radii. In a climb, a change of yaw takes longer, so that the
    /// turn is no tighter as seen from above. Past 60°, only its true curvature is bounded.
    pub fn length_of(self, turn: Turn) -> f32 {
        let steepest = self.pitch.abs().max(turn.pitch_to.abs());
        Vec2::new(
            turn.yaw_by / steepest.cos().max(0.5),
            turn.pitch_to - self.pitch,
        )
        .length()
    }

    /// The attitude after as much of a turn as `length` radii allow.
    pub fn turned(self, mut turn: Turn, length: f32, max_climb: f32) -> Self {
        turn.pitch_to = turn.pitch_to.clamp(-max_climb, max_climb);
        let share = (length / self.length_of(turn).max(1e-9)).min(1.0);
        Self {
            yaw: self.yaw + turn.yaw_by * share,
            pitch: self.pitch + (turn.pitch_to - self.pitch) * share,
        }
    }
}

/// The same angle, between -π and π.
pub fn shortest(angle: f32) -> f32 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// A point of a polyline, and the direction of the leg that ends there.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub at: Vec3A,
    pub attitude: Attitude,
    /// The length of that leg, up to the length of a step. It is 0 at the start.
    pub behind: f32,
}

impl Pose {
    pub fn new(at: Vec3A, attitude: Attitude) -> Self {
        Self {
            at,
            attitude,
            behind: 0.0,
        }
    }

    /// The turn that this corner may make before a leg of some length, in radii. Half of each leg counts, so
    /// that the corners of a tightest turn lie on its circle.
    pub fn allowance(&self, ahead: f32, limits: Limits) -> f32 {
        (self.behind + ahead) / (2.0 * limits.radius)
    }

    /// The pose after one leg of a turn.
    pub fn stepped(&self, turn: Turn, length: f32, limits: Limits) -> Self {
        let attitude =
            (self.attitude).turned(turn, self.allowance(length, limits), limits.max_climb);
        self.ahead(attitude, length)
    }

    /// The pose after a leg with some attitude.
    pub fn ahead(&self, attitude: Attitude, length: f32) -> Self {
        Self {
            at: self.at + attitude.direction() * length,
            attitude,
            behind: length,
        }
    }
}
