//! From a request to an answer: place the ends, search, shape, and check against the newest map.

mod answer;
mod cells;
mod course;
mod ground;
mod inspect;
mod outcome;
mod plan;
mod probes;
mod request;
mod settings;
mod site;
mod snap;

pub use answer::{Answer, Clamp, Node};
pub use inspect::{CellInfo, CellState};
pub use outcome::{Code, End, NoMap, Outcome};
pub use request::Request;
pub use settings::{GridType, Settings, SettingsError, SightBy};
pub use site::{Site, SiteMap, SiteStatus};

pub use crate::map::Stamp;
