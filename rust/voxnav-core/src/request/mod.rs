//! What a caller asks for and gets back, as plain data.

mod answer;
mod barrier;
mod body_size;
mod flight;
mod metrics;
mod options;
mod outcome;
mod place_query;
mod settings;
mod settings_error;

pub use answer::{Answer, Clamp, Leg, PathLink, Waypoint};
pub use barrier::Barrier;
pub use body_size::BodySize;
pub use flight::FlightSettings;
pub(crate) use metrics::{AgentMetrics, Mode};
pub use options::{Options, Request};
pub use outcome::{Code, End, MOST_REQUESTS, NoMap, Outcome};
pub use place_query::{PlaceQuery, Preference, Visibility};
pub use settings::{AgentType, GridType, Settings, SightBy};
pub use settings_error::SettingsError;
