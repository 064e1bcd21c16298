//! How a flyer can turn and climb, and how high it likes to be.

use glam::Vec3;

use super::SettingsError;

/// The room that a path's corners should have for a turn, as a share of its radius.
const ROOM_FOR_TURNS: f32 = 0.2;
/// The least radius of a turn, in metres, for a flyer that is limited in another way.
const LEAST_RADIUS: f32 = 0.25;

/// Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlightSettings {
    pub min_turn_radius: f32,
    /// In degrees, up and down.
    pub max_climb_angle: f32,
    /// Over the ground. 0 for none.
    pub preferred_height: f32,
    /// The direction in which the path starts, in the world. Zero for any.
    pub heading: Vec3,
    /// Whether the flyer is at rest, and so may turn on the spot if no path starts along its heading.
    pub may_pivot: bool,
    /// Whether a follower flies the path. That needs some slack for its corrections.
    pub is_followed: bool,
    /// Whether the flyer can't stop, and so needs room to fly on from the path's end.
    pub flies_on: bool,
}

impl Default for FlightSettings {
    fn default() -> Self {
        Self {
            min_turn_radius: 0.0,
            max_climb_angle: 90.0,
            preferred_height: 0.0,
            heading: Vec3::ZERO,
            may_pivot: false,
            is_followed: false,
            flies_on: false,
        }
    }
}

impl FlightSettings {
    /// Whether the flyer can't take every direction at once.
    pub fn is_limited(&self) -> bool {
        self.min_turn_radius > 0.0 || self.max_climb_angle < 90.0
    }

    /// The radius of the tightest turn of a flyer that is limited.
    pub fn turn_radius(&self) -> f32 {
        self.min_turn_radius.max(LEAST_RADIUS)
    }

    pub(crate) fn room_for_turns(&self) -> f32 {
        ROOM_FOR_TURNS * self.min_turn_radius
    }

    pub(super) fn validate(&self) -> Result<(), SettingsError> {
        const LONGEST: f32 = SettingsError::LONGEST;
        SettingsError::check("min_turn_radius", self.min_turn_radius, 0.0, LONGEST)?;
        SettingsError::check("max_climb_angle", self.max_climb_angle, 0.0, 90.0)?;
        SettingsError::check("preferred_height", self.preferred_height, 0.0, LONGEST)?;
        for part in self.heading.to_array() {
            SettingsError::check("heading", part, -LONGEST, LONGEST)?;
        }
        Ok(())
    }
}
