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
mod nav_map;
mod network;
mod outcome;
mod pick;
mod plan;
mod probes;
mod request;
mod settings;
mod shaped;
mod snap;

pub use answer::{Answer, Clamp, Node, PathLink};
pub use inspect::{CellInfo, CellState};
pub use nav_map::{MapStatus, NavMap, PlacedBake};
pub use network::ManualLink;
pub use outcome::{Code, End, MOST_REQUESTS, NoMap, Outcome};
pub use pick::{Pick, Picked, Roof};
pub use request::Request;
pub use settings::{AgentType, GridType, Settings, SettingsError, SightBy};

pub use crate::map::Revision;
