//! How a follower moves, and the state of its body.

use glam::Vec3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Straight at each waypoint.
    Waypoints,
    /// At a point farther along the path, so that the body begins to turn before a corner.
    #[default]
    LookAhead,
    /// Along the smoothed path.
    Smoothed,
}

/// How a body flies. Lengths are metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steering {
    pub strategy: Strategy,
    pub speed: f32,
    /// Above 0.
    pub acceleration: f32,
    /// The clearance beyond the body's radius that paths should have at corners.
    pub wall_distance: f32,
}

impl Default for Steering {
    fn default() -> Self {
        Self {
            strategy: Strategy::default(),
            speed: 5.0,
            acceleration: 15.0,
            wall_distance: 0.3,
        }
    }
}

impl Steering {
    /// The distance needed to stop from full speed. Steering's other lengths are multiples of this.
    pub(super) fn braking_distance(&self) -> f32 {
        self.speed * self.speed / (2.0 * self.acceleration)
    }
}

/// A body at the start of a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The tick's length, above 0.
    pub seconds: f32,
    /// Whether the body can stop instantly when it is too late to brake. A body that physics moves
    /// can't.
    pub is_kinematic: bool,
}
