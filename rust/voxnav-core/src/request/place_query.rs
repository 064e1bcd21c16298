//! What a place must be like, in relation to a subject such as an enemy.

use super::SettingsError;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Any,
    Visible,
    Hidden,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preference {
    /// To the agent, by the cost of the path.
    #[default]
    Nearest,
    /// From the subject.
    Farthest,
    Highest,
    Random,
}

/// Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlaceQuery {
    /// Between the subject and the agent's eyes.
    pub visibility: Visibility,
    /// Over a walker's feet.
    pub eye_height: f32,
    /// From the subject.
    pub min_distance: f32,
    pub max_distance: f32,
    /// Over the subject.
    pub min_height: f32,
    pub max_height: f32,
    /// The most that the path may cost.
    pub max_travel: f32,
    pub prefer: Preference,
    pub count: usize,
    /// Between the results, and from the places that agents hold.
    pub spacing: f32,
}

impl Default for PlaceQuery {
    fn default() -> Self {
        Self {
            visibility: Visibility::Any,
            eye_height: 1.6,
            min_distance: 0.0,
            max_distance: 20.0,
            min_height: -1000.0,
            max_height: 1000.0,
            max_travel: 50.0,
            prefer: Preference::Nearest,
            count: 1,
            spacing: 1.5,
        }
    }
}

impl PlaceQuery {
    pub const MOST_PLACES: usize = 1024;

    /// Why no place could ever suit it, and what to do.
    pub fn conflict(&self) -> Option<&'static str> {
        if self.min_distance > self.max_distance {
            Some("min_distance is above max_distance. Raise max_distance")
        } else if self.min_height > self.max_height {
            Some("min_height is above max_height. Raise max_height")
        } else {
            None
        }
    }

    /// Checks each value by itself.
    pub fn validate(&self) -> Result<(), SettingsError> {
        const LONGEST: f32 = SettingsError::LONGEST;
        for (name, value, least, most) in [
            ("eye_height", self.eye_height, 0.0, LONGEST),
            ("min_distance", self.min_distance, 0.0, LONGEST),
            ("max_distance", self.max_distance, 0.0, f32::INFINITY),
            ("min_height", self.min_height, f32::NEG_INFINITY, LONGEST),
            ("max_height", self.max_height, -LONGEST, f32::INFINITY),
            ("max_travel", self.max_travel, 0.0, f32::INFINITY),
            ("count", self.count as f32, 1.0, Self::MOST_PLACES as f32),
            ("spacing", self.spacing, 0.0, LONGEST),
        ] {
            SettingsError::check(name, value, least, most)?;
        }
        Ok(())
    }
}
