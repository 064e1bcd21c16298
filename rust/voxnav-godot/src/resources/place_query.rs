//! NavPlaceQuery: where an agent should stand.

use godot::classes::{IResource, Resource};
use godot::prelude::*;
use voxnav_core::places::PlaceRequest;
use voxnav_core::request::{PlaceQuery, Preference, Settings, SettingsError, Visibility};

use crate::support::convert::{self, decimal};
use crate::support::log::log_error;

/// In the order of their constants.
const VISIBILITIES: [Visibility; 3] = [Visibility::Any, Visibility::Visible, Visibility::Hidden];
const PREFERENCES: [Preference; 4] = [
    Preference::Nearest,
    Preference::Farthest,
    Preference::Highest,
    Preference::Random,
];

/// Describes where an agent should stand in relation to a subject, such as the player: in cover, in range, or far away.
///
/// Pass the query to [method NavigationMapper3D.find_places], or assign it to [member Navigator3D.place_query]. A place
/// is a position for a flyer's centre or a walker's feet. The query gives only places that the agent can reach.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct NavPlaceQuery {
    base: Base<Resource>,

    /// Whether the subject must be able to see the agent's eyes at the place: [constant ANY], [constant VISIBLE] or
    /// [constant HIDDEN].
    #[var(set, hint = ENUM, hint_string = "Any,Visible,Hidden", usage_flags = [DEFAULT])]
    visibility: i64,
    /// The height of a walker's eyes above its feet, in metres. Lower this for an agent that crouches in cover. A
    /// flyer's eyes are at its centre.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    eye_height: f64,
    /// The shortest allowed distance from the subject to a place, in metres, in a straight line.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    min_distance: f64,
    /// The longest allowed distance from the subject to a place, in metres, in a straight line.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_distance: f64,
    /// The lowest allowed height of a place above the subject, in metres. A negative height is below the subject.
    #[export(range = (-1000.0, 1000.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    min_height: f64,
    /// The greatest allowed height of a place above the subject, in metres. A negative height is below the subject.
    #[export(range = (-1000.0, 1000.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    max_height: f64,
    /// The highest allowed cost of the agent's path to a place. If there are no costs on the way, this is the path's
    /// length in metres.
    #[export(range = (0.0, 200.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_travel: f64,
    /// The order of the places, which decides the best place. Use one of the [code]PREFER_[/code] constants.
    #[var(set, hint = ENUM, hint_string = "Nearest,Farthest,Highest,Random", usage_flags = [DEFAULT])]
    prefer: i64,
    /// The largest number of places that [method NavigationMapper3D.find_places] returns. A navigator always takes one
    /// place.
    #[export(range = (1.0, 32.0, 1.0, or_greater))]
    #[var(set)]
    count: i64,
    /// The shortest allowed distance between two places in the result, in metres. Places also keep this distance from a
    /// place that a navigator has taken.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    spacing: f64,
}

#[godot_api]
impl IResource for NavPlaceQuery {
    fn init(base: Base<Resource>) -> Self {
        let defaults = PlaceQuery::default();
        Self {
            base,
            visibility: Self::ANY,
            eye_height: decimal(defaults.eye_height),
            min_distance: decimal(defaults.min_distance),
            max_distance: decimal(defaults.max_distance),
            min_height: decimal(defaults.min_height),
            max_height: decimal(defaults.max_height),
            max_travel: decimal(defaults.max_travel),
            prefer: Self::PREFER_NEAREST,
            count: defaults.count as i64,
            spacing: decimal(defaults.spacing),
        }
    }
}

#[godot_api]
impl NavPlaceQuery {
    /// The place may be visible to the subject or hidden from the subject.
    #[constant]
    const ANY: i64 = 0;
    /// The subject must see the agent's eyes at the place, and also the points 30 cm to each side of the eyes.
    #[constant]
    const VISIBLE: i64 = 1;
    /// The subject must not see the agent's eyes at the place, or the points one agent radius to each side of the eyes.
    #[constant]
    const HIDDEN: i64 = 2;

    /// The places that cost the agent least to reach come first.
    #[constant]
    const PREFER_NEAREST: i64 = 0;
    /// The places farthest from the subject come first. Among places at [member max_distance], those nearest to the
    /// agent come first.
    #[constant]
    const PREFER_FARTHEST: i64 = 1;
    /// The highest places come first. Among places at the same height, those nearest to the agent come first.
    #[constant]
    const PREFER_HIGHEST: i64 = 2;
    /// The places are chosen at random. Call [method @GlobalScope.seed] to get repeatable results.
    #[constant]
    const PREFER_RANDOM: i64 = 3;

    #[func]
    fn set_visibility(&mut self, value: i64) {
        match (0..VISIBILITIES.len() as i64).contains(&value) {
            true => self.visibility = value,
            false => log_error!(
                "NavPlaceQuery: visibility can't be {value}: use ANY, VISIBLE or HIDDEN."
            ),
        }
    }

    #[func]
    fn set_prefer(&mut self, value: i64) {
        match (0..PREFERENCES.len() as i64).contains(&value) {
            true => self.prefer = value,
            false => log_error!(
                "NavPlaceQuery: prefer can't be {value}: use one of the PREFER_ constants."
            ),
        }
    }

    #[func]
    fn set_eye_height(&mut self, value: f64) {
        self.change(|this| &mut this.eye_height, value);
    }

    #[func]
    fn set_min_distance(&mut self, value: f64) {
        self.change(|this| &mut this.min_distance, value);
    }

    #[func]
    fn set_max_distance(&mut self, value: f64) {
        self.change(|this| &mut this.max_distance, value);
    }

    #[func]
    fn set_min_height(&mut self, value: f64) {
        self.change(|this| &mut this.min_height, value);
    }

    #[func]
    fn set_max_height(&mut self, value: f64) {
        self.change(|this| &mut this.max_height, value);
    }

    #[func]
    fn set_max_travel(&mut self, value: f64) {
        self.change(|this| &mut this.max_travel, value);
    }

    #[func]
    fn set_spacing(&mut self, value: f64) {
        self.change(|this| &mut this.spacing, value);
    }

    #[func]
    fn set_count(&mut self, value: i64) {
        self.change(|this| &mut this.count, value);
    }
}

impl NavPlaceQuery {
    /// Sets a field, unless the value is out of range.
    fn change<T: Copy>(&mut self, field: fn(&mut Self) -> &mut T, value: T) {
        let before = std::mem::replace(field(self), value);
        let most = PlaceQuery::MOST_PLACES as f32;
        let count = SettingsError::check("count", self.count as f32, 1.0, most);
        if let Err(error) = count.and_then(|_| self.plain().validate()) {
            *field(self) = before;
            log_error!("NavPlaceQuery: {error}.");
        }
    }

    pub(crate) fn plain(&self) -> PlaceQuery {
        PlaceQuery {
            visibility: VISIBILITIES[self.visibility as usize],
            eye_height: self.eye_height as f32,
            min_distance: self.min_distance as f32,
            max_distance: self.max_distance as f32,
            min_height: self.min_height as f32,
            max_height: self.max_height as f32,
            max_travel: self.max_travel as f32,
            prefer: PREFERENCES[self.prefer as usize],
            count: self.count as usize,
            spacing: self.spacing as f32,
        }
    }

    /// A request from a script, which holds no place of its own.
    pub(crate) fn request(
        &self,
        from: Vector3,
        subject: Vector3,
        settings: Settings,
    ) -> PlaceRequest {
        let is_random = self.prefer == Self::PREFER_RANDOM;
        PlaceRequest {
            query: self.plain(),
            from: convert::world_point(from),
            subject: convert::world_point(subject),
            settings,
            owner: None,
            seed: if is_random {
                godot::global::randi() as u64
            } else {
                0
            },
        }
    }
}
