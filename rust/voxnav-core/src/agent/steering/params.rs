//! How a follower moves, and the state of its body.

use glam::{Quat, Vec3};

use crate::request::FlightSettings;

/// The share of the acceleration that is planned for braking. The rest is left for steering.
const BRAKING: f32 = 0.6;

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
    /// Above 0, a flyer never goes slower, and so never hovers.
    pub min_speed: f32,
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
            min_speed: 0.0,
            acceleration: 15.0,
            wall_distance: 0.3,
        }
    }
}

impl Steering {
    /// A flyer's settings for paths that it can follow. One that can't stop can't turn on the spot either.
    pub(crate) fn suited(&self, mut flight: FlightSettings) -> FlightSettings {
        if flight.min_turn_radius == 0.0 {
            flight.min_turn_radius = self.natural_turn_radius();
        }
        (flight.is_followed, flight.flies_on) = (flight.is_limited(), self.min_speed > 0.0);
        flight
    }

    /// The tightest turn that the acceleration allows at the least speed.
    pub(crate) fn natural_turn_radius(&self) -> f32 {
        (self.min_speed.powi(2) / self.acceleration).min(1e6)
    }

    /// The deceleration with which stops are planned.
    pub(super) fn braking(&self) -> f32 {
        BRAKING * self.acceleration
    }

    /// The distance needed to stop from full speed. Steering's other lengths are multiples of this.
    pub(super) fn braking_distance(&self) -> f32 {
        self.speed * self.speed / (2.0 * self.acceleration)
    }
}

/// What an agent's settings and shapes say about how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Handling {
    /// `None` for a walker.
    pub flight: Option<FlightSettings>,
    pub is_crawler: bool,
    pub has_round_feet: bool,
}

/// A body at the start of a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub position: Vec3,
    /// Relative to what it rides on.
    pub velocity: Vec3,
    /// `None` for a body that can't be turned.
    pub rotation: Option<Quat>,
    /// If it rides on something that is under way, the velocity that it gets from that.
    pub ride: Option<Vec3>,
    /// Whether that is an obstacle.
    pub is_on_platform: bool,
    /// The tick's length, above 0.
    pub seconds: f32,
    /// Whether the body can stop instantly when it is too late to brake. A body that physics moves
    /// can't.
    pub is_kinematic: bool,
}

impl Motion {
    /// A body that is slower than this, in metres a second, is at rest.
    pub const AT_REST: f32 = 0.02;
}
