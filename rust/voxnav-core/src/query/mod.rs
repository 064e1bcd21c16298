//! From a request to an answer: place the ends, search, shape, and check against the newest map.

mod answer;
mod ends;
mod outcome;
mod plan;
mod probes;
mod request;
mod settings;
mod site;
mod snap;

pub use answer::{Answer, Clamp};
pub use outcome::{Code, End, NoMap, Outcome};
pub use request::Request;
pub use settings::{GridType, Settings, SettingsError};
pub use site::{Site, SiteMap, SiteStatus, Stamp};
