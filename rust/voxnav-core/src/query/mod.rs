//! From a request to an answer: place the ends, search, shape, and check against the newest map.

mod answer;
mod cells;
mod course;
mod entry;
mod flight;
mod footing;
mod ground;
mod inspect;
mod itinerary;
mod network;
mod outcome;
mod pick;
mod plan;
mod probes;
mod request;
mod settings;
mod shaped;
mod site;
mod snap;

pub use answer::{Answer, Clamp, Node, Passage};
pub use inspect::{CellInfo, CellState};
pub use network::ManualLink;
pub use outcome::{Code, End, MOST_REQUESTS, NoMap, Outcome};
pub use pick::{Pick, Picked, Roof};
pub use request::Request;
pub use settings::{AgentType, GridType, Settings, SettingsError, SightBy};
pub use site::{Site, SiteMap, SiteStatus};

pub use crate::map::Stamp;
