//! A path, and how far along it the agent is.

mod links;
mod progress;
mod track;

pub use progress::Route;
pub(super) use progress::carried;
pub(super) use track::{Track, TrackPoint};
